import { line, note, type Part, type Span } from '../base/content.ts';
import { isProgram } from '../base/ids.ts';
import { digest, type JsonObject } from '../base/json.ts';
import { type Approval, hasEffects } from '../policy/rules.ts';
import { captionFor, type Frozen, headingFor, outcomeIn } from '../request/record.ts';
import { type Answer, type Asking, type Step, Stop } from '../request/step.ts';
import { shortFields } from '../skill/heading.ts';
import { CONFIRMATION, EDIT } from './answer.ts';
import { audienceFor } from './audience.ts';
import type { GateStep } from './deps.ts';
import { partOnly, refusal } from './stops.ts';

/** Nobody reads more than this before they click. */
const MAX_PREVIEW_LENGTH = 12_000;
const OPTIONS = ['approve', 'deny'];

/** Refuses what could never be approved, so that no card is posted for it. */
export function checkApprovable(step: GateStep, { skill, preview, approval }: Frozen): void {
  const { deps, origin } = step;
  if (!approval) return;
  const { by, count, self } = approval;
  if (!deps.config.registry.roles.canSatisfy(approval, origin.user, deps.directory.platformsFor(origin))) {
    const who = `${count} from ${by.join(' or ') || 'an empty list'}${self ? '' : ', not counting you'}`;
    const reason = `That needs approval by ${who}, and there are not enough such people here. Your id is ${origin.user}.`;
    throw refusal(step, skill, reason);
  }
  if (preview.length > MAX_PREVIEW_LENGTH) {
    throw refusal(step, skill, `That is too long to review. The limit is ${MAX_PREVIEW_LENGTH} characters.`);
  }
}

/** Returns only once this very action, of this very revision of the skill, is approved by people who still may. */
export async function obtainApproval(step: GateStep, frozen: Frozen, approval: Approval): Promise<void> {
  const { deps, origin, record } = step;
  async function stillEntitled(users: string[]) {
    // The card may be that of a whole plan, and so of another step.
    const escalated = step.request.questions.filter(({ escalated }) => escalated);
    const rolesOf = (user: string) =>
      escalated.some(({ votes }) => votes.some((vote) => vote.user === user))
        ? [...approval.by, ...(approval.escalate?.to ?? [])]
        : approval.by;
    return (await Promise.all(users.map((user) => deps.directory.hasRole(user, rolesOf(user))))).every(Boolean);
  }
  const asked = step.questions;
  // "Run again" counts as one approval. If more are needed, a new card is posted.
  const reruns = approval.count > 1 ? asked.filter((each) => each.kind === 'unknown').length : 0;
  if (reruns === 0 && record.approved?.digest === digest(frozen) && (await stillEntitled(record.approved.by))) return;

  const form = { skill: frozen.skill, args: isProgram(origin.user) ? {} : frozen.given };
  for (let round = 1; ; round++) {
    const topic = `${digest(frozen)}.${reruns}.${round}`;
    const again = round > 1 || record.approved || asked.some((each) => each.topic !== topic);
    const body = [
      ...(frozen.edit?.notes ?? (again ? ['I am asking again: the earlier approval no longer holds.'] : [])),
      ...shown(frozen, [...requesterOf(step), ' asks to run']),
    ];
    const approvers = await askApprovers(step, [frozen], approval, { topic, body, form });
    if (!(await stillEntitled(approvers))) continue;
    if (await actedAlone(step, frozen, approval, approvers)) {
      const check = [
        line`${{ person: origin.user }}, your request was edited. Is this still what you want?`,
        ...shown(frozen),
      ];
      const own = { title: captionFor(frozen), expiresMs: approval.expiresMs, form };
      const confirmation = { ...own, topic: `${topic}${CONFIRMATION}`, body: check, options: OPTIONS };
      accepted(await step.ask({ ...confirmation, kind: 'approval' }));
    }
    return markApproved(step, frozen, approvers);
  }
}

function requesterOf({ origin: { user }, deps }: GateStep): Span[] {
  const person = deps.config.registry.roles.principalOf(user);
  return [{ person: user }, ...(person ? [', for ', { person }, ','] : [])];
}

function markApproved(step: Step, frozen: Frozen, by: string[]): void {
  step.setOwn({ approved: { digest: digest(frozen), by } });
}

