import { isDeepStrictEqual } from 'node:util';
import { abridge } from '../../base/content.ts';
import type { JsonObject } from '../../base/json.ts';
import { coerce, requestArgumentOf } from '../../base/shape.ts';
import { textOf } from '../../base/template.ts';
import { hasEffects } from '../../policy/rules.ts';
import { succeeded } from '../../request/record.ts';
import { type Interpretation, notesOf } from '../../routing/interpretation.ts';
import { hasWords } from '../../routing/reading/stated.ts';
import { inConflict } from '../../routing/routable.ts';
import type { Candidate } from '../../routing/routing.ts';
import { titleIn } from '../../skill/heading.ts';
import type { Skill } from '../../skill/skill.ts';
import { askWhich } from '../choice.ts';
import type { ThreadContext } from '../context.ts';
import { contextOf } from '../context.ts';
import { askWithoutTime, declineWords } from '../decline.ts';
import type { ConversationStep } from '../deps.ts';
import { isQuestion } from '../documents.ts';
import { withAttachments } from '../files.ts';
import { fill } from './arguments.ts';
import { Stance, stanceOn } from './checks.ts';
import { isMet } from './condition.ts';
import type { Done, Dossier } from './dossier.ts';
import type { Prepared, Wish } from './loop.ts';
import type { Survey } from './survey.ts';

const MAX_NAME_WORDS = 3;
const MAX_CONDITION_LENGTH = 200;

export interface Proposal {
  wish: Wish;
  survey: Survey;
  dossier: Dossier;
  context: ThreadContext;
}

