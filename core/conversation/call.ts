import { PASTED } from '../base/content.ts';
import type { Json, JsonObject } from '../base/json.ts';
import type { Call } from '../gate/deps.ts';
import { askedIn, offererOf, type Request } from '../request/record.ts';
import { Stop } from '../request/step.ts';
import type { Candidate } from '../routing/routing.ts';
import { mayAct } from '../skill/skill.ts';
import type { ConversationStep } from './deps.ts';
import { valuesFrom } from './events.ts';

const quoted = (value: Json) =>
  `"${(typeof value === 'string' ? value : JSON.stringify(value)).replace(/["\\]/g, '\\$&')}"`;

/** Whether its words, values or files came from someone else. */
export function isSecondHand(request: Request): boolean {
  const { origin, borrowed = [] } = request;
  return (
    offererOf(request) !== undefined ||
    borrowed.some(({ source }) => !source.startsWith(PASTED)) ||
    origin.forwarded === askedIn(request)
  );
}

/** What goes to the gate for a pick: its call or, with a time, a call of the skill that `defers`, to schedule it. */
export function callOf(
  { deps, request }: ConversationStep,
  { skill, when, ...pick }: Candidate,
  args: JsonObject,
): Call {
  const { mayLeak, sources, note } = pick;
  const offeredBy = offererOf(request);
  const call = {
    skill,
    args,
    mayLeak,
    sources,
    note: offeredBy ? valuesFrom(offeredBy) : note,
    confirm: pick.confirm || isSecondHand(request) || request.origin.late === 'retracted',
  };
  if (when === undefined) return call;
  const { skills } = deps.config.catalog;
  const scheduler = [...skills.values()].find(({ manifest }) => manifest.defers);
  if (!scheduler) throw new Stop('refused', `I cannot do things later here, so nothing was done about “${when}”.`);
  const pairs = Object.entries(call.args).map(([name, value]) => `${name}=${quoted(value)}`);
  const confirm = mayLeak || pick.channel !== undefined || (call.confirm && mayAct(skills, call.skill));
  return {
    skill: scheduler.name,
    args: { when, task: [`!${call.skill}`, ...pairs].join(' '), ...(pick.channel && { channel: pick.channel }) },
    confirm,
    note: Object.values(sources ?? {}).join('\n') || undefined,
  };
}
