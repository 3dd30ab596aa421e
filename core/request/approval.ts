import { line, type Part } from '../content.ts';
import { digest, type JsonObject } from '../json.ts';
import { hasRole } from '../policy/permission.ts';
import type { Approval } from '../policy/rules.ts';
import { EDIT } from './answer.ts';
import { audienceFor, platformsFor } from './audience.ts';
import { refusal } from './endings.ts';
import { type Answer, ask } from './question.ts';
import type { Frozen } from './record.ts';
import { type Step, Stop } from './step.ts';

/** Nobody reads more than this before they click. */
const MAX_PREVIEW_LENGTH = 12_000;
const OPTIONS = ['approve', 'deny'];

/** Refuses what could never be approved, so that no card is posted for it. */
export function checkApprovable(step: Step, { skill, preview, approval }: Frozen): void {
  const { runtime, message } = step;
  if (!approval) return;
  const { by, count, self } = approval;
  if (!runtime.registry.roles.canSatisfy(approval, message.user, platformsFor(step))) {
    const who = `${count} from ${by.join(' or ') || 'an empty list'}${self ? '' : ', not counting you'}`;
    const reason = `That needs approval by ${who}, and there are not enough such people here. Your id is ${message.user}.`;
    throw refusal(step, skill, reason);
  }
  if (preview.length > MAX_PREVIEW_LENGTH) {
    throw refusal(step, skill, `That is too long to review. The limit is ${MAX_PREVIEW_LENGTH} characters.`);
  }
}

/** Returns only once this very action, of this very revision of the skill, is approved by people who still may. */
export async function obtainApproval(step: Step, frozen: Frozen, approval: Approval): Promise<void> {
  const { runtime, message } = step;
  const { by, count, expiresMs } = approval;
  const asked = step.lease.request.questions.filter((each) => each.step === step.path);
  const { unseen, ...audience } = await audienceFor(step, frozen.skill, approval);
  if (unseen && asked.length === 0) {
    const advice = 'Ask in a channel of theirs, or have an admin set approvals.channels in the registry';
    throw refusal(step, frozen.skill, `The approvers would not see the card here, and I cannot list them. ${advice}.`);
  }
  // "Run again" is one approver's word. Where one is not enough, it takes a new approval.
  const reruns = count > 1 ? asked.filter((each) => each.kind === 'unknown').length : 0;
  const form = { skill: frozen.skill, args: frozen.given };
  for (let round = 1; ; round++) {
    const topic = `${digest(frozen)}.${reruns}.${round}`;
    const again = round > 1 || asked.some((each) => each.topic !== topic);
    const body = [
      ...(frozen.edit?.notes ?? (again ? ['I am asking again: the earlier approval no longer holds.'] : [])),
      line`${{ person: message.user }} asks to run ${{ strong: frozen.skill }}${frozen.preview ? ':' : '.'}`,
      ...shown(frozen),
      whyOf(frozen, message.user),
    ];
    const card = { ...audience, topic, kind: 'approval', body, options: OPTIONS, count, expiresMs, form } as const;
    const { votes } = accepted(await ask(step, card), frozen);
    const stillEntitled = await Promise.all(votes.map((vote) => hasRole(runtime, vote.user, by)));
    if (!stillEntitled.every(Boolean)) continue;

    if (
      await actedAlone(
        step,
        frozen,
        approval,
        votes.map((vote) => vote.user),
      )
    ) {
      const body = [
        line`${{ person: message.user }}, your request was edited. Is this still what you want?`,
        ...shown(frozen),
      ];
      const own = { by: [message.user], private: audience.private, expiresMs, form };
      accepted(await ask(step, { ...own, topic: `${topic}.edited`, kind: 'approval', body, options: OPTIONS }), frozen);
    }
    return;
  }
}

function accepted(answer: Answer, { skill }: Frozen): Answer {
  const { user, value, reason } = answer.last;
  if (value === 'approve') return answer;
  const words = line`${{ person: user }} denied it, so ${skill} did not run.`;
  throw new Stop('denied', words, ...(reason ? [`Reason: ${reason}`] : []));
}

/** Editing a card and then approving it must not let someone do alone what they could not have asked for alone. */
async function actedAlone(
  { runtime, message }: Step,
  { edit, allow }: Frozen,
  { self }: Approval,
  approvers: string[],
) {
  const { roles } = runtime.registry;
  const author = edit?.author;
  if (!author || roles.areOnePerson(author, message.user)) return false;
  if (!approvers.every((approver) => roles.areOnePerson(approver, author))) return false;
  return !self || !(await hasRole(runtime, author, allow));
}

export interface CardEdit {
  question: string;
  user: string;
  args: JsonObject;
}

export function latestEdit({ lease, path }: Step): CardEdit | undefined {
  const edits = lease.request.questions.flatMap(({ id, step, kind, votes }) => {
    const { user = '', value, args } = votes.at(-1) ?? {};
    return step === path && kind === 'approval' && value === EDIT && args ? { question: id, user, args } : [];
  });
  return edits.at(-1);
}

export const shown = ({ preview }: Frozen): Part[] => (preview ? [{ code: preview }] : []);

function whyOf({ effect, approval }: Frozen, requester: string): string {
  if (effect === 'write' && approval?.by.join() === requester)
    return 'It needs your word, because you did not ask for exactly this just now.';
  const cause = effect === 'risky' ? 'it has effects that may be hard to undo' : 'a rule for this skill demands it';
  return `It needs approval because ${cause}.`;
}
