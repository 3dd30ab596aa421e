import { setTimeout as sleep } from 'node:timers/promises';
import { reasonOf } from '../core/errors.ts';
import { ACTIONS } from '../core/request/buttons.ts';
import { type Click, click, type Reaction, reactionTo } from '../core/request/click.ts';
import { isMeantForBot } from '../core/request/conversation/converse.ts';
import { openDialog, submitDialog } from '../core/request/dialog.ts';
import { receive } from '../core/request/inbox.ts';
import { openQuestions, type Texts } from '../core/request/record.ts';
import { keyOf, read } from '../core/request/storage.ts';
import type { Runtime } from '../core/runtime.ts';
import type { Button, Dialog, Message } from '../core/surface.ts';

/** The slash command under which every skill can be reached. */
export const COMMAND = 'skillbot';

/** A dialog must open within three seconds of the command. */
const FORM_WITHIN_MS = 1800;
const POLL_MS = 30;

export const buttonId = ({ target, value }: Pick<Button, 'target' | 'value'>) => `${target}:${value}`;

export interface Heard {
  message: Message;
  /** False for a message in a thread that does not mention the bot. */
  addressed: boolean;
}

/** Rejects if the message is for the bot and could not be stored. */
export async function hear(runtime: Runtime, heard: Heard | undefined): Promise<void> {
  if (heard && (heard.addressed || (await isMeantForBot(runtime, heard.message))))
    await receive(runtime, heard.message);
}

// The rest is for what a platform sends only once. Each `take` resolves to what the person must see, if anything.

export function takeMessage(runtime: Runtime, heard: Heard | undefined): Promise<string | undefined> {
  return hear(runtime, heard).then(
    () => undefined,
    (error) => notStored(runtime, error),
  );
}

/** `/skillbot calculator 1+1` is an explicit call, `/skillbot what is 1+1` is plain words, and `/skillbot` is help. */
export function asCommand({ catalog }: Runtime, command: string, message: Message): Message {
  const [first = ''] = message.text.split(/\s/, 1);
  const isName = catalog.skills.has(first) || catalog.withheld.has(first);
  const prefix = command !== COMMAND ? `/${command} ` : isName ? '/' : '';
  return { ...message, text: (prefix + message.text).trim() };
}

/** The dialog for a command that lacks arguments, if the request gets that far in time. Its post is there otherwise. */
export async function dialogFor(runtime: Runtime, { id, text, user }: Message): Promise<Dialog | undefined> {
  for (
    const deadline = Date.now() + FORM_WITHIN_MS;
    text.startsWith('/') && Date.now() < deadline;
    await sleep(POLL_MS)
  ) {
    const request = (await read(runtime, keyOf(id)).catch(() => undefined))?.request;
    if (!request || request.args || request.outcome) return undefined;
    const [form] = openQuestions(request);
    const opened = form && (await openDialog(runtime, { target: form.id, value: ACTIONS.fill, user }));
    if (opened) return 'notice' in opened ? undefined : opened;
  }
  return undefined;
}

export function takeClick(runtime: Runtime, user: string, button: string, source?: string): Promise<Reaction> {
  return click(runtime, clickOf(user, button, source)).catch((error) => ({
    notice: notStored(runtime, error),
    isLost: true,
  }));
}

export function takeSubmission(runtime: Runtime, user: string, dialog: string, values: Texts): Promise<Reaction> {
  return submitDialog(runtime, clickOf(user, dialog), values).then(
    (result) => ('errors' in result ? result : reactionTo(result)),
    // As an error, so that what was typed stays on the screen.
    (error) => ({ errors: { [Object.keys(values)[0] ?? '']: notStored(runtime, error) } }),
  );
}

function clickOf(user: string, button: string, source?: string): Click {
  const [target = '', value = ''] = button.split(':');
  return { target, value, user, source };
}

function notStored({ log }: Runtime, error: unknown): string {
  log.error(`A message or click was not stored: ${reasonOf(error)}`);
  return 'I could not confirm that I stored that. If nothing comes of it within a minute, please try again.';
}
