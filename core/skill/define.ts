import { z } from 'zod';
import type { Part } from '../base/content.ts';
import type { Json, JsonObject } from '../base/json.ts';
import { FILE_FORMAT, REQUEST_FORMAT } from '../base/shape.ts';
import type { Dates } from '../base/time/dates.ts';
import type { Encode } from '../model/encoder/encoder.ts';
import type { SkillModel } from '../model/for-skills.ts';
import type { Files } from '../policy/files.ts';
import type { Network } from '../policy/network.ts';
import type { ProcessResult } from '../policy/processes.ts';
import type { Effect, Rule } from '../policy/rules.ts';
import type { SkillResult } from './result.ts';
import type { Services } from './services.ts';

export interface SkillContext<Settings = unknown> extends Services {
  /** Who asked, with their platform in front. */
  user: string;
  channel: string;
  /** The message as the person wrote it. */
  text: string;
  /** Milliseconds since the epoch, by the bot's clock. */
  now: number;
  /** The person's, such as `Europe/Berlin`. */
  timeZone(): Promise<string>;
  dates: Dates;
  /** Set when the person follows up on this skill's earlier result: that result, and what they said. */
  previous: { data: Json; change: string } | undefined;
  /** By step id, the data of the finished steps of the same chain, plan or sub-agent. */
  results: Record<string, Json>;
  /** The same on every attempt at this step. Pass it on as an idempotency key. */
  key: string;
  /** The skill's own folder. */
  folder: string;
  /** Where the skill may keep what it can make again. It may not exist yet, and can be deleted at any time. */
  cacheFolder: string;
  settings: Settings;
  /** The values of `access.secrets`. */
  secrets: Record<string, string>;
  /** Aborted at the time-out, or when the request is cancelled. */
  signal: AbortSignal;
  /** Tells the person how far long work has come. Call it as often as you like. */
  progress(text: string): void;
  /** The files that came with the message. `files.resolve(name)` gives the path of one. */
  attachments: { name: string; size: number }[];
  files: Files;
  network: Network;
  /** Runs a program without a shell, in the sandbox. By default it starts in an empty folder that is gone afterwards. */
  exec(argv: string[], options?: ExecOptions): Promise<ProcessResult>;
  /** With every secret replaced. Mask a file's bytes before they are decoded, searched or cut. */
  mask(text: string): string;
  mask(bytes: Buffer): Buffer;
  model: SkillModel;
  /** The texts' vectors by each of the bot's sentence encoders. Empty while there is none. */
  encode: Encode;
}

export interface ExecOptions {
  cwd?: string;
  input?: string;
  env?: Record<string, string>;
  /** Further files and folders that it may read, such as its libraries. */
  read?: string[];
  /** How much of its standard output is kept, as it was written: up to 64 MB. Default: 256 kB, without colour codes. */
  maxOutputBytes?: number;
}

export interface Prepared<Action> {
  /** Frozen as JSON, and handed to `run` once approved. */
  action: Action;
  /** The whole action in words, for the card. By default the action itself is shown. */
  preview?: string;
  /** Arguments in the one spelling that the operator's `rules` are to judge, such as a path with its links resolved. */
  args?: JsonObject;
  /** This action's effect. It can raise the skill's, never lower it. */
  effect?: Effect;
  /** The entry of the operator's settings whose `allow` and `approval` govern this action. */
  rule?: Rule;
}

type Awaitable<T> = T | Promise<T>;

export interface SkillDefinition<Args = unknown, Action = Args, Data = unknown, Settings = unknown> {
  input?: z.ZodType<Args>;
  output?: z.ZodType<Data>;
  settings?: z.ZodType<Settings>;
  /** Has no effects. Throws to refuse. */
  prepare?(args: Args, context: SkillContext<Settings>): Awaitable<Prepared<Action>>;
  run(action: Action, context: SkillContext<Settings>): Awaitable<Data | SkillResult<Data>>;
  /** Words the result for the person. A `reply` in `skill.yaml` or the registry goes before it. */
  reply?(data: Data, args: Args): Part | Part[];
}

/**
 * The body of a skill: the default export of its `index.ts`.
 *
 * @example
 * export default defineSkill({
 *   input: z.object({ name: z.string() }),
 *   run: ({ name }) => `Hello, ${name}.`,
 * });
 */
export function defineSkill<Args, Action = Args, Data = unknown, Settings = Record<string, unknown>>(
  definition: SkillDefinition<Args, Action, Data, Settings>,
): SkillDefinition<Args, Action, Data, Settings> {
  return definition;
}

/** An argument that names a file. If it is not given, the message's attachment is taken. */
export const file = () => z.string().min(1).meta({ format: FILE_FORMAT });

/** An argument that takes the person's whole message, unless a call or a pattern gives it. No model rewords it. */
export const request = () => z.string().trim().min(1).meta({ format: REQUEST_FORMAT });
