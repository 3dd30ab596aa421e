import type { Part } from '../content.ts';
import { hasRole } from '../policy/permission.ts';
import type { Runtime } from '../runtime.ts';
import type { Button, Dialog } from '../surface.ts';
import { answer, findQuestion, type Verdict } from './answer.ts';
import { ACTIONS, choiceIndexOf } from './buttons.ts';
import { openDialog } from './dialog.ts';
import { cancel, receive } from './inbox.ts';
import type { Request, Texts } from './record.ts';
import { read } from './storage.ts';

export interface Click extends Pick<Button, 'target' | 'value'> {
  user: string;
  /** The platform's id of the click. */
  source?: string | undefined;
}

/** What the one who clicked must see at once. The rest shows in the posts. */
export type Reaction = { notice: Part; isLost?: boolean } | { dialog: Dialog } | { errors: Texts } | undefined;

export const reactionTo = (verdict: Verdict): Reaction =>
  verdict.kind === 'accepted' ? undefined : { notice: verdict.notice };

export async function click(runtime: Runtime, given: Click): Promise<Reaction> {
  const { target, value, user, source } = given;
  switch (value) {
    case ACTIONS.fill:
    case ACTIONS.edit:
    case ACTIONS.reason: {
      const opened = await openDialog(runtime, given);
      return 'notice' in opened ? opened : { dialog: opened };
    }
    case ACTIONS.stop:
    case ACTIONS.other:
    case ACTIONS.next:
    case ACTIONS.again: {
      const request = (await read(runtime, target))?.request;
      if (!request) return { notice: 'That request is too old. Send it again.' };
      return value === ACTIONS.stop ? stop(runtime, request, user) : sayFor(runtime, request, given);
    }
    default:
      return reactionTo(await answer(runtime, target, { user, source, ...(await meaningOf(runtime, given)) }));
  }
}

async function meaningOf(runtime: Runtime, { target, value }: Click) {
  const found = choiceIndexOf(value) < 0 ? undefined : await findQuestion(runtime, target);
  const { form, options = [] } = found && 'question' in found ? found.question : {};
  const choice = (form?.choices ?? options)[choiceIndexOf(value)];
  if (choice === undefined) return { value };
  return form ? { value, args: { ...form.args, [options[0] ?? '']: choice } } : { value: choice };
}

export function mayStop(runtime: Runtime, { message, questions }: Request, user: string): Promise<boolean> {
  return hasRole(runtime, user, [message.user, 'admin', ...questions.flatMap((question) => question.by)]);
}

async function stop(runtime: Runtime, request: Request, user: string): Promise<Reaction> {
  if (!(await mayStop(runtime, request, user))) {
    return { notice: `Only the person who asked, an approver or an admin may stop this. Your id is ${user}.` };
  }
  return (await cancel(runtime, request.message.id, user)) ? undefined : { notice: 'Too late: it has already ended.' };
}

/** These buttons make a request of their own, as typing their words does. */
async function sayFor(
  runtime: Runtime,
  { message, skill = '' }: Request,
  { target, value, user }: Click,
): Promise<Reaction> {
  if (message.user !== user) return { notice: 'Only the person who asked can use that button.' };
  const next = runtime.catalog.skills.get(skill)?.manifest.next?.label ?? '';
  const text = value === ACTIONS.other ? 'Not what I meant' : value === ACTIONS.again ? 'Ask again' : next;
  const id = `${message.id}:${value.slice(1)}`;
  const isNew = await receive(runtime, { ...message, id, text, about: target, late: undefined, sentAt: runtime.now() });
  // The new request waits its turn in the thread, and the withdrawal must not.
  if (value === ACTIONS.other) await cancel(runtime, message.id, user, id);
  return isNew ? undefined : { notice: 'You have used that button already.' };
}