/** Checks a step that the model proposes against the reading of the person's words, and gets it its arguments. */
export async function vet(step: ConversationStep, proposal: Proposal): Promise<Prepared> {
  const { wish, survey, dossier, context } = proposal;
  const { skill, body } = await step.deps.gate.open(step, await withoutConflict(step, proposal));
  const acts = hasEffects(skill.reach);
  const text = survey.parts?.find((part) => part.skill === skill.name)?.text ?? step.text;
  const read = await step.deps.config.router.interpret([{ skill: skill.name, text }], context);
  const refusal = acts ? await whyNot(step, skill, read, survey) : undefined;
  if (refusal) return { remark: refusal };

  const { objection } = read;
  const condition = acts && read.condition ? abridge(read.condition, MAX_CONDITION_LENGTH) : undefined;
  const hasResults = dossier.calls.some(({ outcome }) => succeeded(outcome));
  const mayLook = !wish.hasLooked && !wish.isLookUp;
  if (mayLook && !hasResults && (condition || (acts && objection?.kind === 'dependent')))
    return { need: `“${condition ?? objection?.words}”` };

  const isAsRead = wish.args !== undefined && wish.skill === skill.name;
  // What was looked up may settle a doubt.
  const doubts = isAsRead && !(wish.hasLooked && hasResults) ? (wish.doubts ?? []) : [];
  const own = isAsRead ? wish : commonTo(read.picks);
  const firm = without(own?.args, [...(own?.loose ?? []), ...Object.keys(read.borrowed)]);
  const filled = await fill(step, { priority: 'reply' }, dossier, skill, {
    task: wish.task ?? '',
    isLookUp: wish.isLookUp,
    // Code suggested the look-up, so its result may have nothing to do with the message.
    mustMention: wish.hasLooked && !objection ? read.unknown : undefined,
    unknown: own?.exact ? step.text.split(/\s+/).slice(0, 40) : read.unknown,
    guessed: isAsRead && objection?.kind !== 'dependent' ? wish.args : read.borrowed,
    doubts,
    isDescribed: objection?.kind === 'dependent',
    firm,
    standing: isAsRead ? (wish.exact ? 'ruled' : 'read') : undefined,
  });
  const { args, sources, mayLeak, missing } = filled;
  const twin = acts ? dossier.calls.slice(0, wish.seen ?? 0).find((done) => isRewording(done, skill, args)) : undefined;
  if (twin)
    return isDeepStrictEqual(twin.args, args)
      ? {}
      : { remark: `I did not run ${skill.name} a second time in other words.` };
  if (await isForbidden(step, skill, read, args))
    return { remark: declineWords(step, skill.name, { kind: 'negation', words: '' }) };
  const lacking = missing.map(({ name }) => name).join(' and the ');
  const isUnfit =
    Boolean(lacking) || !body.input.check(coerce(withAttachments(step, body.input.schema, args), body.input.schema)).ok;
  const isShort = isUnfit && !requestArgumentOf(body.input.schema);
  if (isShort && wish.isLookUp) return {};
  // Nobody is asked to complete a read that only the model wants.
  const isSuggested = survey.suggested.some((each) => each.skill === skill.name);
  const isWanted = acts || isSuggested || (wish.task === '' && dossier.calls.length === 0);
  if (isShort && !isWanted)
    return {
      remark: `I did not run ${skill.name}, which the model proposed, for lack of its ${lacking || 'input'}.`,
      lapsesWith: skill.name,
    };
  if (lacking && mayLook && (read.unknown.length > 0 || hasResults || wish.task))
    return { need: `the ${lacking} for ${skill.name}` };

  const isAsked = !wish.isLookUp && (acts || isSuggested);
  const when = isAsked ? (own ?? read.picks[0])?.when : undefined;
  const pick: Candidate = {
    skill: skill.name,
    args,
    sources,
    mayLeak,
    when,
    exact: Boolean(own?.exact) && !filled.isGuess,
    confirm: !own?.exact || filled.isGuess,
    ...(doubts.some((name) => !(name in args)) && {
      doubts: doubts.filter((name) => !(name in args)),
      reasons: wish.reasons,
    }),
  };
  if (read.otherTime && (isAsRead || acts)) await askWithoutTime(step, skill.name, read.otherTime);
  if (isAsRead) tellHowRead(step, skill, read, survey, args);
  const standsAlone = acts && missing.length === 0 && !filled.isWritten;
  if (!condition) return { picks: [pick], standsAlone };

  // A scheduled call runs later, so its condition cannot be checked now.
  const mayJudge = !when && (await dossier.sources('')).some(({ kind }) => kind !== 'own');
  const met = mayJudge ? await isMet(step, dossier, condition, pick) : undefined;
  if (met) return { picks: [{ ...pick, note: `The model found that “${condition}” holds.` }], standsAlone };
  const cause = met === false ? `The model found that “${condition}” does not hold` : `I cannot check “${condition}”`;
  return { remark: `${cause}, so I did not run ${skill.name}.` };
}

/** What all the calls of a reading agree on. */
function commonTo([first, ...others]: Candidate[]): Candidate | undefined {
  const varying = Object.keys(first?.args ?? {}).filter((name) =>
    others.some(({ args }) => !isDeepStrictEqual(args?.[name], first?.args?.[name])),
  );
  return first && { ...first, args: without(first.args, varying) };
}

/** A model that is shown its own effect may propose it again in other words. */
function isRewording(done: Done, { name }: Skill, args: JsonObject): boolean {
  const isProse = (field: string) => textOf(args[field] ?? '').split(/\s+/).length > MAX_NAME_WORDS;
  const isAlike = (field: string) =>
    isProse(field) || !(field in done.args) || isDeepStrictEqual(args[field], done.args[field]);
  return done.skill === name && succeeded(done.outcome) && Object.keys(args).every(isAlike);
}

const without = (args: JsonObject = {}, names: string[]) =>
  Object.fromEntries(Object.entries(args).filter(([name]) => !names.includes(name)));

