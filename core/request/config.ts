import type { Model } from '../model/model.ts';
import type { Router } from '../routing/router.ts';
import type { Contents } from '../skill/project.ts';

/** What an edit to the project replaces. Read it afresh at each use, so that a request has it from its next step on. */
export interface Config extends Contents {
  router: Router;
  model: Model | undefined;
}
