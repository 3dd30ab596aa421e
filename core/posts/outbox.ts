import { hash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Part } from '../base/content.ts';
import { reasonOf } from '../base/errors.ts';
import { idOf, surfaceOf } from '../base/ids.ts';
import { digest } from '../base/json.ts';
import { SkillError } from '../base/skill-error.ts';
import { type Address, type Origin, type Place, RateLimited, Undeliverable, type Upload } from '../base/surface.ts';
import type { Attachments } from '../request/attachments.ts';
import { anchorOf, type Delivery, EVENT_POST, type Request } from '../request/record.ts';
import { newRequest, type Requests } from '../request/requests.ts';
import type { Step } from '../request/step.ts';
import type { Chat } from '../skill/services.ts';
import { Names } from './names.ts';
import { type AddressedPost, isChannel, type PostDeps, platformOf } from './post.ts';
import { postsOf, readable } from './posts.ts';

const MIN_PAUSE_MS = 1000;
const MAX_PAUSE_MS = 60_000;
const GIVE_UP_AFTER_MS = 86_400_000;
const SAME_NEWS_EVERY_MS = 3_600_000;
/** A skill waits out a rate limit of up to this. */
const MAX_SKILL_WAIT_MS = 10_000;

export interface OutboxDeps extends PostDeps {
  requests: Requests;
  attachments: Attachments;
  log: Logger;
}

interface Page {
  id: string;
  platform: string;
  address: Address;
  content: unknown;
  digest: string;
  file?: AddressedPost['file'];
}

/**
 * All that the bot says on a platform is sent from here. A send is stored before it is tried, and looked up before a
 * second try.
 */
export class Outbox {
  readonly #deps: OutboxDeps;
  readonly #names: Names;

  constructor(deps: OutboxDeps) {
    this.#deps = deps;
    this.#names = new Names(deps.surfaces);
  }

  /** Brings the chat in line with the request's posts, page by page. If a platform fails, notes when to go on there. */
  async deliver(top: Step): Promise<void> {
    if (!this.#deps.surfaces.platforms.includes(top.origin.surface)) return;
    const down = new Set(
      Object.entries(top.request.outages).flatMap(([name, { retryAt }]) => (retryAt > top.now() ? name : [])),
    );
    for (let page = await this.#nextPage(top, down); page; page = await this.#nextPage(top, down)) {
      const { id, platform } = page;
      const failure = await this.#transmit(top, page, { mayRepeat: true });
      if (!failure) continue;

      const { error } = failure;
      const now = top.now();
      const since = top.request.outages[platform]?.since ?? now;
      const isFinal = error instanceof Undeliverable || error instanceof SkillError || now - since > GIVE_UP_AFTER_MS;
      this.#deps.log.warn(
        { request_id: top.origin.id },
        `A post ${isFinal ? 'was given up' : 'will be retried'}: ${reasonOf(error)}`,
      );
      const pause =
        error instanceof RateLimited ? error.waitMs : Math.min(Math.max(now - since, MIN_PAUSE_MS), MAX_PAUSE_MS);
      if (!isFinal) down.add(platform);
      top.stageRequest(({ deliveries, outages }) => {
        if (isFinal) deliveries[id] = { digest: '', triedAt: now, ...deliveries[id], abandoned: true };
        else outages[platform] = { since, retryAt: now + pause };
      });
    }
    for (const name of Object.keys(top.request.outages))
      if (!down.has(name)) top.stageRequest((draft) => void delete draft.outages[name]);
  }

  /** A DM to each admin who is named one by one. However many processes have this news, it is sent once in an hour. */
  async notifyAdmins(body: Part[], platforms = this.#deps.surfaces.platforms): Promise<void> {
    const { config, requests, now } = this.#deps;
    const news = digest([body, Math.floor(now() / SAME_NEWS_EVERY_MS)]).slice(0, 20);
    for (const user of platforms.flatMap((platform) => config.registry.roles.individuals(['admin'], platform))) {
      const id = `notice:${user}:${news}`;
      const origin = { id, surface: surfaceOf(user), user, channel: '', thread: id, sentAt: now() };
      const reply = this.#deps.secrets.mask(body);
      await requests.start({
        ...newRequest(origin, { kind: 'notice' }, now()),
        private: true,
        outcome: { status: 'done', reply },
      });
    }
  }

