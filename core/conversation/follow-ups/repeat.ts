import { changesBetween } from '../../base/changes.ts';
import type { Part } from '../../base/content.ts';
import type { JsonObject } from '../../base/json.ts';
import { is, tokensOf } from '../../base/language/lexicon.ts';
import { propertiesOf } from '../../base/shape.ts';
import { askedFor, askedIn, attachmentsOf, type Basis, mainCallOf, type Request } from '../../request/record.ts';
import { Stop } from '../../request/step.ts';
import { fillArguments } from '../../routing/fill.ts';
import { type Revision, revise } from '../../routing/revise.ts';
import type { Candidate } from '../../routing/routing.ts';
import { actsUnasked } from '../../skill/permission.ts';
import type { Skill } from '../../skill/skill.ts';
import { isSecondHand } from '../call.ts';
import { contextOf } from '../context.ts';
import type { ConversationDeps, ConversationStep } from '../deps.ts';
import { fileFieldOf, filesAsArguments } from '../files.ts';
import type { Arrival } from './thread.ts';

export function adopt(step: ConversationStep, earlier: Request, taken: Omit<Basis, 'attachments'>): void {
  const basis: Basis = { ...taken, attachments: [...(step.origin.attachments ?? []), ...attachmentsOf(earlier)] };
  step.set({ basis, private: step.request.private || earlier.private });
}

/** The earlier skill, with the change made to its arguments. If it is unclear which is meant, the person is asked. */
export async function repeat(
  step: ConversationStep,
  earlier: Request,
  words: string,
  caution: Part[],
  isLoose = false,
): Promise<Candidate> {
  const asked = askedFor(earlier);
  const { skill, body } = await step.deps.gate.open(step, asked.skill ?? '');
  const { schema } = body.input;
  const before = asked.args ?? {};
  const { attachments = [] } = step.origin;
  // A file that comes with the follow-up takes the place of the earlier one.
  const [files, replaced] = [filesAsArguments(schema, attachments), attachments.length > 0 && fileFieldOf(schema)[0]];
  const old = { ...Object.fromEntries(Object.entries(before).filter(([name]) => name !== replaced)), ...files };
  const change =
    is(tokensOf(words)[0], 'reference') && tokensOf(words).length < 3 && step.origin.attachments?.length ? '' : words;
  // If the earlier follow-up was still unclear, its open doubts carry over.
  const inherited = earlier.args ? undefined : earlier.basis?.pick?.doubts;
  const revision: Partial<Revision> | undefined = change
    ? await changed(step, skill, { schema, old, change })
    : { args: old };
  const args = revision?.args;

  const fields = [...propertiesOf(schema).keys()];
  if (!args && fields.length === 0)
    throw new Stop('refused', ...caution, `${skill.name} takes no arguments, so there is nothing to change.`);
  const frozen = mainCallOf(earlier)?.frozen;
  const pick = {
    skill: skill.name,
    exact: true,
    when: revision?.when ?? earlier.later?.when,
    channel: earlier.later?.channel,
    // What began as a guess stays one, however often it is repeated.
    confirm:
      isLoose || revision?.by === 'guess' || earlier.guessed || earlier.basis?.pick?.confirm || isSecondHand(earlier),
    mayLeak: frozen?.mayLeak,
    note: change ? undefined : frozen?.notes?.join('\n'),
    args: args ?? old,
    doubts: args ? (change ? undefined : inherited) : fields,
  };
  const notes = args ? changesBetween(before, args) : [`I cannot tell what to change for “${change}”.`];
  const previous = { data: earlier.outcome?.data ?? null, change };
  adopt(step, earlier, { text: askedIn(earlier), preface: [...caution, ...notes], pick, previous });
  if (!change && earlier.notes) step.set({ notes: earlier.notes });
  return pick;
}

interface Change {
  schema: JsonObject;
  old: JsonObject;
  change: string;
}

/** By the values that the words give, or else by what they look like among the old ones. */
export async function revisionOf(
  deps: ConversationDeps,
  arrival: Arrival,
  { name }: Skill,
  { schema, old, change }: Change,
): Promise<Revision | undefined> {
  const understanding = await deps.config.router.understanding();
  const read = await understanding.valuesIn(change, name, Object.keys(old), contextOf(deps, arrival));
  const isPlain = read?.isSure && read.isWhole && Object.keys(read.doubts).length === 0;
  if (isPlain && !read.obstacle) return { args: { ...old, ...read.args }, by: 'match' };
  if (isPlain && read.when) return { args: { ...old, ...read.args }, by: 'match', when: read.when };
  // A negation, a condition or a time must not become part of a value.
  const revision = revise(old, schema, change);
  return read?.obstacle && revision?.by !== 'match' ? undefined : revision;
}

/** Undefined if the change is unclear. An effect with no card needs a certain change, and at least one. */
async function changed(
  step: ConversationStep,
  skill: Skill,
  { schema, old, change }: Change,
): Promise<Partial<Revision> | undefined> {
  const differs = (args: JsonObject) => changesBetween(old, args).length > 0;
  const careful = actsUnasked(skill);
  const reading = await revisionOf(step.deps, step.request, skill, { schema, old, change });
  if (reading && reading.by !== 'guess')
    return careful && !differs(reading.args) && !reading.when ? undefined : reading;

  const { model } = step.deps.config;
  const found =
    model && (await fillArguments(model, await skill.fillable(), change, step.urgency('reply'), { current: old }));
  if (differs({ ...old, ...found })) return { args: { ...old, ...found }, by: 'guess' };
  if (careful) return undefined;
  // A skill that uses the model can read the change for itself.
  return skill.manifest.requires?.model ? { args: old } : reading;
}
