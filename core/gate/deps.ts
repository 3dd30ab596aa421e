import type { Logger } from 'pino';
import type { Part } from '../base/content.ts';
import type { JsonObject } from '../base/json.ts';
import type { Throttle } from '../engine/throttle.ts';
import type { Confiners } from '../policy/sandbox.ts';
import type { Attachments } from '../request/attachments.ts';
import type { Config } from '../request/config.ts';
import type { Directory } from '../request/directory.ts';
import type { Frozen, Outcome } from '../request/record.ts';
import type { Step, StepDeps } from '../request/step.ts';
import type { Visibility } from '../request/visibility.ts';
import type { OwnFiles } from '../skill/own-files.ts';
import type { Services } from '../skill/services.ts';
import type { Loaded, Skill } from '../skill/skill.ts';
import type { Store } from '../storage/store.ts';

export interface Call {
  skill: string;
  args: JsonObject;
  /** An effect that needs no approval needs the requester's confirmation all the same. */
  confirm?: boolean | undefined;
  /** Its arguments could carry data out, so even a read needs that confirmation, unless it is `internal`. */
  mayLeak?: boolean | undefined;
  /** For its card: by argument, where a value came from, and anything else that it rests on. */
  sources?: Record<string, string> | undefined;
  note?: string | undefined;
  /** The person named the skill, so it is tried even if it keeps failing. */
  isNamed?: boolean | undefined;
}

/** An action that may run now. */
export interface Cleared extends Loaded {
  skill: Skill;
  frozen: Frozen;
}

/** Calls a skill through the gate. It is handed to whatever the gate itself runs. */
export type CallSkill = (parent: GateStep, id: string, call: Call) => Promise<Outcome>;

/** Where a skill's code and processes run. */
export interface Host {
  /** What its processes inherit. */
  environment: Record<string, string>;
  confiners(): Confiners;
  ownFiles(): OwnFiles;
  /** Where its attachments lie while it runs. */
  scratchFolder: string;
  /** Holds a folder for each skill that keeps a cache. */
  cacheFolder: string;
}

/** What the layers above do for the gate. */
export interface GateHooks {
  services(step: Step, caller: { skill: string; channels: string[]; signal: AbortSignal }): Services;
  runAgent(step: Step, cleared: Cleared): Promise<Outcome>;
  notifyAdmins(body: Part[]): Promise<void>;
  /** Set in a replay: the outcome that a step is given in place of running, if it must not run. */
  standIn?: ((path: string, frozen: Frozen) => Outcome | undefined) | undefined;
}

export interface GateDeps extends StepDeps {
  config: Config;
  directory: Directory;
  visibility: Visibility;
  attachments: Attachments;
  /** For cached results, and the skills' failure counts. */
  store: Store;
  throttle: Throttle;
  host: Host;
  hooks: GateHooks;
  log: Logger;
}

export type GateStep = Step<GateDeps>;
