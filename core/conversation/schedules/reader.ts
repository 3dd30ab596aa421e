import { JsonObject } from '../../base/json.ts';
import { coerce, optionsIn, propertiesOf, requestArgumentOf, requiredOf } from '../../base/shape.ts';
import { SkillError } from '../../base/skill-error.ts';
import type { Channel, Origin } from '../../base/surface.ts';
import type { TimedTask, TimingOptions } from '../../base/time/sentence.ts';
import type { Model, Urgency } from '../../model/model.ts';
import { hasEffects } from '../../policy/rules.ts';
import { parseArguments } from '../../routing/arguments.ts';
import { titleOf } from '../../skill/heading.ts';
import { actsUnasked, termsOf } from '../../skill/permission.ts';
import type { Schedules, Task } from '../../skill/services.ts';
import type { Skill } from '../../skill/skill.ts';
import type { ConversationDeps } from '../deps.ts';

type Reading = Pick<Schedules, 'readTiming' | 'readTask' | 'readChannel'>;

/** Reads the time, the task and the channel of a schedule out of a person's words. */
export function scheduleReader(deps: ConversationDeps, origin: Origin, signal: AbortSignal): Reading {
  async function readTiming(text: string, options?: TimingOptions): Promise<TimedTask> {
    const { user, sentAt, late } = origin;
    const { readTiming } = await import('../../base/time/sentence.ts');
    return readTiming(text, late ? sentAt : deps.requests.now(), await deps.directory.timeZoneOf(user), options);
  }

  async function readTask(words: string): Promise<Task> {
    const { router, catalog, model } = deps.config;
    const urgency = { priority: 'reply', signal } as const;
    const {
      verdict,
      parts,
      candidates: [best],
    } = await router.route(words, { urgency });
    const isRead = best && best.line === undefined && verdict !== 'none';
    const read = isRead ? await router.interpret(parts ?? [{ skill: best.skill, text: words }], {}) : undefined;
    const [pick = best, another] = read?.picks ?? [];
    if (another) throw new SkillError('invalid', 'Schedule one thing at a time.');
    const skill = catalog.skills.get(pick?.skill ?? '');
    // Nobody would see a guess before it had its effect.
    const isGuess = skill && (verdict === 'unsure' ? hasEffects(skill.reach) : !pick?.exact && actsUnasked(skill));
    const isUnclear = read && (read.objection ?? read.otherTime ?? read.unused[0] ?? pick?.doubts ?? pick?.when);
    if (!pick || !skill || verdict === 'none' || isGuess || isUnclear) {
      throw new SkillError(
        'invalid',
        `I cannot tell which skill "${words}" needs. Name it, as in: every day at 9 !name key=value`,
      );
    }
    if ((await deps.directory.offeredTo(origin, [skill])).length === 0)
      throw new SkillError('refused', `You may not use ${skill.name} here.`);
    if (skill.manifest.access?.schedules)
      throw new SkillError('refused', 'A schedule cannot make or change schedules.');
    const { input } = (await skill.load()).body;
    const whole = requestArgumentOf(input.schema);
    const said = { ...(whole && { [whole]: words }), ...pick.args };
    const given = pick.line === undefined ? said : parseArguments(pick.line, input.schema, requiredOf(input.schema));
    const isLacking = pick.loose && !input.check(coerce(given ?? {}, input.schema)).ok;
    const found = model && isLacking ? await foundBy(model, skill, words, urgency) : {};
    const args = JsonObject.parse(coerce({ ...found, ...given }, input.schema));
    const checked = input.check(args);
    if (!checked.ok)
      throw new SkillError(
        'invalid',
        `${skill.name} cannot run with those arguments (${checked.problems[0]?.message}). Give its arguments: !${skill.name} key=value`,
      );
    // The gate judges each run. This spares the person a schedule that would only ever be refused.
    const terms = skill.entries.length === 0 ? termsOf(skill, args) : undefined;
    // A skill may respell free text before the rules see it.
    const isFinal = (name: string) =>
      typeof args[name] === 'number' || optionsIn(propertiesOf(input.schema).get(name) ?? {}).includes(`${args[name]}`);
    const isJudged = skill.rules.every(({ when = {} }) => Object.keys(when).every(isFinal));
    if (terms && isJudged && !(await deps.directory.hasRole(origin.user, terms.allow)))
      throw new SkillError('refused', `You may not do that with ${skill.name}. It is for ${terms.allow.join(' or ')}.`);
    return { skill: skill.name, args };
  }

  async function foundBy(model: Model, skill: Skill, words: string, urgency: Urgency): Promise<JsonObject> {
    const { statedArguments } = await import('../../routing/stated-arguments.ts');
    const { directory, requests } = deps;
    const moment = { now: requests.now(), zone: await directory.timeZoneOf(origin.user) };
    return statedArguments(model, await skill.fillable(), words, { urgency, moment, mayWrite: true });
  }

  async function readChannel(name: string, task: Task): Promise<Channel> {
    const { surfaces, config, directory } = deps;
    const bare = name.replace(/^#/, '');
    const channel = await surfaces.get(origin.surface).findChannel?.(origin, bare);
    // One answer for every cause, so that it tells nothing of a private channel.
    if (!channel)
      throw new SkillError(
        'refused',
        `I cannot post in #${bare} for you. Both you and I must be in it, and free to post.`,
      );
    const skill = 'skill' in task ? config.catalog.skills.get(task.skill) : undefined;
    const there = { ...origin, channel: channel.id, parent: undefined, direct: false };
    if (skill && (skill.manifest.private || (await directory.offeredTo(there, [skill])).length === 0))
      throw new SkillError('refused', `“${titleOf(skill.manifest)}” may not answer in #${channel.name}.`);
    return channel;
  }

  return { readTiming, readTask, readChannel };
}
