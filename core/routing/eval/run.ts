import { JsonObject } from '../../base/json.ts';
import type { OnProgress } from '../../base/progress.ts';
import { coerce, jsonShape, requestArgumentOf } from '../../base/shape.ts';
import type { Model } from '../../model/model.ts';
import type { Fillable } from '../../skill/skill.ts';
import { fillArguments } from '../fill.ts';
import type { Interpretation } from '../interpretation.ts';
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
    if (router !== shared) await router.route('.');
    shared = tools ? undefined : router;

    meter = { modelCalls: 0, promptTokens: 0 };
    const startedAt = performance.now();
    const routing = await router.route(text.trim(), { urgency: URGENCY });
    const trial: Trial = { text, expected, routing, ms: performance.now() - startedAt, ...meter };

    const tool = tools?.find(({ name }) => name === expected);
    const skill = expected && (tool ? fillableOf(tool) : await bench.fillable(expected));
    const read = expected ? await router.interpret([{ skill: expected, text: text.trim() }], {}) : undefined;
    const found = skill && read ? await argumentsOf(bench.model, skill, text, read) : {};
    if (skill && args) Object.assign(trial, { args: found, argsRight: argumentsFit(found, args) });
    trial.isObstructed = Boolean(read?.objection ?? read?.otherTime ?? read?.picks.find(({ doubts }) => doubts));
    if (skill && args) trial.isObstructed ||= !skill.input.check({ ...wholeOf(skill, text), ...found }).ok;
    onProgress({ label: 'Routing the cases', done: trials.push(trial), total: cases.length });
  }
  return trials;
}

/** From a rule or the reading, and from the model where words are left over. */
async function argumentsOf(model: Model | undefined, skill: Fillable, text: string, { picks: [pick] }: Interpretation) {
  const filled = model && pick?.loose ? await fillArguments(model, skill, text, URGENCY) : {};
  const kept = Object.entries(pick?.args ?? {}).filter(([name]) => !(name in filled && pick?.loose?.includes(name)));
  return JsonObject.parse(coerce({ ...filled, ...Object.fromEntries(kept) }, skill.input.schema));
}

/** The argument that takes the whole message, if there is one. */
function wholeOf({ input }: Fillable, text: string): JsonObject {
  const name = requestArgumentOf(input.schema);
  return name ? { [name]: text } : {};
}
