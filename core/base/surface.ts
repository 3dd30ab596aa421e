import { z } from 'zod';
import { Attachment, type Part } from './content.ts';
import type { SurfaceIds } from './ids.ts';

/** Who asked, where and when. */
export const Origin = z.object({
  /** The `request_id`: the sender's own identity of the message. */
  id: z.string(),
  surface: z.string(),
  /** With the surface's name in front. */
  user: z.string(),
  channel: z.string(),
  /** Where `channel` is itself a thread, the channel that it belongs to. */
  parent: z.string().optional(),
  /** The conversation within the channel. Its requests advance in order. */
  thread: z.string(),
  /** The platform's message that replies attach to. */
  anchor: z.string().optional(),
  /** Only the person and the bot can read this channel. */
  direct: z.boolean().optional(),
  /** Another organisation can read this channel. Absent when the platform did not say. */
  shared: z.boolean().optional(),
  /** Sent as a slash command, which the channel did not see. */
  unseen: z.boolean().optional(),
  attachments: z.array(Attachment).optional(),
  /** The text of a message that was forwarded with it. Someone else wrote that, so it gives values and no orders. */
  forwarded: z.string().optional(),
  /** The platform's message that it replies to, where that makes no thread. */
  inReplyTo: z.string().optional(),
  /** Found in the history after the bot was offline, perhaps along with words that take it back. */
  late: z.enum(['missed', 'retracted']).optional(),
  /** It was held up on its way, as when the first delivery was not acknowledged. */
  redelivered: z.boolean().optional(),
  sentAt: z.number(),
});
export type Origin = z.infer<typeof Origin>;

/** Words that a person said to the bot. */
export interface Message extends Origin {
  text: string;
}

/** What a person or another bot wrote in a thread. */
export interface Said {
  text: string;
  at: number;
  attachments: Attachment[];
  /** It was a request to this bot. */
  isForBot: boolean;
}

/** How many messages of a thread are looked at, and how much of each. */
export const THREAD_LIMITS = { messages: 30, characters: 2000 };

export interface Button {
  /** A question's id, or a request's key. */
  target: string;
  value: string;
  label: string;
  tone?: 'go' | 'stop';
}

/** One thing the bot says. When it changes, it keeps at least as many pages as it had. */
export interface Post {
  body: Part[];
  footer: Part[];
  buttons: Button[];
  /** The people and groups that it is meant to ping. All others in it are only named. */
  notify?: string[] | undefined;
}

/** A form that opens over the chat. Every value in it is text. */
export interface Dialog {
  /** The button that opens it. */
  opener: Pick<Button, 'target' | 'value'>;
  title: string;
  submit: string;
  /** Most needed first, since a platform may show only some. */
  fields: Field[];
}

export interface Field {
  name: string;
  hint: string;
  required: boolean;
  /** Empty if any text will do. */
  options: string[];
  multiline: boolean;
  value: string;
  /** What was wrong with `value` at the last try. */
  error?: string | undefined;
}

export const Channel = z.object({ id: z.string(), name: z.string() });
export type Channel = z.infer<typeof Channel>;

/** A person's DMs, or a channel with the message to reply to. */
export type Place = { person: string } | { channel: string; anchor?: string | undefined };

/** `key` is the same on every attempt at one page, so that the page can be recognised. */
export type Address = Place & { key: string };

export interface Upload {
  name: string;
  bytes: Buffer;
}

/** A chat platform as the core sees it. A `Page` is one message in the platform's own format. */
export interface Surface<Page = unknown> {
  ids: SurfaceIds;
  /** Whether the user is in a group of the platform, such as its `members`. */
  belongs(user: string, group: string): Promise<boolean>;
  /** As far as the platform will tell. */
  membersOf(group: string): Promise<string[]>;
  /** From the person's profile, if the platform has that. */
  timeZoneOf(user: string): Promise<string | undefined>;
  /** What the person is called there. */
  nameOf?(user: string): Promise<string | undefined>;
  isShared(origin: Origin): Promise<boolean>;
  /** The channel with this name or id, if both the sender and the bot may post in it. */
  findChannel?(origin: Origin, name: string): Promise<Channel | undefined>;
  /** The address at which a page that was sent can be opened. */
  linkTo?(place: Place, reference: string): Promise<string | undefined>;
  /** Shows that the message has arrived, without a post. */
  acknowledge(origin: Origin): Promise<void>;
  download(attachment: Attachment, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>>;
  /** What others wrote before this message in its thread, oldest first. Empty if it is in none. */
  readThread?(origin: Origin): Promise<Said[]>;
  /** How to make the bot hear a reply in a channel. */
  replyHint?: string;
  /** The least time between two edits that only show progress, counted over all requests. */
  refreshEveryMs: number;
  render(post: Post): Page[];
  /** Resolves to a reference for `edit`. */
  send(address: Address, page: Page, upload?: Upload): Promise<string>;
  edit(address: Address, reference: string, page: Page): Promise<void>;
  /** Looks for a page whose `send` had no clear end. Undefined means that sending it again is safe. */
  find(address: Address, page: Page, triedAt: number): Promise<string | undefined>;
}

/** The platform will never take this page. */
export class Undeliverable extends Error {}

/** The platform did not take this page, and said when to come back. */
export class RateLimited extends Error {
  readonly waitMs: number;

  constructor(waitMs: number) {
    super(`Rate limited for ${waitMs} ms`);
    this.waitMs = waitMs;
  }
}
