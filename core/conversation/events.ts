import { line, type Part } from '../base/content.ts';
import { digest, JsonObject } from '../base/json.ts';
import { is, type Token, tokensOf, tokensOfName } from '../base/language/lexicon.ts';
import { coerce } from '../base/shape.ts';
import type { Origin } from '../base/surface.ts';
import { hasEffects } from '../policy/rules.ts';
import { offerIndexOf } from '../posts/buttons.ts';
import { anchorOf, type Input, type Outcome, type Request, succeeded } from '../request/record.ts';
import { indexes } from '../request/requests.ts';
import { Stop } from '../request/step.ts';
import { isCommand } from '../routing/explicit.ts';
import type { ConversationDeps, ConversationStep } from './deps.ts';

const MAX_CALL_LENGTH = 60;

type Event = Extract<Input, { kind: 'event' }>;

/** The event's own post is derived from the record, so only its call is left to make, as the hook. */
export async function runEvent(top: ConversationStep, { run }: Event): Promise<Outcome> {
  if (!run) return { status: 'done', reply: [] };
  top.set({ skill: run.skill });
  const args = await top.run({ kind: 'bind', result: JsonObject }, async (step) => {
    const { skill, body } = await top.deps.gate.open(step, run.skill);
    // A default, or half a path, would widen an effect that nobody is watching.
    if (run.lacks.length > 0 && hasEffects(skill.reach))
      throw new Stop('refused', `I did not run ${skill.name}, since ${run.lacks.join(' and ')} had no value.`);
    // Many senders have only text, as in an alert's labels.
    return JsonObject.parse(coerce(run.args, body.input.schema));
  });
  top.set({ args });
  return top.deps.gate.call(top, 'run', { skill: run.skill, args });
}

/**
 * A button on an event's post makes a request of whoever pressed it, in the event's thread. Presses are numbered, so of
 * two at once one counts, and the next counts only if that one has changed nothing.
 */
export async function takeOffer(
  deps: ConversationDeps,
  inbox: { receive(origin: Origin, input: Input): Promise<boolean> },
  { target, value, user, post }: { target: string; value: string; user: string; post?: string | undefined },
): Promise<{ notice: Part } | undefined> {
  const event = (await deps.requests.read(target))?.request;
  const offer = event?.input.kind === 'event' && !event.redacted ? event.input.buttons[offerIndexOf(value)] : undefined;
  if (!event || !offer) return { notice: 'That button is too old. Say what you want in words.' };
  // A button can be pressed before the bot has stored where it posted it.
  const anchor = anchorOf(event) ?? post;
  const place = { ...event.origin, user, anchor, thread: anchor ?? event.origin.thread, redelivered: undefined };
  const skill = deps.config.catalog.skills.get(offer.skill);
  if (!skill || (await deps.directory.offeredTo(place, [skill])).length === 0)
    return { notice: `${offer.skill} is not open to you here. Your id is ${user}.` };

  const input: Input = { kind: 'call', skill: offer.skill, args: offer.args, offeredBy: event.origin.user };
  for (let count = 1; ; count++) {
    const id = `${event.origin.id}:${value}:${count}`;
    const read = () => deps.requests.byId(id);
    if (!(await read()) && (await inbox.receive({ ...place, id, sentAt: deps.requests.now() }, input)))
      return undefined;
    const earlier = await read();
    if (earlier && (!earlier.outcome || mayHaveActed(earlier)))
      return {
        notice: line`${{ person: earlier.origin.user }} has pressed that already. To do it again, ask in the thread.`,
      };
  }
}

const mayHaveActed = ({ steps }: Request) =>
  Object.values(steps).some(({ attempts }) => attempts.some(({ outcome }) => !outcome || succeeded(outcome)));

/** The event whose post began this thread, or is what the message replies to. Everyone there can see it. */
export async function eventBehind({ config, requests }: ConversationDeps, origin: Origin) {
  if (Object.keys(config.registry.hooks).length === 0) return undefined;
  for (const thread of [origin.inReplyTo ?? [], origin.thread].flat()) {
    const index = indexes.thread({ ...origin, channel: origin.parent ?? origin.channel, thread });
    const [key] = await requests.store.range(index, { limit: 1 });
    const request = key ? (await requests.read(key))?.request : undefined;
    if (request?.input.kind !== 'event' || request.redacted) continue;
    const { text, run, buttons } = request.input;
    const calls = [...buttons, ...(run ? [{ ...run, label: '' }] : [])];
    return {
      at: request.origin.sentAt,
      hook: request.origin.user,
      text,
      calls,
      args: agreedIn(calls.map(({ args }) => args)),
    };
  }
  return undefined;
}

/** The arguments on which the calls do not differ. */
function agreedIn(all: JsonObject[]): JsonObject {
  const entries = all.flatMap((args) => Object.entries(args));
  const differs = (name: string, value: unknown) =>
    entries.some(([other, own]) => other === name && digest(own) !== digest(value));
  return Object.fromEntries(entries.filter(([name, value]) => !differs(name, value)));
}

/** Not the stem, which "restarted" has too. */
const singular = ({ key }: Token) => key.replace(/s$/, '');

/** The one call of the thread's event that a few words name, with nothing else said: "restart it", "logs?". */
export async function callNamedIn(deps: ConversationDeps, origin: Origin, text: string) {
  const isBare = (token: Token) =>
    token.isContent || token.kind === 'mark' || is(token, 'reference', 'polite', 'article');
  const tokens = text.length <= MAX_CALL_LENGTH && !isCommand(text) ? tokensOf(text) : [];
  const said = tokens.flatMap((token) => (token.isContent ? singular(token) : []));
  const event = said.length > 0 && tokens.every(isBare) ? await eventBehind(deps, origin) : undefined;
  const [only, another] = (event?.calls ?? []).filter(({ label, skill }) => {
    // A button is known by its label. The first word of a skill's name is mostly what they all have in common.
    const own = tokensOfName(label || skill.replace(/^[^_]+_/, '')).map(singular);
    return said.every((word) => own.includes(word)) && (!label || own.length === said.length);
  });
  return event && only && !another ? { ...only, hook: event.hook } : undefined;
}

/** For the card of a call that a hook offered. */
export const valuesFrom = (hook: string) => `Its values come from what ${hook} was sent.`;
