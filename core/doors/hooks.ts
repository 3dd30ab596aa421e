import type { Layers } from '../assemble.ts';
import { clip, type Part, plainText } from '../base/content.ts';
import { idOf, surfaceOf } from '../base/ids.ts';
import { digest, type Json, JsonObject } from '../base/json.ts';
import { SkillError } from '../base/skill-error.ts';
import { expand, expandText, lookUp, referencesIn, type Scope, stringsIn, textOf } from '../base/template.ts';
import { Overloaded } from '../conversation/inbox.ts';
import { holds } from '../skill/bodies/condition.ts';
import { secretOf } from '../skill/door-faults.ts';
import type { HookSettings } from '../skill/doors.ts';
import { fillIn } from '../skill/wording.ts';

/** An event is one post, however much it was sent. */
const MAX_TEXT_LENGTH = 1800;
/** The admins hear of a flood once in this time. */
const WARN_EVERY_MS = 60_000;

/** A POST whose sender has been verified. */
export interface Delivery {
  event: Json;
  headers: Record<string, string>;
  /** The sender's own id of it, or else a digest of its body. */
  id: string;
}

export type Receipt =
  | { status: 'stored' | 'duplicate'; request_id: string }
  | { status: 'ignored' }
  | { status: 'invalid' | 'overloaded' | 'unavailable'; error: string };

export interface Hook {
  verify: HookSettings['verify'];
  secret: string;
  /** Answer the sender only after this resolves. */
  receive(delivery: Delivery): Promise<Receipt>;
}

/** Turns what other systems send into requests of `hook:NAME`. */
export class Hooks {
  readonly #layers: Layers;
  #warnedAt = Number.NEGATIVE_INFINITY;

  constructor(layers: Layers) {
    this.#layers = layers;
  }

  /** Undefined if there is none of that name, or its secret is not set. */
  find(name: string): Hook | undefined {
    const { config, secrets } = this.#layers.conversation;
    const settings = Object.hasOwn(config.registry.hooks, name) ? config.registry.hooks[name] : undefined;
    const secret = settings && secretOf(settings.secret, secrets);
    if (!secret) return undefined;
    return {
      verify: settings.verify,
      secret,
      receive: (delivery) => this.#receive(`hook:${name}`, settings, delivery),
    };
  }

  async #receive(user: string, hook: HookSettings, { event, headers, id: own }: Delivery): Promise<Receipt> {
    const { inbox, conversation } = this.#layers;
    const { secrets, surfaces, requests } = conversation;
    const [surface, scope] = [surfaceOf(hook.channel), secrets.mask({ event, headers })];
    if (!surfaces.platforms.includes(surface))
      return { status: 'unavailable', error: `The bot is not connected to ${surface}.` };
    try {
      if (hook.if && !holds(hook.if, scope)) return { status: 'ignored' };
      const id = `${user}:${digest(idIn(hook.id, scope) ?? own).slice(0, 24)}`;
      const filled = <Call extends { args: JsonObject }>(call: Call) => ({
        ...call,
        args: JsonObject.parse(expand(call.args, scope)),
      });
      const body = clip(wordsFor(user, hook, scope), MAX_TEXT_LENGTH);
      const isNew = await inbox.receive(
        { id, surface, user, channel: idOf(hook.channel), thread: id, sentAt: requests.now() },
        {
          kind: 'event',
          text: plainText(body),
          body,
          run: hook.run && { ...filled(hook.run), lacks: lacksIn(hook.run.args, scope) },
          buttons: hook.buttons.map(filled),
        },
      );
      return { status: isNew ? 'stored' : 'duplicate', request_id: id };
    } catch (error) {
      if (error instanceof SkillError)
        return { status: 'invalid', error: `The hook’s if cannot be decided: ${error.message}.` };
      if (!(error instanceof Overloaded)) throw error;
      this.#warn(`I am turning events away. ${error.message}`);
      return { status: 'overloaded', error: error.message };
    }
  }

  /** Some senders never try again, so someone has to know. */
  #warn(news: string): void {
    const { background, outbox, posts } = this.#layers;
    if (posts.now() - this.#warnedAt < WARN_EVERY_MS) return;
    this.#warnedAt = posts.now();
    posts.log.warn(news);
    background.start(() => outbox.notifyAdmins([news]));
  }
}

const lacksIn = (templates: Json, scope: Scope) =>
  stringsIn(templates, []).flatMap(([, template]) =>
    referencesIn(template).filter((each) => !textOf(lookUp(each, scope))),
  );

/** Undefined if the event lacks a part of it, since different events would then share an id. */
const idIn = (template: string | undefined, scope: Scope) =>
  template && lacksIn(template, scope).length === 0 ? expandText(template, scope) : undefined;

function wordsFor(user: string, { text = '' }: HookSettings, scope: Scope): Part[] {
  const words = fillIn(text, scope);
  return plainText(words).trim() ? words : [`${user} was sent an event.`];
}