/** Between skills that are declared to conflict, no model decides. */
async function withoutConflict(step: ConversationStep, { wish, survey }: Proposal): Promise<string> {
  const { skills } = step.deps.config.catalog;
  const chosen = skills.get(wish.skill);
  const fitting =
    survey.isChosen || survey.parts ? [] : [...new Set(survey.fitting)].flatMap((name) => skills.get(name) ?? []);
  const rivals = await step.deps.directory.offeredTo(
    step.origin,
    fitting.filter((other) => chosen && inConflict(chosen, other)),
  );
  return chosen && rivals.length > 0
    ? askWhich(step, [chosen, ...rivals], contextOf(step.deps, step.request))
    : wish.skill;
}

/**
 * An effect that the reading does not back needs a second opinion, from the person's words alone. Resolves to why it is
 * not to run.
 */
async function whyNot(
  step: ConversationStep,
  skill: Skill,
  read: Interpretation,
  survey: Survey,
): Promise<string | undefined> {
  const isSuggested = survey.suggested.some((each) => each.skill === skill.name);
  const doubt = Stance.safeParse(read.objection?.kind).data;
  if (isSuggested && (survey.isChosen || (survey.isSure && !doubt))) return undefined;
  const stance = (await stanceOn(step, skill)) ?? 'other';
  // Where it knows the verb, the reading is the better judge of moods.
  const isPlain = isSuggested && !doubt && Object.keys(read.oddVerbs ?? {}).length === 0;
  const isAsked = stance === 'request' || (stance !== 'other' && isPlain);
  const goesFurther = doubt !== undefined || !survey.leading.includes(skill.name);
  if (isAsked && (!goesFurther || (await isDiscerning(step, skill, survey)))) return undefined;
  const kind = doubt ?? (isAsked ? undefined : stance);
  return kind && kind !== 'request' && kind !== 'other'
    ? declineWords(step, skill.name, { kind, words: '' })
    : `I did not run ${skill.name}, which the model proposed, since you did not seem to ask for it.`;
}

/** Only a model that sees that the words are not about some other action may go against the reading. */
async function isDiscerning(step: ConversationStep, skill: Skill, { leading }: Survey): Promise<boolean> {
  const others = [...step.deps.config.catalog.skills.values()].filter(
    (other) => hasEffects(other.reach) && other !== skill && !leading.includes(other.name),
  );
  const decoy = others.findLast(({ group }) => group === skill.group) ?? others.at(-1);
  return !decoy || (await stanceOn(step, decoy)) === 'other';
}

/** No model overrules a "don't", unless that names other values than the call has. */
async function isForbidden(
  step: ConversationStep,
  skill: Skill,
  { objection }: Interpretation,
  args: JsonObject,
): Promise<boolean> {
  if (objection?.kind !== 'negation') return false;
  const { picks } = await step.deps.config.router.interpret([{ skill: skill.name, text: objection.words }], {});
  return picks.some((pick) =>
    Object.entries(without(pick.args, pick.loose ?? [])).every(
      ([name, value]) => !(name in args) || isDeepStrictEqual(args[name], value),
    ),
  );
}

/** What the reading has to say holds with a model too. */
function tellHowRead(
  step: ConversationStep,
  skill: Skill,
  read: Interpretation,
  survey: Survey,
  args: JsonObject,
): void {
  // The model may have placed them, or will answer them.
  const isAnswered = !hasEffects(skill.reach) && isQuestion(step.text) && !survey.parts;
  const unused = read.unused.filter(
    (words) => !isAnswered && !hasWords(Object.values(args).map(textOf).join(' '), words),
  );
  const elsewhere = read.objection?.kind === 'destination' ? [read.objection.words] : [];
  const notes = notesOf({ ...read, borrowed: {}, isPartial: false, unused: [...unused, ...elsewhere] }, (name) =>
    titleIn(step.deps.config.catalog.skills, name),
  );
  const all = [...new Set([...(survey.parts ? (step.request.notes ?? []) : []), ...notes])];
  if (all.length > 0) step.set({ notes: all });
}
