import type { Part } from '../../content.ts';
import { isObject, type JsonObject } from '../../json.ts';
import { actsUnasked } from '../../policy/permission.ts';
import { fillArguments } from '../../routing/fill.ts';
import { dropPicks } from '../../routing/picks.ts';
import { revise } from '../../routing/revise.ts';
import type { Candidate } from '../../routing/routing.ts';
import { spaced } from '../../routing/words.ts';
import { propertiesOf } from '../../skill/shape.ts';
import { admitTo, load } from '../authorize.ts';
import { changesBetween } from '../changes.ts';
import { cancel } from '../inbox.ts';
import { argsOf, attachmentsOf, type Basis, hasStarted, type Request } from '../record.ts';
import { type Step, Stop } from '../step.ts';
import { type Snapshot, update } from '../storage.ts';
import type { Intent } from './intent.ts';
import { subjectOf } from './thread.ts';

/** Bases this request on an earlier one of the thread. No approval carries over: the new one passes the gate afresh. */
export async function followUp(step: Step, { kind, change }: Intent): Promise<void> {
  const { runtime, message, lease } = step;
  // Anyone can repeat what the thread saw. Only its sender can correct a request.
  const isVisible = (other: Request) => kind === 'repeat' && !other.private && !other.message.unseen;
  const wanted = (other: Request) =>
    (other.message.user === message.user || isVisible(other)) && (kind !== 'repeat' || other.skill !== undefined);
  const earlier = await subjectOf(runtime, lease.request, wanted);
  if (kind === 'other') return turnDown(step, earlier);
  if (!earlier)
    throw new Stop('no_skill', 'There is no earlier request of yours in this thread. Say what you want in full.');

  const preface = kind === 'amend' ? await replace(step, earlier) : [];
  if (earlier.request.skill && !runtime.router.isCall(change || '.'))
    await repeat(step, earlier.request, change, preface);
  else adopt(step, earlier.request, { text: change || textOf(earlier.request), preface });
}

/** "Send it": the skill that the sender's last result leads on to, with those of its fields that this one takes. */
export async function takeNext(step: Step): Promise<boolean> {
  const { runtime, message, lease } = step;
  const said = spaced(message.text).replace(/^ (?:(?:ok|okay|yes|good|great|looks good|now|please) )+/, ' ');
  const isLabel = (label: string) => said.trim() !== '' && spaced(label).startsWith(said);
  const leading = [...runtime.catalog.skills.values()].filter(({ manifest: { next } }) => next && isLabel(next.label));
  if (leading.length === 0) return false;
  const earlier = (await subjectOf(runtime, lease.request, (other) => other.message.user === message.user))?.request;
  const next = leading.find(({ name }) => name === earlier?.skill)?.manifest.next;
  const data = earlier?.outcome?.data;
  if (!earlier || !next || !isObject(data)) return false;
  const fields = propertiesOf((await load(step, (await admitTo(step, next.skill)).load())).body.input.schema);
  const args = Object.fromEntries(Object.entries(data).filter(([name]) => fields.has(name)));
  adopt(step, earlier, { text: message.text, preface: [], pick: { skill: next.skill, exact: true, args } });
  return true;
}

const textOf = ({ basis, message }: Request) => basis?.text ?? message.text;

/** "Not what I meant": the same words, for a skill that the person picks. */
async function turnDown(step: Step, earlier: Snapshot | undefined): Promise<void> {
  if (!earlier || /^[/!]/.test(textOf(earlier.request))) {
    throw new Stop('no_skill', 'I did not pick a skill for your last message here. Say what you want.');
  }
  const { request } = earlier;
  const preface = await replace(step, earlier);
  await dropPicks(step.runtime.store, [step.runtime.secrets.mask(textOf(request))]);
  const offered = request.questions.filter(({ kind }) => kind === 'choice').flatMap(({ options }) => options);
  const rejected = [...(request.basis?.rejected ?? []), ...(request.skill ? [request.skill] : offered)];
  adopt(step, request, { text: textOf(request), preface, rejected });
}

/** Withdraws the earlier request. Resolves to what the person must know of it. */
export async function replace({ runtime, message }: Step, earlier: Snapshot): Promise<Part[]> {
  await cancel(runtime, earlier.request.message.id, message.user);
  const [{ request }] = await update(runtime, earlier, (draft) => {
    draft.correctedBy ??= message.id;
  });
  if (request.correctedBy !== message.id) throw new Stop('refused', 'You have already corrected that request.');
  return hasStarted(request) ? [`${request.skill} had already started, and this does not undo it.`] : [];
}

/** The earlier skill, with the change made to its arguments. If it is unclear which is meant, the person is asked. */
export async function repeat(step: Step, earlier: Request, change: string, caution: Part[]): Promise<Candidate> {
  const { runtime, lease } = step;
  const skill = await admitTo(step, earlier.skill ?? '');
  const { schema } = (await load(step, skill.load())).body.input;
  const old = argsOf(earlier) ?? {};
  const differs = (args: JsonObject | undefined) => (args && changesBetween(old, args).length > 0 ? args : undefined);
  async function askModel(): Promise<JsonObject | undefined> {
    const urgency = { priority: 'reply', signal: lease.cancelled } as const;
    const found = runtime.model && (await fillArguments(runtime.model, await skill.fillable(), change, urgency, old));
    return differs({ ...old, ...found });
  }

  const reading = change ? revise(old, schema, change) : { args: old, certain: true };
  const guess = actsUnasked(skill) ? undefined : differs(reading?.args);
  const args = reading?.certain
    ? reading.args
    : ((await askModel()) ?? (skill.manifest.requires?.model && !actsUnasked(skill) ? old : guess));
  const doubts = args ? undefined : [...propertiesOf(schema).keys()];
  const pick = { skill: skill.name, exact: true, args: args ?? old, doubts };
  const notes = args ? changesBetween(old, args) : [`I cannot tell what to change for “${change}”.`];
  adopt(step, earlier, {
    text: textOf(earlier),
    preface: [...caution, ...notes],
    pick,
    previous: { data: earlier.outcome?.data ?? null, change },
  });
  return pick;
}

function adopt({ lease, message }: Step, earlier: Request, taken: Omit<Basis, 'attachments'>): void {
  const basis: Basis = { ...taken, attachments: [...(message.attachments ?? []), ...attachmentsOf(earlier)] };
  lease.note((draft) => Object.assign(draft, { basis, private: draft.private || earlier.private }));
}
