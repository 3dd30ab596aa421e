import type { Part } from '../base/content.ts';
import type { Button, Dialog } from '../base/surface.ts';
import { answer, findQuestion, type Verdict } from '../gate/answer.ts';
import { ACTIONS, choiceIndexOf, offerIndexOf } from '../posts/buttons.ts';
import type { Request, Texts } from '../request/record.ts';
import { cancel } from '../request/requests.ts';
import type { ConversationDeps } from './deps.ts';
import { openDialog } from './dialog.ts';
import { takeOffer } from './events.ts';
import type { Inbox } from './inbox.ts';

export interface Click extends Pick<Button, 'target' | 'value'> {
  user: string;
  /** The platform's id of the click. */
  source?: string | undefined;
  /** The platform's id of the message that has the button. */
  post?: string | undefined;
}

/** What the one who clicked must see at once. The rest shows in the posts. */
export type Reaction = { notice: Part; isLost?: boolean } | { dialog: Dialog } | { errors: Texts } | undefined;

export const reactionTo = (verdict: Verdict): Reaction =>
  verdict.kind === 'accepted' ? undefined : { notice: verdict.notice };

export async function click(deps: ConversationDeps, inbox: Inbox, given: Click): Promise<Reaction> {
  const { target, value, user, source } = given;
  if (offerIndexOf(value) >= 0) return takeOffer(deps, inbox, given);
  switch (value) {
    case ACTIONS.fill:
    case ACTIONS.edit:
    case ACTIONS.reason: {
      const opened = await openDialog(deps, given);
      return 'notice' in opened ? opened : { dialog: opened };
    }
    case ACTIONS.stop:
    case ACTIONS.other:
    case ACTIONS.next:
    case ACTIONS.again: {
      const request = (await deps.requests.read(target))?.request;
      if (!request) return { notice: 'That request is too old. Send it again.' };
      return value === ACTIONS.stop ? stop(deps, request, user) : followUp(deps, inbox, request, given);
    }
    default:
      return reactionTo(await answer(deps, target, { user, source, ...(await meaningOf(deps, given)) }));
  }
}

async function meaningOf(deps: ConversationDeps, { target, value }: Click) {
  const found = choiceIndexOf(value) < 0 ? undefined : await findQuestion(deps, target);
  const { form, options = [] } = found && 'question' in found ? found.question : {};
  const choice = (form?.choices ?? options)[choiceIndexOf(value)];
  if (choice === undefined) return { value };
  return form ? { value, args: { ...form.args, [options[0] ?? '']: choice } } : { value: choice };
}

async function stop(deps: ConversationDeps, request: Request, user: string): Promise<Reaction> {
  if (!(await deps.directory.mayStop(user, request))) {
    return { notice: `Only the person who asked, an approver or an admin may stop this. Your id is ${user}.` };
  }
  return (await cancel(deps.requests, request.origin.id, user))
    ? undefined
    : { notice: 'Too late: it has already ended.' };
}

/** These buttons make a request of their own. */
async function followUp(
  deps: ConversationDeps,
  inbox: Inbox,
  { origin, skill = '' }: Request,
  { target, value, user }: Click,
): Promise<Reaction> {
  if (origin.user !== user) return { notice: 'Only the person who asked can use that button.' };
  const action = value === ACTIONS.other ? 'other' : value === ACTIONS.again ? 'again' : 'next';
  const next = deps.config.catalog.skills.get(skill)?.manifest.next?.label ?? '';
  const label = { other: 'Not what I meant', again: 'Ask again', next }[action];
  const id = `${origin.id}:${action}`;
  const pressed = { ...origin, id, late: undefined, redelivered: undefined, sentAt: deps.requests.now() };
  const isNew = await inbox.receive(pressed, { kind: 'button', action, about: target, label });
  // Cancel at once, because the new request has to wait for its turn in the thread.
  if (action === 'other') await cancel(deps.requests, origin.id, user, id);
  return isNew ? undefined : { notice: 'You have used that button already.' };
}