  /** A skill's posts are effects, so one whose fate is unclear is never sent again. */
  chatFor(step: Step, channels: string[]): Chat {
    let count = 0;
    const shown = (channel: string, parts: Part[]) => readable(this.#deps, parts, surfaceOf(channel));
    const pageFor = (channel: string, parts: Part[], body = shown(channel, parts)): Page => {
      const { surfaces } = this.#deps;
      const platform = surfaceOf(channel);
      if (!channels.includes(channel))
        throw new SkillError('refused', `${channel} is not among the channels that this skill may post to.`);
      if (!surfaces.platforms.includes(platform))
        throw new SkillError('refused', `This process is not connected to ${platform}.`);
      const [content, more] = surfaces.get(platform).render({ body, footer: [], buttons: [] });
      if (more) throw new SkillError('invalid', `That is too long for one message on ${platform}.`);
      const key = digest([step.key, count, channel, parts]).slice(0, 24);
      return {
        id: `skill:${key}:${step.record.attempts.length}`,
        platform,
        content,
        digest: key,
        address: { channel: idOf(channel), key },
      };
    };

    const send = async (page: Page): Promise<void> => {
      const { error } = (await this.#transmit(step, page, { mayRepeat: false })) ?? {};
      if (error === undefined) return;
      if (error instanceof Undeliverable)
        throw new SkillError('permission', `${error.message}. Is the bot in that channel?`);
      if (error instanceof RateLimited) {
        if (error.waitMs > MAX_SKILL_WAIT_MS)
          throw new SkillError('unavailable', 'The platform is taking no posts just now.');
        return sleep(error.waitMs).then(() => send(page));
      }
      if (await this.#transmit(step, page, { mayRepeat: false }))
        throw new SkillError('unknown', `The platform did not confirm the post (${reasonOf(error)}).`);
    };
    return {
      check: (channel, parts) => void pageFor(channel, parts),
      post: async (channel, parts) => {
        const body = await this.#names.fill(shown(channel, parts));
        count += 1;
        await send(pageFor(channel, parts, body));
      },
    };
  }

  /** For when the store is down, so it is tried once and not stored. */
  async replyUnstored({ id, surface: name, channel, anchor }: Origin, text: string): Promise<void> {
    const surface = this.#deps.surfaces.get(name);
    const [page] = surface.render({ body: [text], footer: [], buttons: [] });
    await surface.send({ channel, anchor, key: digest([id, text]).slice(0, 24) }, page);
  }

  /** Sends, finds or edits one page, and notes what became of it. Resolves to the platform's error, if there is one. */
  async #transmit(
    step: Step,
    page: Page,
    { mayRepeat }: { mayRepeat: boolean },
  ): Promise<{ error: unknown } | undefined> {
    const { id, address, content } = page;
    const surface = this.#deps.surfaces.get(page.platform);
    const earlier = step.request.deliveries[id];
    const tried = earlier ?? { digest: page.digest, triedAt: step.now() };
    // The state and the attempt are stored before anything is sent.
    await step.saveBeforeActing(({ deliveries }) => void Object.assign(deliveries, { [id]: tried }));
    const note = (delivery: Delivery) =>
      step.stageRequest(({ deliveries }) => void Object.assign(deliveries, { [id]: delivery }));
    try {
      if (tried.reference) {
        await surface.edit(address, tried.reference, content);
        return void note({ ...tried, digest: page.digest });
      }
      const found = earlier && (await surface.find(address, content, tried.triedAt));
      if (earlier && !found && !mayRepeat) return { error: new Error('it cannot be found') };
      // Keep the first try's digest, since that copy may be the one that was posted. If the page has changed, an edit
      // follows.
      return void note({
        ...tried,
        reference: found ?? (await surface.send(address, content, await this.#uploadOf(page))),
      });
    } catch (error) {
      // A rate limit means that nothing was posted, so the next try need not look for it.
      if (error instanceof RateLimited && !earlier) step.stageRequest(({ deliveries }) => void delete deliveries[id]);
      return { error };
    }
  }

  async #uploadOf({ file, platform }: Page): Promise<Upload | undefined> {
    if (!file) return undefined;
    if ('text' in file) return { name: file.name, bytes: Buffer.from(file.text) };
    return {
      name: file.name,
      bytes: await this.#deps.attachments.bytesOf(platform, file, AbortSignal.timeout(MAX_PAUSE_MS)),
    };
  }

  async #nextPage({ request, requestKey }: Step, down: Set<string>): Promise<Page | undefined> {
    const { surfaces } = this.#deps;
    for (const post of postsOf(this.#deps, request)) {
      const platform = platformOf(request, post.to);
      if (down.has(platform) || !surfaces.platforms.includes(platform)) continue;
      const [body, footer] = [await this.#names.fill(post.body), await this.#names.fill(post.footer)];
      for (const [index, content] of surfaces
        .get(platform)
        .render({ ...post, body, footer })
        .entries()) {
        const id = `${post.id}#${index}`;
        const delivery = request.deliveries[id];
        // Without this page the next ones would mislead: their buttons would approve what nobody has seen.
        if (delivery?.abandoned && !delivery.reference) break;
        const current = hash('sha256', JSON.stringify(content), 'base64url');
        if (delivery?.abandoned || (delivery?.reference && delivery.digest === current)) continue;
        const address = { ...placeOf(request, post), key: digest([requestKey, id]).slice(0, 24) };
        return { id, platform, content, digest: current, file: post.file, address };
      }
    }
    return undefined;
  }
}

export function placeOf(request: Request, { id, to }: Pick<AddressedPost, 'id' | 'to'>): Place {
  if (!to) return { channel: request.origin.channel, anchor: id === EVENT_POST ? undefined : anchorOf(request) };
  return isChannel(to) ? { channel: idOf(to) } : { person: to };
}
