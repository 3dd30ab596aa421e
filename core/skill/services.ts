import { z } from 'zod';
import type { Part } from '../base/content.ts';
import { JsonObject } from '../base/json.ts';
import type { Channel } from '../base/surface.ts';
import type { TimedTask, TimingOptions } from '../base/time/sentence.ts';
import type { Timing } from '../base/time/timing.ts';
import type { Trace } from '../base/trace.ts';

/** What the layers above the gate offer a skill through its context. */
export interface Services {
  chat: Chat;
  /** What is kept about this person. Needs `access.memory`. */
  memory: Memory;
  /** Needs `access.schedules`. */
  schedules: Schedules;
  /** Needs `access.history`. */
  history: History;
  /** The skills that this person may run here. With a topic, those that are about it, the closest first. */
  skills(topic?: string): Promise<SkillSummary[]>;
  /** The skills that are not on offer, with what they lack. Empty unless an admin asks. */
  unavailable(): Promise<{ name: string; reason: string }[]>;
  /** Who may ask for and who must approve what these words are about. With no words, all that needs approval. */
  permissions(topic: string): Promise<Permission[]>;
}

export interface SkillSummary {
  name: string;
  group: string;
  description: string;
  examples: string[];
  /** For some of its actions at least. */
  needsApproval: boolean;
  alwaysNeedsApproval: boolean;
  isBuiltIn: boolean;
}

/** Roles, and the people in them as far as the platform tells. */
export interface Holders {
  roles: string[];
  people: string[];
}

/** The terms of a skill under one of its rules. */
export interface Permission {
  skill: string;
  title: string;
  /** The rule's condition in words. Empty where no rule applies. */
  when: string;
  allow: string[];
  approval: (Holders & { count: number; self: boolean; escalation: (Holders & { minutes: number }) | null }) | null;
}

export interface Chat {
  /** Refuses a channel outside the skill's `access.channels`, one that cannot be reached, or more than one message. */
  check(channel: string, parts: Part[]): void;
  /** Posts one message to a channel, given with its platform in front. It pings nobody. */
  post(channel: string, parts: Part[]): Promise<void>;
}

export const Fact = z.object({
  id: z.string(),
  /** A note was put there by the person. The other two were noticed. */
  kind: z.enum(['note', 'preference', 'name']),
  text: z.string(),
  /** The channel that it was said in, or that it was said in private. */
  place: z.string(),
  /** For a name: the skill that it was given to. */
  skill: z.string().optional(),
  at: z.number(),
});
export type Fact = z.infer<typeof Fact>;

export interface Memory {
  /** Latest first. A channel shows only what was said in it, and a DM shows everything. */
  list(words?: string): Promise<Fact[]>;
  put(text: string): Promise<void>;
  /** With `all`, also what does not show here. Resolves to how many are gone. */
  forget(ids: string[] | 'all'): Promise<number>;
}

/** Words to say, or a skill to call. */
export const Task = z.union([z.object({ say: z.string() }), z.object({ skill: z.string(), args: JsonObject })]);
export type Task = z.infer<typeof Task>;

/** A schedule as a person is shown it. */
export interface ScheduleSummary {
  id: string;
  owner: string;
  what: string;
  skill: string | null;
  is_reminder: boolean;
  /** The channel that it posts in, if that is not where it was made. */
  channel: string | null;
  /** Empty if it is due once. */
  recurrence: string;
  /** The coming occurrences, in words with their zone. Empty for a reminder that has fired. */
  next: string[];
  /** The first of them, in ISO 8601. */
  next_at: string | null;
  fired_at: number | null;
}

/** Reminders and scheduled skills, as one person may see and change them from where they are. */
export interface Schedules {
  /** Finds the time in a text, counted from when the person wrote it. Throws a question if that is unclear. */
  readTiming(text: string, options?: TimingOptions): Promise<TimedTask>;
  /** The call that some words ask for, if it is beyond doubt, complete and open to this person. */
  readTask(words: string): Promise<Task>;
  /** The channel with this name, if both the person and the bot may post there, and the task may run there. */
  readChannel(name: string, task: Task): Promise<Channel>;
  /** A second call from the same step makes no second schedule. `to` is what `readChannel` gave. */
  add(task: Task, timing: Timing, to?: Channel): Promise<ScheduleSummary>;
  /** Those of this channel, and in a DM all the person's own. Fired reminders are among them for a week. */
  list(): Promise<ScheduleSummary[]>;
  /** The one that has this id or these words. With neither, the person's only one. Throws if that is not exactly one. */
  find(which: string | undefined, among: (schedule: ScheduleSummary) => boolean): Promise<ScheduleSummary>;
  cancel(id: string): Promise<ScheduleSummary>;
  /** Leaves out the occurrences on the day of `on`, or else the next one. */
  skip(id: string, on?: number): Promise<ScheduleSummary>;
  /** Makes it due next at this time, and after that as before. A skill's run can be put off, but not brought back. */
  snooze(id: string, until: number): Promise<ScheduleSummary>;
}

/** An effect in the audit record. */
export interface Change {
  at: number;
  request_id: string;
  requester: string;
  skill: string;
  /** In a channel, empty unless it was asked for there. */
  action: string;
  /** The action in words, or where that may not be shown the skill in words. */
  title: string;
  /** Whoever changed it on its card, unless that was the requester. */
  edited_by: string | null;
  approved_by: string[];
  result: string;
}

/** An open question. */
export interface Waiting {
  request_id: string;
  question_id: string;
  kind: 'choice' | 'form' | 'approval' | 'unknown';
  title: string;
  requester: string;
  expires_at: number | null;
  /** Where its post can be opened. */
  link: string | null;
}

/** What the bot did, as far as this person may see it here. */
export interface History {
  /** The latest request of the thread, else the person's latest unfinished one in the channel. */
  latest(): Promise<Trace | undefined>;
  /** With `word`, those that have it in their skill or their action. */
  changes(since: number, word?: string): Promise<Change[]>;
  /**
   * The questions that this person can answer now, oldest first. Those that may not be shown here are only counted.
   * `own` are the cards of their requests that wait for others.
   */
  waiting(): Promise<{ questions: Waiting[]; hidden: number; own: Waiting[] }>;
}
