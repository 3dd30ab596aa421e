import { JsonObject } from '../../json.ts';
import { hasEffects } from '../../policy/rules.ts';
import { type ChainStep, stepsUsedIn } from '../../skill/bodies/chain.ts';
import { holds } from '../../skill/bodies/condition.ts';
import { SkillError } from '../../skill/result.ts';
import { coerce } from '../../skill/shape.ts';
import { expand, expandText, type Scope } from '../../skill/template.ts';
import { fillIn } from '../../skill/wording.ts';
import { admitTo, type Cleared, load } from '../authorize.ts';
import { partOnly } from '../endings.ts';
import { ask } from '../question.ts';
import { Outcome, openQuestions } from '../record.ts';
import { type Step, succeeded, Waiting } from '../step.ts';
import { showSteps } from './board.ts';
import { type Gate, scopeOf } from './work.ts';

const ANSWER_WITHIN_MS = 86_400_000;

/** Null for a step that was skipped. */
type Result = Outcome | null;

/** Runs each step as soon as those before it that it depends on are done. The first that fails stops all that have not begun. */
export async function runChain(chain: Step, { skill, frozen }: Cleared, gate: Gate): Promise<Outcome> {
  const { steps = [], reply } = skill.manifest;
  // Nobody should get half-way, and then find that the rest was never theirs to run.
  if (chain.descendants.length === 0)
    for (const step of steps) if (step.skill && !step.if) await admitTo(chain, step.skill);
  showSteps(
    chain,
    steps.map(({ id, skill: name }) => ({ id, label: name && name !== id ? `${id} (${name})` : id })),
  );
  const base = await scopeOf(chain, JsonObject.parse(frozen.args), skill.settings);
  const results = new Map<string, Result>();
  const scope = (): Scope => ({
    ...base,
    steps: Object.fromEntries([...results].map(([id, result]) => [id, result?.data ?? null])),
  });
  const failure = () => [...results.values()].find((result) => result && !succeeded(result));

  const running = new Map<string, Promise<void>>();
  for (const [index, step] of steps.entries()) {
    const turn = Promise.all(predecessors(chain, steps.slice(0, index), step).map((id) => running.get(id))).then(
      async () => {
        // What is in the ledger is seen through, since its outcome has to be told.
        if (!failure() || chain.child(step.id).hasAttempts)
          results.set(step.id, unusable(step, steps, results) ?? (await take(chain, step, results, scope(), gate)));
      },
    );
    turn.catch(() => {});
    running.set(step.id, turn);
  }
  const errors = (await Promise.allSettled(running.values())).flatMap((each) =>
    each.status === 'rejected' ? [each.reason] : [],
  );
  const failed = failure();
  const inDoubt = openQuestions(chain.lease.request).some(({ kind }) => kind === 'unknown');
  const error = errors.find((each) => !(each instanceof Waiting)) ?? (failed && !inDoubt ? undefined : errors[0]);
  if (error) throw error;
  if (failed) return failed;

  const outcomes = steps.flatMap(({ id }) => results.get(id) ?? []);
  const last = outcomes.at(-1);
  const words =
    reply === undefined
      ? (last?.reply ?? ['There was nothing to do.'])
      : fillIn(reply, { ...scope(), output: last?.data ?? null });
  const parts = [...results].flatMap(([id, result]) =>
    result?.status === 'partial' && (result !== last || reply !== undefined) ? partOnly(`The step ${id}`, result) : [],
  );
  const partial = outcomes.find(({ status }) => status === 'partial');
  return {
    status: partial ? 'partial' : 'done',
    data: last?.data ?? null,
    error: partial?.error,
    reply: [...words, ...parts],
  };
}

/** Those that it refers to. Unless `after` says otherwise, effects and questions also keep their place in the list. */
function predecessors({ runtime }: Step, earlier: ChainStep[], step: ChainStep): string[] {
  const acts = ({ skill = '' }: ChainStep) => hasEffects(runtime.catalog.skills.get(skill)?.reach ?? 'risky');
  const ordered = step.after ?? earlier.filter((other) => acts(other) || acts(step)).map(({ id }) => id);
  return [...ordered, ...stepsUsedIn(step.args, step.ask, step.if)];
}

/** The failure of a step that would build on a result which is not known, or is only a part. */
function unusable(step: ChainStep, steps: ChainStep[], results: Map<string, Result>): Outcome | undefined {
  const used = stepsUsedIn(step.args, step.ask, step.if);
  for (const { id, allow_partial } of steps.filter((other) => used.includes(other.id))) {
    const result = results.get(id);
    const isPart = result?.status === 'partial' && !allow_partial;
    if (!result || (result.data !== undefined && !isPart)) continue;
    const cause = isPart ? partOnly(`The step ${id}`, result) : `The result of the step ${id} is not known.`;
    return { status: 'failed', reply: [`${cause} So ${step.id} and what follows did not run.`] };
  }
  return undefined;
}

async function take(
  chain: Step,
  step: ChainStep,
  results: Map<string, Result>,
  scope: Scope,
  gate: Gate,
): Promise<Result> {
  let skipped = stepsUsedIn(step.args, step.ask).some((id) => results.get(id) === null);
  try {
    skipped ||= step.if !== undefined && !holds(step.if, scope);
  } catch (error) {
    if (!(error instanceof SkillError)) throw error;
    return { status: 'failed', reply: [`I cannot tell whether ${step.id} is to run: ${error.message}.`] };
  }
  if (skipped) return chain.run(step.id, Outcome.nullable(), async () => null);
  if (step.skill === undefined)
    return chain.run(step.id, Outcome, (own) => askRequester(own, expandText(step.ask ?? '', scope), step.options));

  const given = JsonObject.parse(expand(step.args ?? {}, scope));
  const callee = chain.runtime.catalog.skills.get(step.skill);
  const args = callee ? JsonObject.parse(coerce(given, (await load(chain, callee.load())).body.input.schema)) : given;
  return gate(chain, step.id, { skill: step.skill, args });
}

async function askRequester(step: Step, text: string, choices: string[] | undefined): Promise<Outcome> {
  const question = { topic: 'ask', body: [text], private: step.lease.request.private, expiresMs: ANSWER_WITHIN_MS };
  const { last } = await ask(
    step,
    choices ? { ...question, kind: 'choice', options: choices } : { ...question, kind: 'form', options: ['answer'] },
  );
  const answer = last.value.replace(/^answer=/, '');
  return { status: 'done', data: { answer }, reply: [`You said: ${answer}`] };
}
