import { filesIn, note, type Part, plainText } from '../../base/content.ts';
import { isObject, Json, JsonObject } from '../../base/json.ts';
import { markdown } from '../../base/markdown.ts';
import { coerce } from '../../base/shape.ts';
import { expand, lookUp, type Scope, textOf } from '../../base/template.ts';
import { scopeOf } from '../../gate/chain.ts';
import type { Cleared } from '../../gate/deps.ts';
import { sharesOf } from '../../model/budget.ts';
import { askModel } from '../../model/model.ts';
import { strictSchema, withoutNulls } from '../../model/strict-schema.ts';
import { type Outcome, succeeded } from '../../request/record.ts';
import type { FixedCall } from '../../skill/bodies/agent.ts';
import { referencesOf } from '../../skill/bodies/chain.ts';
import { outline, showData } from '../../skill/show-data.ts';
import type { Skill } from '../../skill/skill.ts';
import { wordResult } from '../../skill/wording.ts';
import { contextOf } from '../context.ts';
import type { ConversationStep } from '../deps.ts';
import { fill } from './arguments.ts';
import { checkReadable, condense, modelIsDown } from './condense.ts';
import { type Done, Dossier, type Source } from './dossier.ts';
import { type Excerpt, excerptOf } from './excerpt.ts';
import { checkBudget } from './limits.ts';
import { type Brief, Loop } from './loop.ts';
import { askMove, promptFor, type Voice } from './move.ts';

const ANSWER_TOKENS = 600;
const MAX_POSTED_FILES = 10;

/** A sub-agent at work: the loop, with its author's prompt and skills. */
export class AgentRun {
  readonly #step: ConversationStep;
  readonly #cleared: Cleared;
  readonly #excerpt: Excerpt;

  constructor(step: ConversationStep, cleared: Cleared) {
    this.#step = step;
    this.#cleared = cleared;
    const room = sharesOf(step.deps.config.registry.model.context).instructions;
    this.#excerpt = excerptOf(cleared.instructions, textOf(cleared.frozen.args), room);
  }

