import type { Part } from '../../content.ts';
import { isObject } from '../../json.ts';
import { actsUnasked } from '../../policy/permission.ts';
import { dropPicks } from '../../routing/picks.ts';
import { revise } from '../../routing/revise.ts';
import { spaced } from '../../routing/words.ts';
import { propertiesOf } from '../../skill/shape.ts';
import { admitTo, load } from '../authorize.ts';
import { cancel } from '../inbox.ts';
import { argsOf, hasStarted, type Request } from '../record.ts';
import { type Step, Stop } from '../step.ts';
import { type Snapshot, update } from '../storage.ts';
import { PLAN } from '../work/plan.ts';
import type { Intent } from './intent.ts';
import { adopt, repeat, textOf } from './repeat.ts';
import { subjectOf } from './thread.ts';

/** Bases this request on an earlier one of the thread. No approval carries over: the new one passes the gate afresh. */
export async function followUp(step: Step, { kind, change, tentative }: Intent): Promise<void> {
  const { runtime, message, lease } = step;
  // Anyone can repeat what the thread saw. Only its sender can correct a request.
  const isVisible = (other: Request) => kind === 'repeat' && !other.private && !other.message.unseen;
  const wanted = (other: Request) =>
    (other.message.user === message.user || isVisible(other)) && (kind === 'other' || other.skill !== undefined);
  const earlier = await subjectOf(runtime, lease.request, wanted);
  if (kind === 'other') return turnDown(step, earlier);
  if (tentative && !(earlier && (await plainlyFits(step, earlier.request, change)))) return;

  const isRequest = change !== '' && runtime.router.isCall(change);
  if (!earlier && !isRequest)
    throw new Stop('no_skill', 'There is no earlier request of yours in this thread. Say what you want in full.');
  const preface = earlier && kind === 'amend' ? await replace(step, earlier) : [];
  const isPlan = earlier?.request.skill === PLAN;
  if (isPlan && change && !isRequest)
    throw new Stop('no_skill', ...preface, 'That had several steps. Say the whole request again, with the change.');
  if (earlier?.request.skill && !isRequest && !isPlan) await repeat(step, earlier.request, change, preface);
  else
    adopt(step, earlier?.request ?? lease.request, {
      text: change || textOf(earlier?.request ?? lease.request),
      preface,
    });
}

/** "Now staging" is a follow-up only if a card or nothing stands between it and an effect, and the value has its place. */
async function plainlyFits({ runtime }: Step, earlier: Request, change: string): Promise<boolean> {
  const skill = runtime.catalog.skills.get(earlier.skill ?? '');
  const loaded = skill && !actsUnasked(skill) ? await skill.load().catch(() => undefined) : undefined;
  return loaded !== undefined && revise(argsOf(earlier) ?? {}, loaded.body.input.schema, change)?.by === 'match';
}

/** "Send it": the skill that the sender's last result leads on to, with those of its fields that this one takes. */
export async function takeNext(step: Step): Promise<boolean> {
  const { runtime, message, lease } = step;
  const said = spaced(message.text).replace(/^ (?:(?:ok|okay|yes|good|great|looks good|now|please) )+/, ' ');
  const isLabel = (label: string) => said.trim() !== '' && spaced(label).startsWith(said);
  const leading = [...runtime.catalog.skills.values()].filter(({ manifest: { next } }) => next && isLabel(next.label));
  if (leading.length === 0) return false;
  const isOwn = (other: Request) => other.message.user === message.user && other.skill !== undefined;
  const earlier = (await subjectOf(runtime, lease.request, isOwn))?.request;
  const next = leading.find(({ name }) => name === earlier?.skill)?.manifest.next;
  const data = earlier?.outcome?.status === 'done' ? earlier.outcome.data : undefined;
  if (!earlier || !next || !isObject(data)) return false;
  const fields = propertiesOf((await load(step, (await admitTo(step, next.skill)).load())).body.input.schema);
  const args = Object.fromEntries(Object.entries(data).filter(([name]) => fields.has(name)));
  adopt(step, earlier, { text: message.text, preface: [], pick: { skill: next.skill, exact: true, args } });
  return true;
}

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
  adopt(step, request, { text: textOf(request), preface, rejected, corrects: request.skill });
}

/** Withdraws the earlier request. Resolves to what the person must know of it. */
export async function replace({ runtime, message }: Step, earlier: Snapshot): Promise<Part[]> {
  const [{ request }] = await update(runtime, earlier, (draft) => {
    draft.correctedBy ??= message.id;
    if (!draft.outcome) draft.cancelledBy ??= message.user;
  });
  if (request.correctedBy !== message.id) throw new Stop('refused', 'You have already corrected that request.');
  await cancel(runtime, request.message.id, message.user);
  return hasStarted(request) ? [`${request.skill} had already started, and this does not undo it.`] : [];
}
