import type { Part } from '../../base/content.ts';
import { isObject } from '../../base/json.ts';
import { propertiesOf } from '../../base/shape.ts';
import { spaced } from '../../base/words.ts';
import { askedFor, askedIn, hasStarted, isWork, PLAN, type Request, spelledOut } from '../../request/record.ts';
import { cancel, type StoredRequest } from '../../request/requests.ts';
import { Stop } from '../../request/step.ts';
import { wasSeenInThread } from '../../request/visibility.ts';
import { isCommand } from '../../routing/explicit.ts';
import { dropPicks } from '../../routing/picks.ts';
import type { ConversationDeps, ConversationStep } from '../deps.ts';
import { type Intent, withoutOkay } from './intent.ts';
import { adopt, repeat, revisionOf } from './repeat.ts';
import { type Arrival, pendingHere, subjectOf } from './thread.ts';

const MAX_LABEL_LENGTH = 100;

/** Bases this request on an earlier one of the thread. No approval carries over: the new one passes the gate afresh. */
export async function followUp(step: ConversationStep, { kind, change, tentative }: Intent): Promise<void> {
  const { deps, origin } = step;
  // Anyone can repeat what the thread saw. Only its sender can correct a request.
  const isVisible = (other: Request) => kind === 'repeat' && wasSeenInThread(other);
  const wanted = (other: Request) =>
    (other.origin.user === origin.user || isVisible(other)) && (kind === 'other' || other.skill !== undefined);
  const latest = await subjectOf(deps, step.request, wanted);
  if (kind === 'other') return turnDown(step, latest);
  const earlier = (kind === 'amend' && latest && (await stillOpen(step, latest, change))) || latest;
  if (tentative && !(earlier && (await plainlyFits(deps, step.request, earlier.request, change)))) return;

  const isRequest = change !== '' && deps.config.router.isCall(change);
  if (!earlier && !isRequest)
    throw new Stop('no_skill', 'There is no earlier request of yours in this thread. Say what you want in full.');
  const preface = earlier && kind === 'amend' ? await replace(step, earlier) : [];
  const isPlan = earlier?.request.skill === PLAN;
  if (isPlan && change && !isRequest)
    throw new Stop(
      'no_skill',
      ...preface,
      `That had several steps${earlier.request.outcome || kind !== 'amend' ? '' : ', and I have withdrawn it'}. Say the whole request again, with the change.`,
    );
  if (earlier?.request.skill && !isRequest && !isPlan) await repeat(step, earlier.request, change, preface, tentative);
  else
    adopt(step, earlier?.request ?? step.request, {
      text: change || askedIn(earlier?.request ?? step.request),
      preface,
    });
}

/** A question asked in between does not take over a correction that fits the sender's open request better. */
async function stillOpen({ deps, request }: ConversationStep, latest: StoredRequest, change: string) {
  if (!latest.request.outcome || !change) return undefined;
  const open = await pendingHere(deps, request, isWork);
  const fits = (other: StoredRequest) => plainlyFits(deps, request, other.request, change);
  return open && (await fits(open)) && !(await fits(latest)) ? open : undefined;
}

/** "Now staging" is a follow-up only if its words are values for the earlier skill, and nothing else. */
export async function plainlyFits(deps: ConversationDeps, arrival: Arrival, earlier: Request, change: string) {
  const skill = deps.config.catalog.skills.get(askedFor(earlier).skill ?? '');
  const schema = (await skill?.input())?.schema;
  const revision =
    skill && schema && (await revisionOf(deps, arrival, skill, { schema, old: askedFor(earlier).args ?? {}, change }));
  return revision?.by === 'match';
}

/** "Send it": calls the `next` skill of the sender's last result, with the fields of that result which it takes. */
export async function takeNext(step: ConversationStep): Promise<boolean> {
  const { deps, origin } = step;
  const text = spelledOut(step.request.input);
  if (isCommand(text)) return false;
  const said = spaced(withoutOkay(text.slice(0, MAX_LABEL_LENGTH)));
  const isLabel = (label: string) => said.trim() !== '' && spaced(label).startsWith(said);
  const leading = [...deps.config.catalog.skills.values()].filter(
    ({ manifest: { next } }) => next && isLabel(next.label),
  );
  if (leading.length === 0 || step.request.input.kind === 'call') return false;
  const isOwn = (other: Request) => other.origin.user === origin.user && other.skill !== undefined;
  const earlier = (await subjectOf(deps, step.request, isOwn))?.request;
  const next = leading.find(({ name }) => name === earlier?.skill)?.manifest.next;
  const data = earlier?.outcome?.status === 'done' ? earlier.outcome.data : undefined;
  if (!earlier || !next || !isObject(data)) return false;
  const fields = propertiesOf((await deps.gate.open(step, next.skill)).body.input.schema);
  const args = Object.fromEntries(Object.entries(data).filter(([name]) => fields.has(name)));
  adopt(step, earlier, { text, preface: [], pick: { skill: next.skill, exact: true, args } });
  return true;
}

/** "Not what I meant": the same words, for a skill that the person picks. */
async function turnDown(step: ConversationStep, earlier: StoredRequest | undefined): Promise<void> {
  if (!earlier || isCommand(askedIn(earlier.request))) {
    throw new Stop('no_skill', 'I did not pick a skill for your last message here. Say what you want.');
  }
  const { request } = earlier;
  const preface = await replace(step, earlier);
  await dropPicks(step.deps.requests.store, [step.deps.secrets.mask(askedIn(request))]);
  const offered = request.questions.filter(({ kind }) => kind === 'choice').flatMap(({ options }) => options);
  const rejected = [...(request.basis?.rejected ?? []), ...(request.skill ? [request.skill] : offered)];
  adopt(step, request, { text: askedIn(request), preface, rejected, corrects: request.skill });
}

/** Withdraws the earlier request. Resolves to what the person must know of it. */
export async function replace({ deps, origin }: ConversationStep, earlier: StoredRequest): Promise<Part[]> {
  const [{ request }] = await deps.requests.update(earlier, (draft) => {
    draft.correctedBy ??= origin.id;
    if (!draft.outcome) draft.cancelledBy ??= origin.user;
  });
  if (request.correctedBy !== origin.id) throw new Stop('refused', 'You have already corrected that request.');
  await cancel(deps.requests, request.origin.id, origin.user);
  return hasStarted(request) ? [`${request.skill} had already started, and this does not undo it.`] : [];
}
