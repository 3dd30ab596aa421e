import { z } from 'zod';
import type { Part } from './content.ts';

/** What a person said to the bot, and where. */
export const Message = z.object({
  /** The `request_id`: the platform's own identity of the message. */
  id: z.string(),
  surface: z.string(),
  /** With the surface in front: `slack:U01LEAD`. */
  user: z.string(),
  channel: z.string(),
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
  text: z.string(),
  /** The key of the request whose "Not what I meant" button sent this. */
  corrects: z.string().optional(),
  sentAt: z.number(),
});
export type Message = z.infer<typeof Message>;

export interface Button {
  /** A question's id, or for "Not what I meant" a request's key. */
  question: string;
  value: string;
  label: string;
  tone?: 'go' | 'stop';
}

/** One thing the bot says. Once it is posted only the footer and the buttons change. */
export interface Post {
  body: Part[];
  footer: Part[];
  buttons: Button[];
}

export interface Address {
  /** The message being answered. */
  origin: Message;
  /** Set when the post goes to this person alone, not to the origin's channel. */
  person: string | undefined;
  /** The same on every attempt at one page, so that the page can be recognised. */
  key: string;
}

/** A chat platform as the core sees it. A `Page` is one message in the platform's own format. */
export interface Surface<Page = unknown> {
  /** Whether the user is in a group of the platform, such as `slack:group:S0ONCALL` or `slack:members`. */
  belongs(user: string, group: string): Promise<boolean>;
  isShared(message: Message): Promise<boolean>;
  /** How to make the bot hear a reply in a channel. */
  replyHint?: string;
  render(post: Post): Page[];
  /** Resolves to a reference for `edit`. */
  send(address: Address, page: Page): Promise<string>;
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