export async function approveTogether(step: GateStep, actions: [Step, Frozen][]): Promise<void> {
  const all = actions.map(([, frozen]) => frozen);
  const approval = all[0]?.approval;
  // What is too long for one card gets a card for each step, when its turn comes.
  if (
    !approval ||
    step.deps.hooks.standIn ||
    all.reduce((length, { preview }) => length + preview.length, 0) > MAX_PREVIEW_LENGTH
  )
    return;
  const body = [
    line`${requesterOf(step)} asks to run ${all.length > 1 ? `these ${all.length} steps, in order` : 'this step of a plan'}:`,
    ...all.flatMap((frozen, at) => shown(frozen, undefined, all.length > 1 ? `${at + 1}. ` : '')),
  ];
  const by = await askApprovers(step, all, approval, { topic: digest(all), body, form: { skill: 'plan', args: {} } });
  for (const [own, frozen] of actions) markApproved(own, frozen, by);
}

/** Resolves to those who approved. */
async function askApprovers(
  step: GateStep,
  actions: Frozen[],
  approval: Approval,
  card: Pick<Asking, 'topic' | 'body' | 'form'>,
): Promise<string[]> {
  const skills = [...new Set(actions.map(({ skill }) => skill))];
  const { unseen, ...audience } = await audienceFor(step, skills, approval);
  if (unseen && step.questions.length === 0) {
    const advice = 'Ask in a channel of theirs, or have an admin set approvals.channels in the registry';
    throw refusal(step, skills[0], `The approvers would not see the card here, and I cannot list them. ${advice}.`);
  }
  const { count, expiresMs, escalate } = approval;
  const further =
    escalate?.to.length && (await audienceFor(step, skills, { ...approval, by: escalate.to, self: false }));
  const escalation = escalate && { ...escalate, copies: further ? further.copies : [] };
  const body = [
    ...card.body,
    ...(step.request.notes ?? []),
    ...partialResults(step),
    { note: [whyOf(actions, approval, step.origin.user)] },
  ];
  const terms = { title: actions.map(captionFor).join('; '), options: OPTIONS, count, expiresMs, escalation };
  const answer = await step.ask({ ...audience, ...card, ...terms, body, kind: 'approval' });
  return accepted(answer).votes.map((vote) => vote.user);
}

function accepted(answer: Answer): Answer {
  const { user, value, reason } = answer.last;
  if (value === 'approve') return answer;
  const words = line`${{ person: user }} denied it, so it did not run.`;
  throw new Stop('denied', words, ...(reason ? [`Reason: ${reason}`] : []));
}

/** Editing a card and then approving it must not give someone rights that they lack as a requester. */
async function actedAlone(
  { deps, origin }: GateStep,
  { edit, allow }: Frozen,
  { self }: Approval,
  approvers: string[],
) {
  const { roles } = deps.config.registry;
  const author = edit?.author;
  if (!author || roles.areOnePerson(author, origin.user)) return false;
  if (!approvers.every((approver) => roles.areOnePerson(approver, author))) return false;
  return !self || !(await deps.directory.hasRole(author, allow));
}

export interface CardEdit {
  question: string;
  user: string;
  args: JsonObject;
}

export function latestEdit({ questions }: GateStep): CardEdit | undefined {
  const edits = questions.flatMap(({ id, kind, votes }) => {
    const { user = '', value, args } = votes.at(-1) ?? {};
    return kind === 'approval' && value === EDIT && args ? { question: id, user, args } : [];
  });
  return edits.at(-1);
}

/** The call in words, and then the exact action. The skill's name stands between, since a title could be any other's. */
export function shown(frozen: Frozen, lead: Span[] = ['This runs'], number = ''): Part[] {
  const { skill, preview, notes = [] } = frozen;
  const [{ title }, fields] = [headingFor(frozen), shortFields(headingFor(frozen))];
  return [
    line`${{ strong: number + title }}`,
    ...(fields.length > 0 ? [{ fields }] : []),
    note`${lead} ${{ mono: skill }}${preview ? ':' : '.'}`,
    ...(preview ? [{ code: preview, whole: true }] : []),
    ...notes,
  ];
}

function whyOf(actions: Frozen[], { by }: Approval, requester: string): string {
  if (by.join() === requester && !actions.some(({ effect }) => hasEffects(effect)))
    return 'It needs your confirmation, since it would pass on text that you did not write.';
  if (by.join() === requester) return 'It needs your confirmation, to be sure that this is what you want.';
  if (actions.some(({ effect }) => effect === 'risky'))
    return 'It needs approval because it has effects that may be hard to undo.';
  return 'It needs approval because a rule for this skill demands it.';
}

/** An approver must know if the action may depend on a partial result. */
function partialResults(step: GateStep): string[] {
  return Object.values(step.request.steps).flatMap(({ frozen, result }) => {
    const outcome = outcomeIn(result);
    return frozen && outcome?.status === 'partial' ? partOnly(frozen.skill, outcome) : [];
  });
}
