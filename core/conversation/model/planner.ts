import { z } from 'zod';
import { askModelFor } from '../../model/model.ts';
import { Stop } from '../../request/step.ts';
import { Candidate, type Routing } from '../../routing/routing.ts';
import type { Skill } from '../../skill/skill.ts';
import type { ConversationStep } from '../deps.ts';

const BETWEEN_CLAUSES = /(?:[,;?] +(?:and )?(?:then )?|\.? (?:and )?then | and (?=\p{L}+ )|\. +|[，；]|然后)/iu;
const SKILLS_PER_CLAUSE = 3;

export const Plan = z.array(
  z.object({
    pick: Candidate,
    /** This step alone, in words. */
    task: z.string(),
    /** Its arguments are not known before the steps ahead of it have run. */
    waits: z.boolean(),
  }),
);
export type Plan = z.infer<typeof Plan>;

/** The steps of a message that asks for several things. Null for one that does not. */
export async function planFor(top: ConversationStep): Promise<Plan | null> {
  const { text } = top;
  const clauses = text.split(BETWEEN_CLAUSES).filter((clause) => /\S \S|\p{sc=Han}/u.test(clause));
  const isSettled = top.request.input.kind === 'call' || (top.request.basis?.pick ?? top.request.basis?.rejected);
  if (isSettled || clauses.length < 2 || /^[/!]|```|\n/.test(text)) return null;
  return top.run({ kind: 'model', id: 'planner', result: Plan.nullable() }, (step) => draft(step, clauses));
}

async function draft(step: ConversationStep, clauses: string[]): Promise<Plan | null> {
  const { router, catalog, model, registry } = step.deps.config;
  const { steps: limit } = registry.limits;
  const exactOf = ({ verdict, candidates: [best] }: Routing) => (verdict === 'sure' && best?.exact ? best : undefined);
  const refersBack = clauses.slice(1).some((clause) => /\b(it|that|them|result|output)\b/i.test(clause));
  // A rule that matches the whole message decides, unless the message goes on with "then" or "it".
  const whole = exactOf(await router.route(step.text));
  const priority = catalog.skills.get(whole?.skill ?? '')?.manifest.priority ?? 0;
  if (whole && (priority > 0 || !(refersBack || /\bthen\b/i.test(step.text)))) return null;

  const routings = await Promise.all(clauses.slice(0, 2 * limit).map((clause) => router.route(clause)));
  const exact = routings.flatMap((routing, at) => {
    const pick = exactOf(routing);
    return pick ? { pick, task: clauses[at] ?? '', waits: false } : [];
  });
  if (exact.length === clauses.length && !refersBack) return withinLimit(exact, limit);

  const aims = routings.flatMap(({ verdict, candidates: [best] }) => (verdict === 'none' ? [] : (best?.skill ?? [])));
  const verbs = new Set(clauses.map((clause) => clause.split(' ')[0]?.toLowerCase()));
  if (!model || aims.length < 2 || (new Set(aims).size < 2 && verbs.size > 1)) return null;
  const names = new Set(
    routings.flatMap(({ candidates }) => candidates.slice(0, SKILLS_PER_CLAUSE).map(({ skill }) => skill)),
  );
  const skills = await step.deps.directory.offeredTo(
    step.origin,
    [...names].flatMap((name) => catalog.skills.get(name) ?? []),
  );
  const plan = skills.length > 0 ? await askPlanner(step, skills, clauses) : [];
  return plan.length > 1 ? withinLimit(plan, limit) : null;
}

function withinLimit(plan: Plan, limit: number): Plan {
  if (plan.length > limit)
    throw new Stop('refused', `That takes ${plan.length} steps, and the limit is ${limit}. Ask for it in parts.`);
  return plan;
}

async function askPlanner(step: ConversationStep, skills: Skill[], clauses: string[]): Promise<Plan> {
  const Planned = z.object({
    task: z.string(),
    skill: z.enum(skills.map(({ name }) => name)),
    needs_result: z.boolean(),
  });
  const system = `Split the user's request into steps, in order, with one skill each. Add no step that they did not ask for.
"task" is that step alone, with names in place of "it" where the request gives them.
"needs_result" is true if the step needs what an earlier step finds or makes.
Skills:
${skills.map(({ name, manifest }) => `- ${name}: ${manifest.description}`).join('\n')}`;
  const answer = await askModelFor(step.deps.config.model, z.object({ steps: z.array(Planned) }), {
    name: 'plan',
    turns: [
      { role: 'system', content: system },
      { role: 'user', content: step.text },
    ],
    maxTokens: 600,
    ...step.urgency('reply'),
  });
  return (answer?.steps ?? []).map(({ task, skill, needs_result }, at, all) => ({
    pick: { skill, exact: false },
    // A small model may only repeat the skill's name.
    task: task !== skill ? task : (all.length === clauses.length && clauses[at]) || step.text,
    waits: needs_result && at > 0,
  }));
}
