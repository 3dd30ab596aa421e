import { z } from 'zod';
import { Json } from '../../core/base/json.ts';
import { type Origin, type Said, THREAD_LIMITS } from '../../core/base/surface.ts';
import type { Heard, SlashCommand } from '../intake.ts';
import { Content, enclosedIn, filesIn, wordsIn } from './content.ts';

export const Identity = z.object({
  user_id: z.string(),
  bot_id: z.string(),
  team_id: z.string(),
  url: z.url().optional(),
});
export type Identity = z.infer<typeof Identity>;

const LANGUAGE = /^(bash|sh|shell|sql|python|py|js|javascript|ts|typescript|json|yaml|css|html|markdown)\n/;

/** Anything else, such as a join, an edit or another bot's post, is not a request. */
const Envelope = z.object({
  is_ext_shared_channel: z.boolean().optional(),
  event: Content.extend({
    type: z.enum(['app_mention', 'message']),
    subtype: z.enum(['file_share', 'thread_broadcast']).optional(),
    bot_id: z.null().optional(),
    user: z.string(),
    channel: z.string(),
    channel_type: z.string().optional(),
    ts: z.string(),
    thread_ts: z.string().optional(),
  }),
});

export const Command = z.object({
  command: z.string(),
  text: z.string().default(''),
  user_id: z.string(),
  channel_id: z.string(),
  trigger_id: z.string(),
});

const Input = z.object({
  value: z.string().nullish(),
  selected_option: z.object({ value: z.string() }).nullish(),
});

export const Submission = z.object({
  user: z.object({ id: z.string() }),
  view: z.object({
    id: z.string(),
    callback_id: z.string(),
    state: z.object({ values: z.record(z.string(), z.record(z.string(), Input)) }),
  }),
});

/** Each block is one field, under the field's name. */
export function decodeValues({ view }: z.infer<typeof Submission>): Record<string, string> {
  const entries = Object.entries(view.state.values).map(([name, block]) => {
    const [input] = Object.values(block);
    return [name, input?.selected_option?.value ?? input?.value ?? ''];
  });
  return Object.fromEntries(entries);
}

export const Click = z.object({
  trigger_id: z.string().default(''),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  message: z.object({ ts: z.string().optional(), thread_ts: z.string().optional() }).optional(),
  actions: z.tuple([z.object({ action_id: z.string() })]),
});

/** One mention can come as both `app_mention` and `message`, and again after an edit. All get the same id. */
export function decodeEvent(body: unknown, me: Identity, redelivered?: true): Heard | undefined {
  const envelope = Envelope.safeParse(body).data;
  if (!envelope || envelope.event.user === me.user_id) return undefined;
  const { type, user, channel, channel_type, text, ts, thread_ts } = envelope.event;
  const mention = new RegExp(`<@${me.user_id}(\\|[^>]*)?>[:,]?[^\\S\\n]?`);
  const direct = channel_type === 'im';
  const addressed = direct || type === 'app_mention' || mention.test(text);
  // In a thread it may be for the bot all the same, unless it addresses someone else.
  if (!addressed && (!thread_ts || /^\s*<[@!]/.test(text))) return undefined;
  const anchor = thread_ts ?? (direct ? undefined : ts);
  const [attachments, forwarded] = [filesIn(envelope.event), decodeText(enclosedIn(envelope.event))];
  const message = {
    id: `slack:${me.team_id}:${channel}:${ts}`,
    surface: 'slack',
    user: `slack:${user}`,
    channel,
    thread: anchor ?? user,
    anchor,
    direct,
    shared: envelope.is_ext_shared_channel,
    redelivered,
    text: decodeText(text.replace(mention, '')),
    ...(attachments.length > 0 && { attachments }),
    ...(forwarded && { forwarded: forwarded.slice(0, THREAD_LIMITS.characters) }),
    sentAt: Number(ts) * 1000,
  };
  return { message, addressed };
}

const Earlier = Content.extend({
  ts: z.string(),
  user: z.string().optional(),
  bot_id: z.string().nullish(),
  blocks: z.array(Json).optional(),
});

/** A monitor often has its whole alert in blocks or enclosures. */
function wordsOf(message: z.infer<typeof Earlier>): string {
  const { text, bot_id, blocks } = message;
  const parts = [text, ...(bot_id ? wordsIn(blocks) : []), enclosedIn(message, Boolean(bot_id))];
  return decodeText([...new Set(parts)].join('\n'));
}

/** A message of a thread, unless it is this bot's own. */
export function decodeSaid(raw: unknown, me: Identity): Said | undefined {
  const message = Earlier.safeParse(raw).data;
  if (!message || message.user === me.user_id || message.bot_id === me.bot_id) return undefined;
  return {
    text: wordsOf(message),
    at: Number(message.ts) * 1000,
    attachments: filesIn(message),
    isForBot: message.text.includes(`<@${me.user_id}`),
  };
}

export const Shortcut = z.object({
  trigger_id: z.string(),
  user: z.object({ id: z.string() }),
  channel: z.object({ id: z.string() }),
  message: Earlier.extend({ thread_ts: z.string().optional() }),
});

/** The answer goes to the thread of the message that was chosen. */
export function decodeShortcut(
  { trigger_id, user, channel, message }: z.infer<typeof Shortcut>,
  me: Identity,
  now: number,
): Origin {
  const { origin } = decodeCommand(
    { command: '', text: '', trigger_id, user_id: user.id, channel_id: channel.id },
    me,
    now,
  );
  const anchor = message.thread_ts ?? message.ts;
  const [attachments, forwarded] = [filesIn(message), wordsOf(message).slice(0, THREAD_LIMITS.characters)];
  return {
    ...origin,
    thread: anchor,
    anchor,
    ...(attachments.length > 0 && { attachments }),
    ...(forwarded && { forwarded }),
  };
}

/** A command has no `ts`. Its trigger is what Slack knows it by. */
export function decodeCommand(command: z.infer<typeof Command>, me: Identity, now: number): SlashCommand {
  const { user_id, channel_id, trigger_id, text } = command;
  const origin = {
    id: `slack:${me.team_id}:${channel_id}:${trigger_id}`,
    surface: 'slack',
    user: `slack:${user_id}`,
    channel: channel_id,
    thread: user_id,
    direct: channel_id.startsWith('D'),
    unseen: true,
    sentAt: now,
  };
  return { origin, name: command.command.slice(1), text: decodeText(text) };
}

/** What the person typed. Slack's wrappers go first, so that a typed "<" is never taken for one. */
function decodeText(text: string): string {
  return (
    text
      .replace(/<((?:https?:|mailto:|tel:|[@#!])[^<>|]*)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => {
        if (/^(mailto|tel):/.test(target)) return target.slice(target.indexOf(':') + 1);
        if (target.startsWith('!')) return label ?? `@${target.slice(1)}`;
        if (/^[@#]/.test(target)) return label ? target.charAt(0) + label : target;
        // Slack makes a link of a bare name such as notes.md. Under any other label, the address is what counts.
        return label && target.replace(/^https?:\/\//, '') === label ? label : target;
      })
      // Slack has no language tags, so a fence's first word is taken for one only if it plainly is.
      .replace(/```([\w+#-]+\n.*?```)|```.*?```/gs, (whole, rest?: string) =>
        rest && !LANGUAGE.test(rest) ? `\`\`\`\n${rest}` : whole,
      )
      .replaceAll('&lt;', '<')
      .replaceAll('&gt;', '>')
      .replaceAll('&amp;', '&')
      .trim()
  );
}
