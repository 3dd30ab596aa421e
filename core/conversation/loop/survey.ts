import { z } from 'zod';
import { is, tokensOf } from '../../base/language/lexicon.ts';
import { coerce, propertiesOf, requestArgumentOf } from '../../base/shape.ts';
import type { Interpretation } from '../../routing/interpretation.ts';
import { Candidate, Routing } from '../../routing/routing.ts';
import { mayAct } from '../../skill/skill.ts';
import type { ThreadContext } from '../context.ts';
import type { ConversationStep } from '../deps.ts';

/** A fixed number, so that a prompt is no longer for a thousand skills than for ten. */
const NEAR = { all: 9, whole: 4, perClause: 2, clauses: 6, tried: 12 };

/** What code makes of a message that goes to the model. */
export const Survey = Routing.pick({ parts: true, fitting: true }).extend({
  /** The calls that it seems to ask for. */
  suggested: z.array(Candidate),
  /** No model had a say in their skills. */
  isSure: z.boolean(),
  /** They leave no request of the message out. */
  isAll: z.boolean().optional(),
  /** The person chose their skill. */
  isChosen: z.boolean().optional(),
  /** The skills that the model is shown. */
  near: z.array(z.string()),
  /** Those that recall puts first for the message or for a clause of it. */
  leading: z.array(z.string()).default([]),
});
export type Survey = z.infer<typeof Survey>;

/** Whether a pattern or the reading explains every word, so that a model could add nothing to the choice of skills. */
export async function needsNoModel(
  step: ConversationStep,
  routing: Routing,
  read: Interpretation | undefined,
  context: ThreadContext,
): Promise<boolean> {
  const [best] = routing.candidates;
  const { catalog, registry } = step.deps.config;
  // The person has named a skill, or has asked to choose one.
  if (step.request.basis?.rejected || routing.trail[0]?.layer === 'explicit') return true;
  if (routing.verdict !== 'sure' || !best || !read || registry.routing.always_ask_model) return false;
  const skill = catalog.skills.get(best.skill);
  const isRuled = best.exact && !routing.parts;
  // A pattern that ends in `.+` takes any further request too, and so may free text.
  if (!routing.parts && goesOn(step.text) && !skill?.manifest.priority && !skill?.manifest.defers) return false;
  if (isRuled) return true;
  if (read.unknown.length + read.unused.length > 0 || read.picks.some(({ loose, doubts }) => loose?.length || doubts))
    return false;
  // Another clause may ask for something after all, or describe what the request lacks. So may the thread.
  const saysMore = tokensOf(step.text)
    .slice(0, -1)
    .some((token) => is(token, 'lookup', 'subordinate', 'condition') || /^[,;.!?]$/.test(token.key));
  if (read.objection) return read.objection.kind === 'negation' && !saysMore;
  return read.isComplete || (!saysMore && (await context.transcript()).length === 0);
}

/** "…, then …" and "… and mail it" */
const goesOn = (text: string) =>
  tokensOf(text).some(
    (token, at, all) => at > 1 && (is(token, 'sequence') || (is(token, 'and') && is(all[at + 2], 'reference'))),
  );

/** Whether the words may hold values that the picks lack. */
export async function mayHoldMore({ deps }: ConversationStep, picks: Candidate[]): Promise<boolean> {
  for (const { skill, args, loose, exact } of picks) {
    if (loose) return true;
    const input = exact && (await deps.config.catalog.skills.get(skill)?.input());
    if (!input || requestArgumentOf(input.schema)) continue;
    if (args ? !input.check(coerce(args, input.schema)).ok : propertiesOf(input.schema).size > 0) return true;
  }
  return false;
}

/** The likeliest skills for the message and for each of its clauses, and the reads that take its values or go with the likeliest. */
export async function nearSkills(
  { deps, text }: ConversationStep,
  suggested: Candidate[],
  context: ThreadContext,
): Promise<Pick<Survey, 'near' | 'leading'>> {
  const { router, catalog } = deps.config;
  const { sentenceOf, textOf, trimmed } = await import('../../routing/reading/sentence.ts');
  const ranking = async (words: string) =>
    (await router.alternatives(words, [], context)).candidates.map(({ skill }) => skill);
  const sentence = sentenceOf(text);
  const clauses = sentence.clauses
    .map((clause) => trimmed(sentence, clause))
    .filter(({ start, end }) => end - start > 1);
  const whole = await ranking(text);
  const ofClauses = await Promise.all(
    (clauses.length > 1 ? clauses.slice(0, NEAR.clauses) : []).map((clause) => ranking(textOf(sentence, clause))),
  );

  const likeliest = [
    ...suggested.map(({ skill }) => skill),
    ...[whole, ...ofClauses].flatMap((names) => names.slice(0, 1)),
  ];
  const group = catalog.skills.get(likeliest[0] ?? '')?.group;
  const reads = whole.filter((name) => !mayAct(catalog.skills, name));
  const takesValues = async (skill: string) => {
    const { isComplete, picks } = await router.interpret([{ skill, text }], context);
    return isComplete && picks.some(({ args = {}, loose = [] }) => Object.keys(args).length > loose.length)
      ? skill
      : [];
  };
  const names = [
    ...likeliest,
    ...whole.slice(0, NEAR.whole),
    ...(await Promise.all(reads.slice(0, NEAR.tried).map(takesValues))).flat(),
    ...ofClauses.flatMap((some) => some.slice(0, NEAR.perClause)),
    ...reads.filter((name) => catalog.skills.get(name)?.group === group).slice(0, NEAR.whole),
  ];
  const leading = [...new Set(likeliest)];
  return { leading, near: [...new Set(names)].slice(0, Math.max(NEAR.all, leading.length)) };
}
