import type { Origin, Surface } from '../core/base/surface.ts';
import type { Skillbot } from '../core/skillbot.ts';
import type { Heard } from './intake.ts';

/** A connection to one chat platform. */
export interface Bot {
  surface: Surface;
  /** Enough to post, and to look people up. Like `listen`, it rejects with the cause and the fix. */
  signIn(): Promise<void>;
  /** Takes messages and clicks in. */
  listen(core: Skillbot): Promise<void>;
  /** Tells the platform of changed skills, where it has to know them. Never rejects. */
  refresh?(core: Skillbot): Promise<unknown>;
  /** Undefined while there is none. */
  session(): Session | undefined;
  /** The platform itself sends again what was missed in a gap no longer than this. */
  redeliversMs: number;
  /** What the history holds for the bot. `recent` shows where people have talked to it. */
  missed(since: number, recent: Origin[]): Promise<Missed>;
  disconnect(): Promise<void>;
}

/** A stretch of time in which no event is lost. Each is a new object. */
export interface Session {
  /** How many connections the platform counts for this app, if it says. */
  connections?: number | undefined;
}

export interface Missed {
  messages: Heard[];
  /** False if some conversation could not be read. */
  complete: boolean;
}
