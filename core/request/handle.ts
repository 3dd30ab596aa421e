import { z } from 'zod';
import { line } from '../content.ts';
import { milliseconds } from '../duration.ts';
import type { Message } from '../surface.ts';
import { admitTo } from './authorize.ts';
import { bind } from './bind.ts';
import { converse } from './conversation/converse.ts';
import { callSkill } from './gate.ts';
import type { Outcome } from './record.ts';
import { route } from './route.ts';
import { type Step, Stop } from './step.ts';
import { runPlan } from './work/plan.ts';
import { planFor } from './work/planner.ts';

export const MAX_MESSAGE_LENGTH = 12_000;

/** The way of a request. After a wait or a crash it is entered again from the top. */
export async function handle(top: Step): Promise<Outcome> {
  admit(top);
  const settled = await (top.message.scheduled ? onSchedule(top, top.message.scheduled) : converse(top));
  if (settled) return settled;

  const plan = await planFor(top);
  if (plan) return runPlan(top, plan, callSkill);

  const pick = await route(top);
  top.lease.note((draft) => Object.assign(draft, { skill: pick.skill }));

  const args = await bind(top, pick);
  top.lease.note((draft) => Object.assign(draft, { args }));

  return callSkill(top, 'run', { skill: pick.skill, args, confirm: top.message.late === 'retracted' });
}

/** An occurrence has its owner's rights as they are now. A reminder is no more than its words. */
async function onSchedule(
  top: Step,
  { maker, isReminder }: NonNullable<Message['scheduled']>,
): Promise<Outcome | null> {
  const { user, text } = top.message;
  await top.run('owner', z.null(), (step) => admitTo(step, maker).then(() => null));
  return isReminder ? { status: 'done', reply: [line`${{ person: user }}, your reminder:`, text] } : null;
}

function admit({ runtime, lease }: Step): void {
  const { message, receivedAt, steps, overload } = lease.request;
  const { retention } = runtime.registry;
  if (message.sentAt < runtime.restoredAt) {
    const words = 'I was restored from a backup, and cannot tell whether this was done. Check before you ask again.';
    throw new Stop('cancelled', words);
  }
  if (overload) throw new Stop('refused', overload);
  if (Object.keys(steps).length > 0) return;
  // The ledger may have forgotten a message this old, so it could be a repeat.
  if (receivedAt - message.sentAt > milliseconds(retention)) {
    throw new Stop('refused', `That message is more than ${retention} old. Send it again if you still want it.`);
  }
  if (message.text.length > MAX_MESSAGE_LENGTH) {
    throw new Stop('refused', `That message is too long. The limit is ${MAX_MESSAGE_LENGTH} characters.`);
  }
}
