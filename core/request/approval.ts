import { line, type Part } from '../content.ts';
import { digest } from '../json.ts';
import { hasRole } from '../policy/permission.ts';
import type { Approval } from '../policy/rules.ts';
import { refusal } from './endings.ts';
import { type Asking, ask } from './question.ts';
import type { Frozen } from './record.ts';
import { type Step, Stop } from './step.ts';

/** Nobody reads more than this before they click. */
const MAX_PREVIEW_LENGTH = 12_000;

/** Returns only once this very action, of this very revision of the skill, is approved by people who still may. */
export async function obtainApproval(step: Step, frozen: Frozen, approval: Approval): Promise<void> {
  const { runtime, message } = step;
  const { by, count, self, expiresMs } = approval;
  if (!runtime.registry.roles.canSatisfy(approval, message.user)) {
    const who = `${count} from ${by.join(' or ') || 'an empty list'}${self ? '' : ', not counting you'}`;
    const reason = `That needs approval by ${who}, and there are not enough such people here. Your id is ${message.user}.`;
    throw refusal(step, frozen.skill, reason);
  }
  if (frozen.preview.length > MAX_PREVIEW_LENGTH) {
    throw refusal(step, frozen.skill, `That is too long to review. The limit is ${MAX_PREVIEW_LENGTH} characters.`);
  }

  const audience = await audienceFor(step, approval);
  const unseen = (audience.private || message.direct) && audience.copies?.length === 0;
  if (unseen && !(await decidesAlone(step, approval))) {
    const reason =
      'The approvers would not see the card here, and none is named one by one. Ask in a channel of theirs.';
    throw refusal(step, frozen.skill, reason);
  }
  const asked = step.lease.request.questions.filter((each) => each.step === step.path);
  // "Run again" is one approver's word. Where one is not enough, it takes a new approval.
  const reruns = count > 1 ? asked.filter((each) => each.kind === 'unknown').length : 0;
  for (let round = 1; ; round++) {
    const topic = `${digest(frozen)}.${reruns}.${round}`;
    const body = [
      ...(round > 1 || asked.some((each) => each.topic !== topic)
        ? ['I am asking again: the earlier approval no longer holds.']
        : []),
      line`${{ person: message.user }} asks to run ${{ strong: frozen.skill }}${frozen.preview ? ':' : '.'}`,
      ...shown(frozen),
    ];
    const options = ['approve', 'deny'];
    const { last, votes } = await ask(step, { ...audience, topic, kind: 'approval', body, options, count, expiresMs });
    if (last.value === 'deny')
      throw new Stop('denied', line`${{ person: last.user }} denied it, so ${frozen.skill} did not run.`);
    const stillEntitled = await Promise.all(votes.map((vote) => hasRole(runtime, vote.user, by)));
    if (stillEntitled.every(Boolean)) return;
  }
}

export const shown = ({ preview }: Frozen): Part[] => (preview ? [{ code: preview }] : []);

/** Where the approvers cannot see the card, and the requester cannot decide alone, those named each get a copy. */
export async function audienceFor(
  step: Step,
  approval: Approval,
): Promise<Pick<Asking, 'by' | 'except' | 'copies' | 'private'>> {
  const { runtime, message, lease } = step;
  const { by, self } = approval;
  const hidden = lease.request.private;
  const named = runtime.registry.roles.individuals(by, message.surface).filter((person) => person !== message.user);
  const copies = (hidden || message.direct) && !(await decidesAlone(step, approval)) ? named : [];
  return { by, except: self ? undefined : message.user, private: hidden, copies };
}

async function decidesAlone({ runtime, message }: Step, { by, count, self }: Approval): Promise<boolean> {
  return self && count === 1 && hasRole(runtime, message.user, by);
}
