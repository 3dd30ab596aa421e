import { z } from 'zod';
import { type Part, plainText } from '../../base/content.ts';
import { digest, isObject, Json, JsonObject } from '../../base/json.ts';
import { markdown } from '../../base/markdown.ts';
import { coerce } from '../../base/shape.ts';
import { expand, lookUp, type Scope } from '../../base/template.ts';
import { scopeOf } from '../../gate/chain.ts';
import type { Cleared } from '../../gate/deps.ts';
import { StepRunner } from '../../gate/runner.ts';
import { asData, DATA_RULE, fit, sharesOf } from '../../model/budget.ts';
import { askModel, askModelFor, type Prompt } from '../../model/model.ts';
import { strictSchema, withoutNulls } from '../../model/strict-schema.ts';
import { hasEffects } from '../../policy/rules.ts';
import { attachmentsOf, Outcome, succeeded } from '../../request/record.ts';
import { Stop } from '../../request/step.ts';
import type { FixedCall } from '../../skill/bodies/agent.ts';
import { referencesOf } from '../../skill/bodies/chain.ts';
import type { Skill } from '../../skill/skill.ts';
import { outline, wordData, wordResult } from '../../skill/wording.ts';
import { bind } from '../bind.ts';
import type { ConversationStep } from '../deps.ts';
import { condense, modelIsDown } from './condense.ts';
import { checkBudget } from './limits.ts';

const FINISH = 'finish';
const NOTE_TOKENS = 120;
const ANSWER_TOKENS = 600;

const Thought = z.object({ learnt: z.string().default(''), next: z.string(), task: z.string().default('') });

/** A sub-agent at work. Of its history it keeps the latest result in full, and one note for each before that. */
export class AgentRun {
  readonly #step: ConversationStep;
  readonly #cleared: Cleared;
  readonly #runner: StepRunner;
  readonly #notes: string[] = [];
  #task = '';
  #latest = '';
  #isPartial = false;
  /** The ledger's account of effects that did not succeed. It is reported whatever the model says. */
  readonly #mishaps: Part[] = [];

  constructor(step: ConversationStep, cleared: Cleared) {
    this.#step = step;
    this.#cleared = cleared;
    this.#runner = new StepRunner(step);
  }

