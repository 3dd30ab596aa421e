import { abridge } from '../core/base/content.ts';
import { digest } from '../core/base/json.ts';
import { type Dialog, Origin } from '../core/base/surface.ts';
import type { Click, Reaction, Skillbot, Texts } from '../core/skillbot.ts';

// Running the bot on any message: a dialog asks what to do with it.

export const SHORTCUT_NAME = 'Ask Skillbot';

const OPENER = '!shortcut';
const KEPT_MS = 3_600_000;
const MAX_QUOTED_LENGTH = 45;

const GONE: Reaction = { notice: 'That dialog is too old. Choose the message again.' };

export const isShortcut = ({ value }: Click) => value === OPENER;

/** The message is stored meanwhile, since a dialog has no room for it and may come back to another process. */
const stored = (core: Skillbot, key: string) =>
  core.shared(`shortcut:${key}`, Origin.nullable().default(null), KEPT_MS);

export async function openShortcut(core: Skillbot, origin: Origin): Promise<Reaction> {
  const key = digest(origin.id).slice(0, 20);
  await stored(core, key).change(() => origin);
  return { dialog: dialogFor(key, origin) };
}

export async function reopenShortcut(core: Skillbot, { target, user }: Click): Promise<Reaction> {
  const origin = await stored(core, target).read();
  return origin?.user === user ? { dialog: dialogFor(target, origin) } : GONE;
}

function dialogFor(target: string, { forwarded }: Origin): Dialog {
  const quoted = abridge(forwarded?.replace(/\s+/g, ' ') ?? '', MAX_QUOTED_LENGTH);
  const hint = quoted ? `What to do with it. Leave empty to ask for “${quoted}”` : 'What to do with it';
  const request = { name: 'request', hint, required: !quoted, options: [], multiline: false, value: '' };
  return { opener: { target, value: OPENER }, title: SHORTCUT_NAME, submit: 'Ask', fields: [request] };
}

export async function submitShortcut(
  core: Skillbot,
  { target, user }: Click,
  { request = '' }: Texts,
): Promise<Reaction> {
  const origin = await stored(core, target).read();
  if (origin?.user !== user) return GONE;
  await core.receive({ ...origin, text: request.trim() || (origin.forwarded ?? ''), sentAt: core.now() });
  return undefined;
}