  async run(): Promise<Outcome> {
    const { skill, frozen, body } = this.#cleared;
    const { first, last, thread } = skill.manifest.agent ?? {};
    const scope = await scopeOf(this.#step, this.#cleared);
    const step = this.#step;
    const room = sharesOf(step.deps.config.registry.model.context).result;
    const task = await condense(step, outline(frozen.args) || step.text, skill.manifest.description, room);

    const opening = await this.#callFixed('first', first, scope, frozen.mayLeak ?? false);
    if (opening) checkReadable(step, plainText(opening.outcome.reply));
    if (opening && !succeeded(opening.outcome)) return opening.outcome;
    const dossier = new Dossier(step, task, thread && !opening ? contextOf(step.deps, step.request) : undefined);
    if (opening) dossier.calls.push(opening);
    if (!(await new Loop(step, this.#briefWith(dossier)).run())) throw modelIsDown(step);

    const result = await this.#conclude(dossier);
    const hasRead =
      (await dossier.sources('')).length > 0 && referencesOf(last?.args).some(([name]) => name === 'output');
    const mayLeak = hasRead || (frozen.mayLeak ?? false);
    const closing = (await this.#callFixed('last', last, { ...scope, output: result }, mayLeak))?.outcome;
    if (closing && (!succeeded(closing) || closing.data === undefined)) return closing;
    const data = isObject(result) && isObject(closing?.data) ? { ...result, ...closing.data } : result;
    const words =
      wordResult(skill, body, frozen.args, data) ?? (typeof data === 'string' ? markdown(data) : showData(data));
    // The ledger's account of effects that did not succeed is reported whatever the model says.
    const caveats = [
      ...(dossier.isPartial ? ['This rests on a result that was only partial.'] : []),
      ...dossier.calls.flatMap(({ acts, outcome }) => (acts && !succeeded(outcome) ? outcome.reply : [])),
    ];
    return {
      status: caveats.length > 0 ? 'partial' : 'done',
      data,
      reply: [...words, ...caveats, ...filesFrom(dossier, skill), ...this.#shortfall],
    };
  }

  get #shortfall(): Part[] {
    const percent = Math.floor(this.#excerpt.share * 100);
    return percent < 100
      ? [
          note`Only ${`${percent}%`} of this skill’s instructions fitted the model’s prompt. An admin can raise model.context.`,
        ]
      : [];
  }

  #briefWith(dossier: Dossier): Brief {
    const { deps, origin } = this.#step;
    const {
      skill: { manifest, tools },
      instructions,
    } = this.#cleared;
    const listed = (manifest.agent?.skills ?? []).flatMap((name) => deps.config.catalog.skills.get(name) ?? []);
    return {
      dossier,
      limit: Math.min(manifest.agent?.max_steps ?? Number.POSITIVE_INFINITY, deps.config.registry.limits.steps),
      think: async (step) =>
        askMove(step, this.#voice, dossier, { skills: await deps.directory.offeredTo(origin, [...listed, ...tools]) }),
      prepare: async (step, wish) => {
        const { skill } = await deps.gate.open(step, wish.skill);
        const known: Source[] = [{ name: 'its prompt', kind: 'own', text: instructions }, this.#given];
        const given = { task: wish.task ?? '', unknown: undefined, sources: known };
        const { args, sources, mayLeak } = await fill(step, this.#voice, dossier, skill, given);
        return { picks: [{ skill: skill.name, exact: false, confirm: true, args, sources, mayLeak }] };
      },
      goesOn: () => true,
      isFatal: () => false,
    };
  }

  /** A model or an earlier step may have made its arguments out of what others wrote. */
  get #given(): Source {
    const { given, mayLeak } = this.#cleared.frozen;
    const isOfChain = this.#step.request.steps[this.#step.path.replace(/\/?[^/]*$/, '')]?.frozen !== undefined;
    const text = Object.values(given).flat().map(textOf).join('\n');
    return { name: 'what it was given', kind: mayLeak || isOfChain ? 'result' : 'own', text };
  }

  get #voice(): Voice {
    const { skill } = this.#cleared;
    const { model, temperature, seed, prompt } = skill.manifest.agent ?? {};
    const { text, share } = this.#excerpt;
    const more = share < 1 && skill.tools.length > 0 ? `\n(Parts are left out. The whole is in ${prompt}.)` : '';
    return { instructions: text + more, model, temperature, seed, priority: 'subtask' };
  }

  /** Only what passes the skill's `output` comes back. With no `output`, the result is text. */
  #conclude(dossier: Dossier): Promise<Json> {
    const { output } = this.#cleared.body;
    checkBudget(this.#step, 'result');
    return this.#step.run({ kind: 'model', id: 'result', result: Json }, async (step) => {
      const { model } = step.deps.config;
      const how = `Now give the result${output ? ' in JSON' : ''}. Claim no action that the results do not show.`;
      const prompt = {
        ...promptFor(step, this.#voice, '', [dossier.task, await dossier.quoted(), how]),
        name: 'result',
        maxTokens: ANSWER_TOKENS,
      };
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

  async #callFixed(id: string, call: FixedCall | undefined, scope: Scope, mayLeak: boolean): Promise<Done | undefined> {
    const lacks = referencesOf(call?.args).some((reference) => lookUp(reference.join('.'), scope) === undefined);
    if (!call || lacks) return undefined;
    const { skill } = call;
    const note = mayLeak ? 'Its values come from the model, after it read what others wrote.' : undefined;
    const args = JsonObject.parse(expand(call.args, scope));
    return {
      skill,
      args,
      acts: false,
      outcome: await this.#step.deps.gate.call(this.#step, id, { skill, args, confirm: true, mayLeak, note }),
    };
  }
}

/** What its own scripts made, each name in its last version. */
function filesFrom({ calls }: Dossier, { tools }: Skill): Part[] {
  const own = calls.filter(({ skill }) => tools.some(({ name }) => name === skill));
  const files = [
    ...new Map(own.flatMap(({ outcome }) => filesIn(outcome.reply)).map((file) => [file.name, file])).values(),
  ];
  const more =
    files.length > MAX_POSTED_FILES
      ? [`These are the last ${MAX_POSTED_FILES} of the ${files.length} files that it made.`]
      : [];
  return [...more, ...files.slice(-MAX_POSTED_FILES).map((file) => ({ file }))];
}