  async run(): Promise<Outcome> {
    const { skill, frozen, body } = this.#cleared;
    const { first, last } = skill.manifest.agent ?? {};
    const scope = await scopeOf(this.#step, this.#cleared);
    this.#task = await condense(this.#step, outline(frozen.args) || this.#step.text, skill.manifest.description);

    const opening = await this.#callFixed('first', first, scope);
    if (opening && !succeeded(opening)) return opening;
    if (opening) await this.#observe(first?.skill ?? '', opening);
    const ending = await this.#explore();
    if (ending) return ending;

    const result = await this.#conclude();
    const closing = await this.#callFixed('last', last, { ...scope, output: result });
    if (closing && (!succeeded(closing) || closing.data === undefined)) return closing;
    const data = isObject(result) && isObject(closing?.data) ? { ...result, ...closing.data } : result;
    const words = skill.manifest.reply
      ? wordResult(skill, body, frozen.args, data)
      : typeof data === 'string'
        ? markdown(data)
        : wordData(data);
    const caveats = [...(this.#isPartial ? ['This rests on a result that was only partial.'] : []), ...this.#mishaps];
    return { status: caveats.length > 0 ? 'partial' : 'done', data, reply: [...words, ...caveats] };
  }

  /** Lets the model call skills until it has enough. Resolves to an outcome if a person has put an end to it. */
  async #explore(): Promise<Outcome | undefined> {
    const step = this.#step;
    const { deps, origin } = step;
    const { manifest, tools } = this.#cleared.skill;
    const listed = (manifest.agent?.skills ?? []).flatMap((name) => deps.config.catalog.skills.get(name) ?? []);
    const skills = await deps.directory.offeredTo(origin, [...listed, ...tools]);
    const limit = Math.min(manifest.agent?.max_steps ?? Number.POSITIVE_INFINITY, deps.config.registry.limits.steps);
    const tried = new Set<string>();

    for (let turn = 1; skills.length > 0 || step.child(`think${turn}`).hasBegun; turn++) {
      checkBudget(step, `think${turn}`);
      const { learnt, next, task } = await step.run({ kind: 'model', id: `think${turn}`, result: Thought }, (own) =>
        this.#think(own, skills),
      );
      if (next === FINISH) break;
      if (turn > limit) throw new Stop('failed', `I stopped at the limit of ${limit} steps.`);
      const data = [this.#task, ...this.#notes, this.#latest].join('\n');
      const args = await bind(
        step,
        { skill: next, exact: false },
        { id: `bind${turn}`, text: task || this.#task, data },
      );
      // A repeated call means that the model is looping. Stop, so that no effect is repeated.
      if (tried.has(digest([next, args]))) break;
      tried.add(digest([next, args]));
      const outcome = await this.#call(`act${turn}`, next, args);
      if (['denied', 'cancelled', 'expired'].includes(outcome.status)) return outcome;
      if (!succeeded(outcome) && hasEffects(skills.find(({ name }) => name === next)?.reach ?? 'risky'))
        this.#mishaps.push(...outcome.reply);
      if (this.#latest) this.#notes.push(fit(learnt || this.#latest, NOTE_TOKENS));
      await this.#observe(next, outcome);
    }
    return undefined;
  }

  async #think(step: ConversationStep, skills: Skill[]): Promise<z.infer<typeof Thought>> {
    const choices = skills.map(({ name, manifest }) => `- ${name}: ${manifest.description}`);
    const how = `Decide the next step. Answer in JSON: "learnt" is what the latest result adds, in one sentence; "next" is one of
${choices.join('\n')}
- ${FINISH}: you have what you need
and "task" is what that step is to do, with every name that it needs.`;
    const schema = Thought.extend({ next: z.enum([FINISH, ...skills.map(({ name }) => name)]) });
    const thought = await askModelFor(step.deps.config.model, schema, this.#prompt(step, 'think', how, 250));
    if (!thought) throw modelIsDown(step);
    return thought;
  }

  /** Only what passes the skill's `output` comes back. With no `output`, the result is text. */
  #conclude(): Promise<Json> {
    const { output } = this.#cleared.body;
    checkBudget(this.#step, 'result');
    return this.#step.run({ kind: 'model', id: 'result', result: Json }, async (step) => {
      const { model } = step.deps.config;
      const how = `Now give the result${output ? ' in JSON' : ''}. Claim no action that the results do not show.`;
      const prompt = this.#prompt(step, 'result', how, ANSWER_TOKENS);
      const onText = (draft: string) => step.report({ draft });
      const result = output
        ? model &&
          (await askModel(model, { ...prompt, schema: strictSchema(output.schema, 'demanded') }, (answer) => {
            const checked = output.check(coerce(withoutNulls(answer), output.schema));
            return checked.ok
              ? { ok: true, value: Json.parse(checked.value) }
              : { ok: false, complaint: checked.problems.map(({ message }) => message).join('; ') };
          }))
        : ((await model?.complete({ ...prompt, onText }))?.text ?? '');
      if (!result) throw modelIsDown(step);
      return result;
    });
  }

  #prompt(step: ConversationStep, name: string, how: string, maxTokens: number): Prompt {
    const { instructions, skill } = this.#cleared;
    const { model, temperature, seed } = skill.manifest.agent ?? {};
    const shares = sharesOf(step.deps.config.registry.model.context);
    const shown = fit(instructions, shares.instructions);
    const more = shown === instructions ? '' : `\n(These instructions go on in ${skill.manifest.agent?.prompt}.)`;
    const notes = this.#notes.map((note) => fit(note, Math.floor(shares.notes / this.#notes.length)));
    const attached = attachmentsOf(step.request).map((file) => `attached: ${file.name}`);
    const results = this.#latest ? [asData([...notes, this.#latest].join('\n'))] : [];
    const turns: Prompt['turns'] = [
      { role: 'system', content: `${shown}${more}\n\n${DATA_RULE}` },
      { role: 'user', content: [this.#task, ...attached, ...results, how].join('\n') },
    ];
    return { name, turns, maxTokens, model, temperature, seed, ...step.urgency('subtask') };
  }

  async #observe(skill: string, { status, reply, data }: Outcome): Promise<void> {
    this.#isPartial ||= status === 'partial' || (isObject(data) && data.truncated === true);
    this.#latest = `${skill} (${status}): ${await condense(this.#step, plainText(reply), this.#task)}`;
  }

  async #callFixed(id: string, call: FixedCall | undefined, scope: Scope): Promise<Outcome | undefined> {
    const lacks = referencesOf(call?.args).some((reference) => lookUp(reference.join('.'), scope) === undefined);
    return call && !lacks ? this.#call(id, call.skill, JsonObject.parse(expand(call.args, scope))) : undefined;
  }

  async #call(id: string, skill: string, args: JsonObject): Promise<Outcome> {
    const perform = () => this.#step.deps.gate.call(this.#step, id, { skill, args, confirm: true });
    await this.#runner.run([{ id, label: skill, mayFail: true, perform }]);
    return Outcome.parse(this.#runner.results.get(id));
  }
}
