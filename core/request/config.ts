import type { Encode } from '../model/encoder/encoder.ts';
import type { Model } from '../model/model.ts';
import type { Router } from '../routing/router.ts';
import type { Contents } from '../skill/project.ts';

/** The parts that a reload replaces. Read them at each use, so that a running request sees a reload. */
export interface Config extends Contents {
  router: Router;
  model: Model | undefined;
  encode: Encode;
}
