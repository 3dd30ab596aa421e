import type { Surfaces } from '../base/surfaces.ts';
import type { Gate } from '../gate/gate.ts';
import type { Config } from '../request/config.ts';
import type { Directory } from '../request/directory.ts';
import type { Requests } from '../request/requests.ts';
import type { Step, StepDeps } from '../request/step.ts';
import type { Visibility } from '../request/visibility.ts';

export interface ConversationDeps extends StepDeps {
  config: Config;
  requests: Requests;
  gate: Gate;
  directory: Directory;
  visibility: Visibility;
  surfaces: Surfaces;
}

export type ConversationStep = Step<ConversationDeps>;
