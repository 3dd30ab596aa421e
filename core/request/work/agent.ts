import { z } from 'zod';
import { type Part, plainText } from '../../content.ts';
import { digest, isObject, Json, JsonObject } from '../../json.ts';
import { markdown } from '../../markdown.ts';
import { asData, DATA_RULE, fit, sharesOf } from '../../memory/budget.ts';
import { askModel, askModelFor, type Prompt, withoutThinking } from '../../model/model.ts';
import { strictSchema, withoutNulls } from '../../model/strict-schema.ts';
import { offeredTo } from '../../policy/permission.ts';
import { hasEffects } from '../../policy/rules.ts';
import type { FixedCall } from '../../skill/bodies/agent.ts';
import { referencesOf } from '../../skill/bodies/chain.ts';
import { coerce } from '../../skill/shape.ts';
import type { Skill } from '../../skill/skill.ts';
import { expand, lookUp, type Scope } from '../../skill/template.ts';
import { outline, wordData, wordResult } from '../../skill/wording.ts';
import type { Cleared } from '../authorize.ts';
import { bind } from '../bind.ts';
import { attachmentsOf, type Outcome } from '../record.ts';
import { type Step, Stop, succeeded } from '../step.ts';
import { showSteps } from './board.ts';
import { condense, modelIsDown } from './condense.ts';
import { checkBudget, type Gate, scopeOf } from './work.ts';

const FINISH = 'finish';
const NOTE_TOKENS = 120;
const ANSWER_TOKENS = 600;

const Thought = z.object({ learnt: z.string().default(''), next: z.string(), task: z.string().default('') });

/** A sub-agent at work. Of its history it keeps the latest result in full, and one note for each before that. */
export class AgentRun {
  readonly #step: Step;
  readonly #cleared: Cleared;
  readonly #gate: Gate;
  readonly #calls: { id: string; label: string }[] = [];
  readonly #notes: string[] = [];
  #task = '';
  #latest = '';
  #isPartial = false;
  /** What the ledger says of effects that did not come off, whatever the model makes of them. */
  readonly #mishaps: Part[] = [];

  constructor(step: Step, cleared: Cleared, gate: Gate) {
    this.#step = step;
    this.#cleared = cleared;
    this.#gate = gate;
  }

  async run(): Promise<Outcome> {
    const { skill, frozen, body } = this.#cleared;
    const { first, last } = skill.manifest.agent ?? {};
    const scope = await scopeOf(this.#step, JsonObject.parse(frozen.args), skill.settings);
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
    const { runtime, message } = step;
    const { manifest, tools } = this.#cleared.skill;
    const listed = (manifest.agent?.skills ?? []).flatMap((name) => runtime.catalog.skills.get(name) ?? []);
    const skills = await offeredTo(runtime, message, [...listed, ...tools]);
    const limit = Math.min(manifest.agent?.max_steps ?? Number.POSITIVE_INFINITY, runtime.registry.limits.steps);
    const tried = new Set<string>();

    for (let turn = 1; skills.length > 0 || step.child(`think${turn}`).hasBegun; turn++) {
      checkBudget(step, `think${turn}`);
      const { learnt, next, task } = await step.run(`think${turn}`, Thought, (own) => this.#think(own, skills));
      if (next === FINISH) break;
      if (turn > limit) throw new Stop('failed', `I stopped at the limit of ${limit} steps.`);
      const data = [this.#task, ...this.#notes, this.#latest].join('\n');
      const args = await bind(
        step,
        { skill: next, exact: false },
        { id: `bind${turn}`, text: task || this.#task, data },
      );
      // A model that goes round in circles has nothing more to find, and must not repeat an effect.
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

  async #think(step: Step, skills: Skill[]): Promise<z.infer<typeof Thought>> {
    const choices = skills.map(({ name, manifest }) => `- ${name}: ${manifest.description}`);
    const how = `Decide the next step. Answer in JSON: "learnt" is what the latest result adds, in one sentence; "next" is one of
${choices.join('\n')}
- ${FINISH}: you have what you need
and "task" is what that step is to do, with every name that it needs.`;
    const schema = Thought.extend({ next: z.enum([FINISH, ...skills.map(({ name }) => name)]) });
    const thought = await askModelFor(step.runtime.model, schema, this.#prompt(step, 'think', how, 250));
    if (!thought) throw modelIsDown(step);
    return thought;
  }

  /** Only what passes the skill's `output` comes back. With no `output`, the result is text. */
  #conclude(): Promise<Json> {
    const { output } = this.#cleared.body;
    checkBudget(this.#step, 'result');
    return this.#step.run('result', Json, async (step) => {
      const { model } = step.runtime;
      const how = `Now give the result${output ? ' in JSON' : ''}. Claim no action that the results do not show.`;
      const prompt = this.#prompt(step, 'result', how, ANSWER_TOKENS);
      const onText = (soFar: string) => Object.assign(step.lease, { activity: { draft: withoutThinking(soFar) } });
      const result = output
        ? model &&
          (await askModel(model, { ...prompt, schema: strictSchema(output.schema, 'demanded') }, (answer) => {
            const checked = output.check(coerce(withoutNulls(answer), output.schema));
            return checked.ok
              ? { ok: true, value: Json.parse(checked.value) }
              : { ok: false, complaint: checked.problems.map(({ message }) => message).join('; ') };
          }))
        : withoutThinking((await model?.complete({ ...prompt, onText }))?.text ?? '');
      if (!result) throw modelIsDown(step);
      return result;
    });
  }

  #prompt(step: Step, name: string, how: string, maxTokens: number): Prompt {
    const { instructions, skill } = this.#cleared;
    const { model, temperature, seed } = skill.manifest.agent ?? {};
    const shares = sharesOf(step.runtime.registry.model.context);
    const shown = fit(instructions, shares.instructions);
    const more = shown === instructions ? '' : `\n(These instructions go on in ${skill.manifest.agent?.prompt}.)`;
    const notes = this.#notes.map((note) => fit(note, Math.floor(shares.notes / this.#notes.length)));
    const attached = attachmentsOf(step.lease.request).map((file) => `attached: ${file.name}`);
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

  #call(id: string, skill: string, args: JsonObject): Promise<Outcome> {
    this.#calls.push({ id, label: skill });
    showSteps(this.#step, [...this.#calls]);
    return this.#gate(this.#step, id, { skill, args, confirm: true });
  }
}
