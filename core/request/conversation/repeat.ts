import type { Part } from '../../content.ts';
import type { JsonObject } from '../../json.ts';
import { actsUnasked } from '../../policy/permission.ts';
import { fillArguments } from '../../routing/fill.ts';
import { revise } from '../../routing/revise.ts';
import type { Candidate } from '../../routing/routing.ts';
import { propertiesOf, takesFiles } from '../../skill/shape.ts';
import type { Skill } from '../../skill/skill.ts';
import { admitTo, load } from '../authorize.ts';
import { changesBetween } from '../changes.ts';
import { argsOf, attachmentsOf, type Basis, type Request } from '../record.ts';
import { type Step, Stop } from '../step.ts';

export const textOf = ({ basis, message }: Request) => basis?.text ?? message.text;

export function adopt({ lease, message }: Step, earlier: Request, taken: Omit<Basis, 'attachments'>): void {
  const basis: Basis = { ...taken, attachments: [...(message.attachments ?? []), ...attachmentsOf(earlier)] };
  lease.note((draft) => Object.assign(draft, { basis, private: draft.private || earlier.private }));
}

/** The earlier skill, with the change made to its arguments. If it is unclear which is meant, the person is asked. */
export async function repeat(step: Step, earlier: Request, words: string, caution: Part[]): Promise<Candidate> {
  const skill = await admitTo(step, earlier.skill ?? '');
  const { schema } = (await load(step, skill.load())).body.input;
  const before = argsOf(earlier) ?? {};
  const old = { ...before, ...newFiles(step, schema) };
  const change = /^th(?:is|ese)(?: ones?| files?)?$/i.test(words) && step.message.attachments?.length ? '' : words;
  // An earlier request that never learnt what to change passes its doubts on.
  const inherited = earlier.args ? undefined : earlier.basis?.pick?.doubts;
  const args = change ? await changed(step, skill, { schema, old, change }) : old;

  const fields = [...propertiesOf(schema).keys()];
  if (!args && fields.length === 0)
    throw new Stop('refused', ...caution, `${skill.name} takes no arguments, so there is nothing to change.`);
  const pick = {
    skill: skill.name,
    exact: true,
    args: args ?? old,
    doubts: args ? (change ? undefined : inherited) : fields,
  };
  const notes = args ? changesBetween(before, args) : [`I cannot tell what to change for “${change}”.`];
  const previous = { data: earlier.outcome?.data ?? null, change };
  adopt(step, earlier, { text: textOf(earlier), preface: [...caution, ...notes], pick, previous });
  return pick;
}

/** A file that comes with the follow-up takes the place of the earlier one. */
function newFiles({ message: { attachments = [] } }: Step, schema: JsonObject): JsonObject {
  const [name, field] = [...propertiesOf(schema)].find(([, each]) => takesFiles(each)) ?? [];
  const names = attachments.map((attachment) => attachment.name);
  return name && names[0] ? { [name]: field?.type === 'array' ? names : names[0] } : {};
}

interface Change {
  schema: JsonObject;
  old: JsonObject;
  change: string;
}

/** Undefined if that is unclear. Where an effect would follow unasked, neither a guess nor "no difference" will do. */
async function changed(step: Step, skill: Skill, { schema, old, change }: Change): Promise<JsonObject | undefined> {
  const differs = (args: JsonObject) => changesBetween(old, args).length > 0;
  const careful = actsUnasked(skill);
  const reading = revise(old, schema, change);
  if (reading && reading.by !== 'guess') return careful && !differs(reading.args) ? undefined : reading.args;

  const { model } = step.runtime;
  const found =
    model && (await fillArguments(model, await skill.fillable(), change, step.urgency('reply'), { current: old }));
  if (differs({ ...old, ...found })) return { ...old, ...found };
  if (careful) return undefined;
  // A skill that uses the model can read the change for itself.
  return skill.manifest.requires?.model ? old : reading?.args;
}
