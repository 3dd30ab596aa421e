import { abridge, line, type Part, people } from '../base/content.ts';
import type { Button, Post } from '../base/surface.ts';
import { keyOf } from '../engine/records.ts';
import { EDIT } from '../gate/answer.ts';
import { askerOf, hasStarted, optionsOf, outcomeIn, type Question, type Request } from '../request/record.ts';
import { DISMISS } from '../request/step.ts';
import { approvalFooter } from './approvers.ts';
import { ACTIONS, choiceButton } from './buttons.ts';
import type { PostDeps } from './post.ts';

export const MAX_PROGRESS_LENGTH = 120;

const LABELS: Partial<Record<Question['kind'], Record<string, Pick<Button, 'label' | 'tone'>>>> = {
  approval: { approve: { label: 'Approve', tone: 'go' }, deny: { label: 'Deny', tone: 'stop' } },
  unknown: {
    happened: { label: 'It happened' },
    leave: { label: 'Leave it' },
    again: { label: 'Run again', tone: 'stop' },
  },
};

export function requestButton({ origin }: Request, value: string, label: string): Button {
  return { target: keyOf(origin.id), value, label };
}

export function correctionButton(request: Request, label: string): Button[] {
  return request.guessed ? [requestButton(request, ACTIONS.other, label)] : [];
}

/** Whether the request ended because its person ignored this question. That is not worth a post. */
export const hasLapsed = (request: Request, question = request.questions.at(-1)) =>
  request.outcome?.status === 'expired' &&
  question?.state === 'expired' &&
  question.kind !== 'approval' &&
  !hasStarted(request);

/** A question as it stands now, where it was asked or as the copy for `to`. Its body never changes. */
export function cardOf(deps: PostDeps, request: Request, question: Question, to?: string): Post {
  const { kind, state, body } = question;
  if (isRunning(request, question)) {
    const { progress } = request.activity ?? {};
    const footer = [...closingOf(request, question), ...(progress ? [abridge(progress, MAX_PROGRESS_LENGTH)] : [])];
    return { body, footer, buttons: [requestButton(request, ACTIONS.stop, 'Stop')] };
  }
  if (state !== 'open') {
    const again = hasLapsed(request, question) ? [requestButton(request, ACTIONS.again, 'Ask again')] : [];
    return { body, footer: closingOf(request, question), buttons: again };
  }
  const buttons = buttonsOf(deps, request, question);
  if (kind === 'approval' || kind === 'unknown')
    return { body, buttons, ...approvalFooter(deps, request, question, to) };
  const { direct, surface } = request.origin;
  const hint = kind === 'form' && !direct && !question.private ? deps.surfaces.find(surface)?.replyHint : undefined;
  return { body, footer: hint ? [hint] : [], buttons };
}

function buttonsOf({ now }: PostDeps, request: Request, question: Question): Button[] {
  const { id: target, kind, form, labels, by } = question;
  const button = (value: string, label: string): Button => ({ target, value, label, ...LABELS[kind]?.[value] });
  const options = optionsOf(question, now()).map((value, index) =>
    button(/^\w{1,31}$/.test(value) ? value : choiceButton(index), labels?.[index] ?? value),
  );
  const correction = correctionButton(
    request,
    askerOf(request, question) === 'route' ? 'Something else' : 'Not what I meant',
  );
  const dismiss = button(DISMISS, 'Cancel');
  switch (kind) {
    case 'unknown':
      return options;
    case 'choice':
      return [...options, ...correction, dismiss];
    case 'approval': {
      const edit = Object.keys(form?.args ?? {}).length > 0 ? [button(ACTIONS.edit, 'Edit')] : [];
      const isForOthers = form && by.join() !== request.origin.user;
      return [...options, ...(isForOthers ? [button(ACTIONS.reason, 'Deny with reason')] : []), ...edit, ...correction];
    }
    case 'form': {
      const values = (form?.choices ?? []).map((choice, index) => button(choiceButton(index), choice));
      return [
        ...(values.length > 0 ? values : form ? [{ ...button(ACTIONS.fill, 'Fill in'), tone: 'go' as const }] : []),
        ...correction,
        dismiss,
      ];
    }
  }
}

/** What a card turns into. */
function closingOf(request: Request, question: Question): Part[] {
  const { kind, state, votes, form } = question;
  const last = votes.at(-1);
  if (state === 'expired') return ['Expired.'];
  if (!last || state === 'withdrawn') {
    return [
      request.correctedBy ? 'Replaced by a later message.' : request.cancelledBy ? 'Cancelled.' : 'No longer needed.',
    ];
  }
  if (last.value === DISMISS) return ['Cancelled.'];
  if (kind === 'form')
    return [form?.choices?.length && last.args ? `Answered: ${last.args[question.options[0] ?? '']}.` : 'Answered.'];
  const who = { person: last.user };
  const label = question.labels?.[question.options.indexOf(last.value)] ?? LABELS[kind]?.[last.value]?.label;
  if (kind !== 'approval') return [line`${who} chose: ${label ?? last.value}.`];
  if (last.value === EDIT) return [line`Edited by ${who}. A new card follows.`];
  if (last.value === 'deny') return [line`Denied by ${who}.`];
  return [line`Approved by ${people(votes.map((vote) => vote.user))}. ${progressOf(request, question)}`];
}

const RUNNING = 'Running.';

export function isRunning(request: Request, question: Question): boolean {
  const approved =
    question.kind === 'approval' && question.state === 'answered' && question.votes.at(-1)?.value === 'approve';
  return approved && progressOf(request, question) === RUNNING;
}

/** The result itself is a reply of its own: an edit notifies nobody. */
function progressOf({ questions, steps, outcome }: Request, question: Question): string {
  const next = questions.slice(questions.indexOf(question) + 1).find((each) => each.step === question.step);
  const ended = outcomeIn(steps[question.step]?.result) ?? outcome;
  if (next?.kind === 'approval') return 'Asked again, because something changed.';
  if (ended) return `Outcome: ${ended.status}.`;
  return next ? 'The outcome is unknown.' : RUNNING;
}
