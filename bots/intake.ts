import type { Part } from '../core/content.ts';
import { reasonOf } from '../core/errors.ts';
import { objectTo } from '../core/request/correction.ts';
import { answer, receive } from '../core/request/inbox.ts';
import { OBJECT } from '../core/request/question.ts';
import type { Runtime } from '../core/runtime.ts';
import type { Button, Message } from '../core/surface.ts';

// For what a platform sends only once. Each function resolves to what the person must be told, if anything.

/** The slash command under which every skill can be reached. */
export const COMMAND = 'skillbot';

export const buttonId = ({ question, value }: Button) => `${question}:${value}`;

export function takeMessage(runtime: Runtime, message: Message): Promise<string | undefined> {
  return receive(runtime, message).then(() => undefined, notStored(runtime));
}

/** `/skillbot calculator 1+1` is an explicit call, and `/skillbot what is 1+1` is plain words. */
export function takeCommand(runtime: Runtime, command: string, message: Message): Promise<string | undefined> {
  const { skills, withheld } = runtime.catalog;
  const [first = ''] = message.text.split(/\s/, 1);
  const prefix = command !== COMMAND ? `/${command} ` : skills.has(first) || withheld.has(first) ? '/' : '';
  return takeMessage(runtime, { ...message, text: (prefix + message.text).trim() });
}

export function takeClick(runtime: Runtime, user: string, button: string, source?: string): Promise<Part | undefined> {
  const [question = '', value = ''] = button.split(':');
  const taken =
    value === OBJECT ? objectTo(runtime, question, user) : answer(runtime, question, { user, value, source });
  return taken.then((verdict) => (verdict.kind === 'accepted' ? undefined : verdict.notice), notStored(runtime));
}

const notStored = (runtime: Runtime) => (error: unknown) => {
  runtime.log.error(`A message or click was not stored: ${reasonOf(error)}`);
  return 'I could not confirm that I stored that. If nothing comes of it within a minute, please try again.';
};
