import { z } from 'zod';
import { JsonObject, toJson } from '../base/json.ts';
import { Origin } from '../base/surface.ts';
import { Activity } from '../engine/record.ts';
import type { Input, StepKind } from './record.ts';

/** The fields of a request in format 1 that format 2 holds otherwise. */
export const Format1 = z.looseObject({
  format: z.literal(1),
  message: Origin.extend({
    text: z.string(),
    about: z.string().optional(),
    scheduled: z.object({ maker: z.string(), isReminder: z.boolean() }).optional(),
  }),
  basis: z
    .looseObject({ pick: z.looseObject({ skill: z.string(), args: JsonObject.optional() }).optional() })
    .optional(),
  steps: z.record(
    z.string(),
    z.looseObject({
      frozen: z.looseObject({}).optional(),
      result: z.unknown().optional(),
      attempts: z.array(z.unknown()),
    }),
  ),
  questions: z.array(z.looseObject({ step: z.string() })),
  // Format 1 stored whatever a skill passed as its progress.
  activity: Activity.optional().catch(undefined),
});
type Format1 = z.infer<typeof Format1>;

/** Format 1 held a chat message for every request, and knew steps by their names. */
export function fromFormat1(old: Format1): unknown {
  const { message, steps, questions, ...rest } = old;
  const kinds = Object.entries(withLoop(steps)).map(([path, step]) => [
    path,
    { ...step, kind: kindOf(path, step.frozen) },
  ]);
  return {
    ...rest,
    format: 2,
    origin: message,
    input: inputOf(old),
    steps: Object.fromEntries(kinds),
    questions: questions.map((question) => ({ ...question, step: renamed(question.step, steps) })),
  };
}

const Plan = z.array(z.object({ pick: z.looseObject({ exact: z.boolean() }), task: z.string() })).min(1);
const Thought = z.object({ next: z.string(), task: z.string().default('') });

/** Format 1 had a planner, and a sub-agent had steps of its own. Both become moves of the loop. */
function withLoop(old: Format1['steps']): Format1['steps'] {
  const steps: Format1['steps'] = {};
  for (const [path, step] of Object.entries(old)) {
    const now = renamed(path, old);
    const thought = /\/think\d+$/.test(path) ? Thought.safeParse(step.result).data : undefined;
    const isBound = old[path.replace(/think(?=\d+$)/, 'bind')]?.result !== undefined;
    const pick = { skill: thought?.next, exact: false, confirm: true, task: isBound ? undefined : thought?.task };
    steps[now] = {
      ...step,
      ...(thought && { result: toJson({ steps: thought.next === 'finish' ? [] : [pick], next: 'continue' }) }),
      // Its key changes with its path, so a second try would not be known for one.
      ...(now !== path && step.frozen && step.attempts.length > 0 && { frozen: { ...step.frozen, idempotent: false } }),
    };
  }
  const { planner, ...others } = steps;
  const plan = Plan.safeParse(planner?.result).data;
  if (!planner || !plan) return steps;

  // What follows a step that has no arguments yet has not begun, and is worked out afresh.
  const unbound = plan.findIndex((_, at) => old[`plan/step${at + 1}-bind`]?.result === undefined);
  const isKept = (number: number) => unbound < 0 || number <= unbound;
  const picks = plan.map(({ pick, task }, at) => ({
    ...pick,
    confirm: !pick.exact,
    ...(!pick.exact && !isKept(at + 1) && { task }),
  }));
  const survey = picks.some((pick) => 'task' in pick) && { suggested: picks, isSure: true, isChosen: true, near: [] };
  const kept = Object.entries(others).filter(([path]) => isKept(Number(/^plan\/step(\d+)/.exec(path)?.[1] ?? 1) - 1));
  return {
    route: { ...planner, result: { ...picks[0], more: picks.slice(1), ...(survey && { survey }) } },
    ...Object.fromEntries(kept),
  };
}

function renamed(path: string, steps: Format1['steps']): string {
  return path.replace(/(?<=\/)(think|bind|act)(\d+)(?=\/|$)/g, (name, kind, number, at) => {
    // A chain's author may have chosen such an id.
    if (!(`${path.slice(0, at)}think1` in steps) || steps[`${path.slice(0, at)}think1`]?.frozen) return name;
    return kind === 'think' ? `turn${number}` : kind === 'bind' ? `step${number}-bind` : `step${number}`;
  });
}

function inputOf({ message: { id, text, about, scheduled }, basis }: Format1): Input {
  const action = (['other', 'again', 'next'] as const).find((each) => id.endsWith(`:${each}`));
  if (about && action) return { kind: 'button', action, about, label: text };
  if (!scheduled) return { kind: 'words', text };
  // Format 1 keeps the preface in `basis`.
  const made = { maker: scheduled.maker, preface: [] };
  const { skill, args = {} } = basis?.pick ?? {};
  return skill ? { kind: 'call', skill, args, scheduled: made } : { kind: 'reminder', text, scheduled: made };
}

function kindOf(path: string, frozen: unknown): StepKind {
  if (frozen || path === 'run') return 'call';
  if (path === 'conversation' || path === 'route' || path === 'plan' || path === 'bind') return path;
  return path === 'route/router' ? 'router' : 'other';
}
