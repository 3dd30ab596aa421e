import { JsonObject } from '../base/json.ts';
import { coerce } from '../base/shape.ts';
import { SkillError } from '../base/skill-error.ts';
import { expand, expandText, type Scope } from '../base/template.ts';
import { labelFor } from '../base/words.ts';
import type { Directory } from '../request/directory.ts';
import { Outcome } from '../request/record.ts';
import type { Step, StepDeps } from '../request/step.ts';
import { type ChainStep, stepsUsedIn } from '../skill/bodies/chain.ts';
import { holds } from '../skill/bodies/condition.ts';
import { titleIn } from '../skill/heading.ts';
import { mayAct } from '../skill/skill.ts';
import { fillIn } from '../skill/wording.ts';
import { admitTo, load } from './authorize.ts';
import type { CallSkill, Cleared, GateStep } from './deps.ts';
import { type StepResult, StepRunner } from './runner.ts';
import { partOnly } from './stops.ts';

const ANSWER_WITHIN_MS = 86_400_000;

export async function runChain(chain: GateStep, cleared: Cleared, callSkill: CallSkill): Promise<Outcome> {
  const { steps = [], reply } = cleared.skill.manifest;
  const { skills } = chain.deps.config.catalog;
  // Check the rights for every step first, so that a chain is not refused half-way.
  if (chain.descendants.length === 0)
    for (const step of steps) if (step.skill && !step.if) await admitTo(chain, step.skill);

  const runner = new StepRunner(chain);
  const base = await scopeOf(chain, cleared);
  const scope = (): Scope => ({
    ...base,
    steps: Object.fromEntries([...runner.results].map(([id, result]) => [id, result?.data ?? null])),
  });
  const acts = ({ skill }: ChainStep) => mayAct(skills, skill);

  async function perform(step: ChainStep): Promise<StepResult> {
    const { id, skill, ask = '', options } = step;
    let isSkipped = stepsUsedIn(step.args, ask).some((used) => runner.results.get(used) === null);
    try {
      isSkipped ||= step.if !== undefined && !holds(step.if, scope());
    } catch (error) {
      if (!(error instanceof SkillError)) throw error;
      return { status: 'failed', reply: [`I cannot tell whether ${id} is to run: ${error.message}.`] };
    }
    if (isSkipped) return chain.run({ kind: 'other', id, result: Outcome.nullable() }, async () => null);
    if (!skill)
      return chain.run({ kind: 'question', id, result: Outcome }, (own) =>
        askRequester(own, expandText(ask, scope()), options),
      );

    const given = JsonObject.parse(expand(step.args ?? {}, scope()));
    const callee = skills.get(skill);
    const args = callee ? JsonObject.parse(coerce(given, (await load(chain, callee.load())).body.input.schema)) : given;
    return callSkill(chain, id, { skill, args });
  }

  const failure = await runner.run(
    steps.map((step, index) => ({
      id: step.id,
      label: step.skill ? titleIn(skills, step.skill) : labelFor(step.id),
      uses: stepsUsedIn(step.args, step.ask, step.if),
      // Unless `after` says otherwise, effects and questions keep their place in the list.
      after: step.after ?? steps.slice(0, index).flatMap((other) => (acts(other) || acts(step) ? other.id : [])),
      allowsPartial: step.allow_partial,
      perform: () => perform(step),
    })),
  );
  if (failure) return failure;

  const last = runner.outcomes.at(-1);
  const words =
    reply === undefined
      ? (last?.reply ?? ['There was nothing to do.'])
      : fillIn(reply, { ...scope(), output: last?.data ?? null });
  const parts = [...runner.results].flatMap(([id, result]) =>
    result?.status === 'partial' && (result !== last || reply !== undefined) ? partOnly(`The step ${id}`, result) : [],
  );
  return runner.conclude([...words, ...parts]);
}

/** What templates can refer to. The date is that on which the request came, in the person's zone. */
export async function scopeOf(
  { deps, origin }: Step<StepDeps & { directory: Directory }>,
  { frozen, skill }: Cleared,
): Promise<Scope> {
  const date = new Date(origin.sentAt).toLocaleDateString('sv', {
    timeZone: await deps.directory.timeZoneOf(origin.user),
  });
  const [year = '', month = '', day = ''] = date.split('-');
  return { input: JsonObject.parse(frozen.args), settings: skill.settings, now: { date, year, month, day } };
}

async function askRequester(step: Step, text: string, choices: string[] | undefined): Promise<Outcome> {
  const question = { topic: 'ask', body: [text], expiresMs: ANSWER_WITHIN_MS };
  const { last } = await step.ask(
    choices ? { ...question, kind: 'choice', options: choices } : { ...question, kind: 'form', options: ['answer'] },
  );
  const answer = last.value.replace(/^answer=/, '');
  return { status: 'done', data: { answer }, reply: [`You said: ${answer}`] };
}
