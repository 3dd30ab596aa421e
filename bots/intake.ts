import { LRUCache } from 'lru-cache';
import { reasonOf } from '../core/base/errors.ts';
import type { JsonObject } from '../core/base/json.ts';
import type { Button, Dialog, Message, Origin } from '../core/base/surface.ts';
import type { Click, Reaction, Skillbot, Texts } from '../core/skillbot.ts';
import { isShortcut, openShortcut, reopenShortcut, submitShortcut } from './shortcut.ts';

/** The slash command under which every skill can be reached. */
export const COMMAND = 'skillbot';
/** A dialog must open within three seconds of the command. */
const FORM_WITHIN_MS = 1800;

const WILL_CATCH_UP =
  'I could not confirm that I stored that. I will pick it up as soon as I can, so do not send it again.';
const TRY_AGAIN = 'I could not confirm that I stored that. If nothing comes of it within a minute, please try again.';

export const buttonId = ({ target, value }: Pick<Button, 'target' | 'value'>) => `${target}:${value}`;

export interface Heard {
  message: Message;
  /** False for a message in a thread that does not mention the bot. */
  addressed: boolean;
}

/** Rejects if the message is for the bot and could not be stored. */
export async function hear(core: Skillbot, heard: Heard | undefined): Promise<void> {
  if (heard && (heard.addressed || (await core.isMeantForBot(heard.message)))) await core.receive(heard.message);
}

/** A platform may deliver one message many times. */
const told = new LRUCache<string, true>({ max: 1000 });

/** The same for a message that has just been sent, whose sender is told if it cannot be stored. */
export async function takeMessage(core: Skillbot, heard: Heard | undefined): Promise<void> {
  try {
    await hear(core, heard);
  } catch (error) {
    core.log.error(`A message was not stored: ${reasonOf(error)}`);
    if (heard?.addressed && !told.has(heard.message.id)) {
      told.set(heard.message.id, true);
      core
        .replyUnstored(heard.message, WILL_CATCH_UP)
        .catch((cause) => core.log.warn(`Its sender was not told: ${reasonOf(cause)}`));
    }
    throw error;
  }
}

// The rest is for what a platform sends only once, and whose sender waits for a response.

export interface SlashCommand {
  origin: Origin;
  name: string;
  /** What was typed after the name. */
  text: string;
  /** Its options, on a platform that has them. */
  args?: JsonObject;
}

/**
 * `/skillbot calculator 1+1` is a call, `/skillbot what is 1+1` is plain words, and `/skillbot` is help. Resolves to a
 * notice if it was not stored, and otherwise to a function that gives the dialog for any missing arguments.
 */
export async function takeCommand(core: Skillbot, { origin, name, text, args = {} }: SlashCommand) {
  const { skills, withheld } = core.catalog;
  const [, first = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(text) ?? [];
  const own = [...skills.values()].find(({ manifest }) => manifest.slash === name)?.name ?? name;
  const isName = skills.has(first) || withheld.has(first);
  const call = name !== COMMAND ? { skill: own, args, line: text } : isName && { skill: first, line: rest };
  try {
    await (call ? core.receiveCommand(origin, call) : core.receive({ ...origin, text }));
  } catch (error) {
    return { notice: notStored(core, error) };
  }
  return {
    openDialog: async (): Promise<Dialog | undefined> => (call ? core.dialogFor(origin, FORM_WITHIN_MS) : undefined),
  };
}

/** `origin` has the message that the bot is run on as what was forwarded. */
export function takeShortcut(core: Skillbot, origin: Origin): Promise<Reaction> {
  return openShortcut(core, origin).catch((error) => ({ notice: notStored(core, error) }));
}

export function takeClick(
  core: Skillbot,
  user: string,
  button: string,
  ids: Pick<Click, 'source' | 'post'>,
): Promise<Reaction> {
  const click = { ...clickOf(user, button), ...ids };
  return (isShortcut(click) ? reopenShortcut(core, click) : core.click(click)).catch((error) => ({
    notice: notStored(core, error),
    isLost: true,
  }));
}

export function takeSubmission(core: Skillbot, user: string, dialog: string, values: Texts): Promise<Reaction> {
  const opener = clickOf(user, dialog);
  // As an error, so that what was typed stays on the screen.
  return (isShortcut(opener) ? submitShortcut(core, opener, values) : core.submit(opener, values)).catch((error) => ({
    errors: { [Object.keys(values)[0] ?? '']: notStored(core, error) },
  }));
}

function clickOf(user: string, button: string): Click {
  const [target = '', value = ''] = button.split(':');
  return { target, value, user };
}

function notStored({ log }: Skillbot, error: unknown): string {
  log.error(`A command or click was not stored: ${reasonOf(error)}`);
  return TRY_AGAIN;
}
