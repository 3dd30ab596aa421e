import { line, type Part } from '../base/content.ts';
import { digest, JsonObject } from '../base/json.ts';
import { coerce } from '../base/shape.ts';
import type { Origin } from '../base/surface.ts';
import { keyOf } from '../engine/records.ts';
import { offerIndexOf } from '../posts/buttons.ts';
import { anchorOf, hasStarted, type Input, type Outcome } from '../request/record.ts';
import { indexes } from '../request/requests.ts';
import type { ConversationDeps, ConversationStep } from './deps.ts';

type Event = Extract<Input, { kind: 'event' }>;

/** The event's own post is derived from the record, so only its call is left to make, as the hook. */
export async function runEvent(top: ConversationStep, { run }: Event): Promise<Outcome> {
  if (!run) return { status: 'done', reply: [] };
  top.set({ skill: run.skill });
  const args = await top.run({ kind: 'bind', result: JsonObject }, async (step) => {
    // Many senders have only text, as in an alert's labels.
    return JsonObject.parse(coerce(run.args, (await top.deps.gate.open(step, run.skill)).body.input.schema));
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
  { target, value, user }: { target: string; value: string; user: string },
): Promise<{ notice: Part } | undefined> {
  const event = (await deps.requests.read(target))?.request;
  const offer = event?.input.kind === 'event' && !event.redacted ? event.input.buttons[offerIndexOf(value)] : undefined;
  if (!event || !offer) return { notice: 'That button is too old. Say what you want in words.' };
  const anchor = anchorOf(event);
  const place = { ...event.origin, user, anchor, thread: anchor ?? event.origin.thread, redelivered: undefined };
  const skill = deps.config.catalog.skills.get(offer.skill);
  if (!skill || (await deps.directory.offeredTo(place, [skill])).length === 0)
    return { notice: `${offer.skill} is not open to you here. Your id is ${user}.` };

  const input: Input = { kind: 'call', skill: offer.skill, args: offer.args, offeredBy: event.origin.user };
  for (let count = 1; ; count++) {
    const id = `${event.origin.id}:${value}:${count}`;
    const read = async () => (await deps.requests.read(keyOf(id)))?.request;
    if (!(await read()) && (await inbox.receive({ ...place, id, sentAt: deps.requests.now() }, input)))
      return undefined;
    const earlier = await read();
    if (earlier && (!earlier.outcome || (hasStarted(earlier) && earlier.outcome.status !== 'failed')))
      return {
        notice: line`${{ person: earlier.origin.user }} has pressed that already. To do it again, ask in the thread.`,
      };
  }
}

/** The event whose post began this thread, or is what the message replies to. Everyone there can see it. */
export async function eventBehind({ config, requests }: ConversationDeps, origin: Origin) {
  if (Object.keys(config.registry.hooks).length === 0) return undefined;
  for (const thread of [origin.inReplyTo ?? [], origin.thread].flat()) {
    const index = indexes.thread({ ...origin, channel: origin.parent ?? origin.channel, thread });
    const [key] = await requests.store.range(index, { limit: 1 });
    const request = key ? (await requests.read(key))?.request : undefined;
    if (request?.input.kind !== 'event' || request.redacted) continue;
    const { text, run, buttons } = request.input;
    return {
      at: request.origin.sentAt,
      text,
      args: agreedIn([...buttons, ...(run ? [run] : [])].map(({ args }) => args)),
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
