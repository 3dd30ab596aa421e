import type { OnProgress } from '../../base/progress.ts';
import { coerce, jsonShape } from '../../base/shape.ts';
import type { Model } from '../../model/model.ts';
import type { Fillable } from '../../skill/skill.ts';
import { fillArguments } from '../fill.ts';
import { Router, type RouterParts } from '../router.ts';
import { Tallies } from '../tallies.ts';
import { type Case, type Described, routableOf } from './data-set.ts';
import { argumentsFit, type Trial } from './scores.ts';

/** A live bot that shares the model goes first. */
const URGENCY = { priority: 'background' } as const;

export interface Bench extends Omit<RouterParts, 'tallies' | 'withheld'> {
  /** How one of `skills` takes its arguments, if that is known. */
  fillable(skill: string): Promise<Fillable | undefined>;
}

export function fillableOf({ name, description, parameters }: Described): Fillable | undefined {
  return parameters && { name, description, instructions: '', examples: [], input: jsonShape(parameters, 'foreign') };
}

/**
 * Routes each case as the bot would, and runs nothing. Arguments are filled for the right skill, wherever routing
 * went.
 */
export async function runCases(bench: Bench, cases: Case[], onProgress: OnProgress): Promise<Trial[]> {
  let meter = { modelCalls: 0, promptTokens: 0 };
  const metered = ({ id, complete }: Model): Model => ({
    id,
    async complete(prompt) {
      const answer = await complete(prompt);
      if (answer) meter = { modelCalls: meter.modelCalls + 1, promptTokens: meter.promptTokens + answer.promptTokens };
      return answer;
    },
  });
  const parts = { ...bench, model: bench.model && metered(bench.model), withheld: [], tallies: new Tallies() };
  const trials: Trial[] = [];
  let shared: Router | undefined;

  for (const { text, skill: expected, args, tools } of cases) {
    // Recall knows one set of skills at a time.
    const router = tools ? new Router({ ...parts, skills: tools.map(routableOf) }) : (shared ?? new Router(parts));
    if (router !== shared) await bench.recall.recall('');
    shared = tools ? undefined : router;

    meter = { modelCalls: 0, promptTokens: 0 };
    const startedAt = performance.now();
    const routing = await router.route(text.trim(), URGENCY);
    const trial: Trial = { text, expected, routing, ms: performance.now() - startedAt, ...meter };

    const tool = tools?.find(({ name }) => name === expected);
    const skill = args && expected && bench.model && (tool ? fillableOf(tool) : await bench.fillable(expected));
    if (skill && args && bench.model) {
      const ruled = routing.candidates.find((candidate) => candidate.skill === expected)?.args;
      const filled = coerce(
        { ...(await fillArguments(bench.model, skill, text, URGENCY)), ...ruled },
        skill.input.schema,
      );
      trial.argsRight = argumentsFit(filled, args);
    }
    onProgress({ label: 'Routing the cases', done: trials.push(trial), total: cases.length });
  }
  return trials;
}
