import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Layers } from '../assemble.ts';
import { type Attachment, filesIn } from '../base/content.ts';
import { milliseconds } from '../base/duration.ts';
import { idOf, surfaceOf } from '../base/ids.ts';
import { digest, type JsonObject } from '../base/json.ts';
import { isSameSecret } from '../base/same-secret.ts';
import { SkillError } from '../base/skill-error.ts';
import type { Origin } from '../base/surface.ts';
import { Overloaded } from '../conversation/inbox.ts';
import { keyOf } from '../engine/records.ts';
import { type Report, reportOf } from '../observe/report.ts';
import { hasEffects } from '../policy/rules.ts';
import type { Input, Request } from '../request/record.ts';
import { cancel } from '../request/requests.ts';
import { secretOf } from '../skill/door-faults.ts';
import { allTermsOf } from '../skill/permission.ts';
import type { Skill } from '../skill/skill.ts';
import { SharedValue } from '../storage/shared-value.ts';

/** Where a client's request stands. Its `request_id` is the client's own, without the client's name. */
export interface Standing extends Report {
  isOver: boolean;
  files: Attachment[];
  receivedAt: number;
}

/** The client that has this token, if exactly one client or hook has. */
export function clientWith(layers: Layers, token: string): Client | undefined {
  const { config, secrets } = layers.conversation;
  const isIt = (reference: string) => {
    const secret = secretOf(reference, secrets);
    return secret !== undefined && isSameSecret(secret, token);
  };
  const [found, another] = Object.entries(config.registry.clients).filter(([, client]) => isIt(client.token));
  const isShared = another || Object.values(config.registry.hooks).some(({ secret }) => isIt(secret));
  return found && !isShared ? new Client(layers, `client:${found[0]}`, found[1].channel) : undefined;
}

/** What another program can do: call the skills that are open to it, and look at its own requests. */
export class Client {
  readonly id: string;
  readonly #layers: Layers;
  readonly #channel: string;

  constructor(layers: Layers, id: string, channel = '') {
    this.#layers = layers;
    this.id = id;
    this.#channel = channel;
  }

  skills(among?: Skill[]): Promise<Skill[]> {
    return this.#layers.conversation.directory.offeredTo(this.#originOf(''), among);
  }

  /**
   * Stores a call, unless it is a repeat, and resolves to its id. With no id, it joins an identical call that has not
   * ended. Throws a `SkillError` if nothing was stored.
   */
  async call(skill: Skill, args: JsonObject, given: string | undefined): Promise<string> {
    const input: Input = { kind: 'call', skill: skill.name, args, isStrict: true };
    const mayWait =
      skill.makesSteps || allTermsOf(skill).some(({ effect, approval }) => approval || hasEffects(effect));
    // A read can simply run again.
    const id = given ?? (mayWait ? await this.#idFor(input) : randomUUID());
    const isStored = await this.#layers.inbox.receiveUnlessTaken(this.#originOf(id), input).catch((error) => {
      throw error instanceof Overloaded
        ? new SkillError('unavailable', `${error.message.split('. ')[0]}. Try again later.`)
        : error;
    });
    if (!isStored) throw new SkillError('refused', `The request_id ${id} was used for another call. Choose a new one.`);
    return id;
  }

  /** Waits up to this long for the request to end or to need a person. Undefined if the client has no such request. */
  async standing(id: string, withinMs = 0): Promise<Standing | undefined> {
    const request = await this.#layers.conversation.requests.watch(keyOf(`${this.id}:${id}`), withinMs);
    if (request?.origin.user !== this.id) return undefined;
    const { outcome, receivedAt } = request;
    const files = filesIn(outcome?.reply ?? []);
    return {
      ...reportOf(this.#layers.posts, request),
      request_id: id,
      isOver: outcome !== undefined,
      files,
      receivedAt,
    };
  }

  /** False if the client has no such request. */
  async cancel(id: string): Promise<boolean> {
    if (!(await this.#read(id))) return false;
    await cancel(this.#layers.conversation.requests, `${this.id}:${id}`, this.id);
    return true;
  }

  /** Identical calls are numbered, so that all processes agree on the one that has not ended. */
  async #idFor(input: Input): Promise<string> {
    const { requests, config } = this.#layers.conversation;
    const call = digest([this.id, input]).slice(0, 20);
    const latest = new SharedValue(
      requests.store,
      `call:${call}`,
      z.number().default(1),
      milliseconds(config.registry.retention),
    );
    const known = await latest.read();
    let count = known;
    while ((await this.#read(`${call}-${count}`))?.outcome) count++;
    if (count > known) await latest.change((other) => Math.max(other, count));
    return `${call}-${count}`;
  }

  async #read(id: string): Promise<Request | undefined> {
    const request = await this.#layers.conversation.requests.byId(`${this.id}:${id}`);
    return request?.origin.user === this.id ? request : undefined;
  }

  /** Like a DM, since only the client reads its answers. Each call is a thread, so none waits for another. */
  #originOf(own: string): Origin {
    const { surfaces, requests } = this.#layers.conversation;
    const id = `${this.id}:${own}`;
    const isServed = surfaces.platforms.includes(surfaceOf(this.#channel));
    const [surface, channel] = isServed ? [surfaceOf(this.#channel), idOf(this.#channel)] : [surfaces.main, ''];
    return { id, surface, user: this.id, channel, thread: id, direct: true, sentAt: requests.now() };
  }
}
