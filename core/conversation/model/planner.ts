import { z } from 'zod';
import { is, tokensOf } from '../../base/language/lexicon.ts';
import { askModelFor } from '../../model/model.ts';
import { stepOf } from '../../request/record.ts';
import { Stop } from '../../request/step.ts';
import { Candidate } from '../../routing/routing.ts';
import type { Skill } from '../../skill/skill.ts';
import { contextOf } from '../context.ts';
import type { ConversationStep } from '../deps.ts';

const PLANNER = 'planner';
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

/** The model's steps for a message that asks for several things. Null if it does not, or is understood without one. */
export async function planFor(top: ConversationStep): Promise<Plan | null> {
  const { text, request, deps } = top;
  const isSettled =
    request.input.kind === 'call' || (request.basis?.pick ?? request.basis?.rejected) || stepOf(request, 'route');
  // A request that has begun keeps to its way, whatever a reload or an upgrade has changed since.
  const hasBegun = PLANNER in request.steps;
  if (!hasBegun && (!deps.config.model || isSettled || /^[/!]|```|\n/.test(text))) return null;
  const clauses = await clausesOf(text);
  if (!hasBegun && clauses.length < 2) return null;
  return top.run({ kind: 'model', id: PLANNER, result: Plan.nullable() }, (step) => draft(step, clauses));
}

async function clausesOf(text: string): Promise<string[]> {
  const { sentenceOf, textOf, trimmed } = await import('../../routing/reading/sentence.ts');
  const sentence = sentenceOf(text);
  const clauses = sentence.clauses.map((clause) => trimmed(sentence, clause));
  return clauses.filter(({ start, end }) => end - start > 1).map((clause) => textOf(sentence, clause));
}

/** Whether rules or the reading settle it, or have a reason to run nothing that a plan must not get round. */
async function isUnderstood({ deps, request, text }: ConversationStep): Promise<boolean> {
  const { router, catalog } = deps.config;
  const context = contextOf(deps, request);
  const {
    verdict,
    parts,
    candidates: [best],
  } = await router.route(text, context);
  if (!best || verdict === 'none') return false;
  const { picks, objection, unused } = await router.interpret(parts ?? [{ skill: best.skill, text }], context);
  if (objection) return objection.kind !== 'dependent' && objection.kind !== 'destination';
  if (picks.some(({ when }) => when)) return true;
  const goesOn = tokensOf(text).some(
    (token, at) => is(token, 'sequence') || (at > 1 && is(token, 'reference') && !is(token, 'article')),
  );
  // A pattern that ends in `.+` takes any further request too.
  if (best.exact && !parts) return (catalog.skills.get(best.skill)?.manifest.priority ?? 0) > 0 || !goesOn;
  return verdict === 'sure' && unused.length === 0 && (parts !== undefined || picks.every(({ loose }) => !loose));
}

async function draft(step: ConversationStep, clauses: string[]): Promise<Plan | null> {
  const { router, catalog, model, registry } = step.deps.config;
  if (!model || (await isUnderstood(step))) return null;
  const routings = await Promise.all(clauses.slice(0, 2 * registry.limits.steps).map((clause) => router.route(clause)));
  const aims = routings.flatMap(({ verdict, candidates: [best] }) => (verdict === 'none' ? [] : (best?.skill ?? [])));
  const verbs = new Set(clauses.map((clause) => clause.split(' ')[0]?.toLowerCase()));
  if (aims.length < 2 || (new Set(aims).size < 2 && verbs.size > 1)) return null;
  const names = new Set(
    routings.flatMap(({ candidates }) => candidates.slice(0, SKILLS_PER_CLAUSE).map(({ skill }) => skill)),
  );
  const skills = await step.deps.directory.offeredTo(
    step.origin,
    [...names].flatMap((name) => catalog.skills.get(name) ?? []),
  );
  const plan = skills.length > 0 ? await askPlanner(step, skills, clauses) : [];
  return plan.length > 1 ? withinLimit(step, plan) : null;
}

export function withinLimit({ deps }: ConversationStep, plan: Plan): Plan {
  const { steps: limit } = deps.config.registry.limits;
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
