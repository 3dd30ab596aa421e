import { z } from 'zod';
import { line } from '../base/content.ts';
import { milliseconds } from '../base/duration.ts';
import { isClient } from '../base/ids.ts';
import { type Outcome, scheduleOf, spelledOut } from '../request/record.ts';
import { Stop } from '../request/step.ts';
import { bind, bindStrictly } from './bind.ts';
import { callOf } from './call.ts';
import { contextOf } from './context.ts';
import type { ConversationStep } from './deps.ts';
import { runEvent } from './events.ts';
import { converse } from './follow-ups/converse.ts';
import { refuseIfResent } from './resent.ts';
import { route } from './route.ts';

export const MAX_MESSAGE_LENGTH = 12_000;

/** Runs a request. After a wait or a crash it is entered again from the top. */
export async function handle(top: ConversationStep, restoredAt: number): Promise<Outcome> {
  try {
    checkArrival(top, restoredAt);
    if (top.request.input.kind === 'event') return await runEvent(top, top.request.input);
    if (isClient(top.origin.user) && !scheduleOf(top.request)) return await carryOut(top);
    return (await (scheduleOf(top.request) ? onSchedule(top) : converse(top))) ?? (await carryOut(top));
  } catch (error) {
    if (error instanceof Stop) return error.outcome;
    throw error;
  }
}

async function carryOut(top: ConversationStep): Promise<Outcome> {
  await refuseIfResent(top);
  const { input } = top.request;
  const context = contextOf(top.deps, top.request);
  const { more = [], survey, next = 'show', ...pick } = await route(top, context);
  if (more.length > 0 || survey) {
    const { runMessage } = await import('./loop/message.ts');
    return runMessage(top, { steps: [pick, ...more], next }, survey, context);
  }

  const later = pick.when === undefined ? undefined : { when: pick.when, channel: pick.channel, skill: pick.skill };
  top.set({ skill: pick.skill, ...(later && { later }) });
  const args = await (input.kind === 'call' && input.isStrict ? bindStrictly(top, input) : bind(top, pick));
  const isNamed = input.kind === 'call' ? !input.scheduled : pick.line !== undefined;
  const call = callOf(top, pick, args);
  top.set({ skill: call.skill, args: call.args, ...(later && { later: { ...later, args } }) });
  return top.deps.gate.call(top, 'run', { ...call, isNamed });
}

/** An occurrence has its owner's rights as they are now. A reminder only posts its text. */
async function onSchedule(top: ConversationStep): Promise<Outcome | null> {
  const { input, origin } = top.request;
  const { maker = '', to } = scheduleOf(top.request) ?? {};
  await top.run({ kind: 'other', id: 'owner', result: z.null() }, async (step) => {
    if (to && !(await top.deps.surfaces.get(origin.surface).findChannel?.(origin, to.id))) {
      step.set({ private: true });
      throw new Stop('refused', `It did not run, since you or I may no longer post in #${to.name}.`);
    }
    await top.deps.gate.admit(step, maker);
    return null;
  });
  if (input.kind !== 'reminder') return null;
  const owner = { person: origin.user };
  return { status: 'done', reply: [to ? line`A reminder from ${owner}:` : line`${owner}, your reminder:`, input.text] };
}

function checkArrival({ deps, request }: ConversationStep, restoredAt: number): void {
  const { origin, input, receivedAt, steps, overload } = request;
  const { retention } = deps.config.registry;
  if (origin.sentAt < restoredAt) {
    const words = 'I was restored from a backup, and cannot tell whether this was done. Check before you ask again.';
    throw new Stop('cancelled', words);
  }
  if (overload) throw new Stop('refused', overload);
  if (Object.keys(steps).length > 0) return;
  // The ledger may have forgotten a message this old, so it could be a repeat.
  if (receivedAt - origin.sentAt > milliseconds(retention)) {
    throw new Stop('refused', `That message is more than ${retention} old. Send it again if you still want it.`);
  }
  if ((input.kind === 'call' ? (input.line ?? '') : spelledOut(input)).length > MAX_MESSAGE_LENGTH) {
    throw new Stop('refused', `That message is too long. The limit is ${MAX_MESSAGE_LENGTH} characters.`);
  }
}
