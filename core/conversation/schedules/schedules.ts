import { digest, JsonObject } from '../../base/json.ts';
import { coerce, optionsIn, propertiesOf, requestArgumentOf, requiredOf } from '../../base/shape.ts';
import { SkillError } from '../../base/skill-error.ts';
import type { Channel, Origin } from '../../base/surface.ts';
import type { TimedTask, TimingOptions } from '../../base/time/sentence.ts';
import { inWords, occurrenceAfter, recurs, type Timing } from '../../base/time/timing.ts';
import { spaced } from '../../base/words.ts';
import type { Model, Urgency } from '../../model/model.ts';
import { hasEffects } from '../../policy/rules.ts';
import { parseArguments } from '../../routing/arguments.ts';
import { captionOf, headingOf, titleOf } from '../../skill/heading.ts';
import { actsUnasked, termsOf } from '../../skill/permission.ts';
import type { ScheduleSummary, Schedules, Task } from '../../skill/services.ts';
import type { Skill } from '../../skill/skill.ts';
import { FORMAT } from '../../storage/records.ts';
import type { ConversationDeps } from '../deps.ts';
import { nextAfter } from './fire.ts';
import { readSchedules, type Schedule, type StoredSchedule, scheduleIndexes, scheduleWrite } from './record.ts';

const MAX_PER_PERSON = 50;
const SHOWN_RUNS = 3;

interface Caller {
  origin: Origin;
  skill: string;
  stepKey: string;
  signal: AbortSignal;
}

export class PersonSchedules implements Schedules {
  readonly #deps: ConversationDeps;
  readonly #caller: Caller;

  constructor(deps: ConversationDeps, caller: Caller) {
    this.#deps = deps;
    this.#caller = caller;
  }

  async readTiming(text: string, options?: TimingOptions): Promise<TimedTask> {
    const { user, sentAt, late } = this.#caller.origin;
    const { readTiming } = await import('../../base/time/sentence.ts');
    return readTiming(
      text,
      late ? sentAt : this.#deps.requests.now(),
      await this.#deps.directory.timeZoneOf(user),
      options,
    );
  }

  async readTask(words: string): Promise<Task> {
    const { router, catalog, model } = this.#deps.config;
    const urgency = { priority: 'reply', signal: this.#caller.signal } as const;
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
    if ((await this.#deps.directory.offeredTo(this.#caller.origin, [skill])).length === 0)
      throw new SkillError('refused', `You may not use ${skill.name} here.`);
    if (skill.manifest.access?.schedules)
      throw new SkillError('refused', 'A schedule cannot make or change schedules.');
    const { input } = (await skill.load()).body;
    const whole = requestArgumentOf(input.schema);
    const said = { ...(whole && { [whole]: words }), ...pick.args };
    const given = pick.line === undefined ? said : parseArguments(pick.line, input.schema, requiredOf(input.schema));
    const isLacking = pick.loose && !input.check(coerce(given ?? {}, input.schema)).ok;
    const found = model && isLacking ? await this.#foundBy(model, skill, words, urgency) : {};
    const args = JsonObject.parse(coerce({ ...found, ...given }, input.schema));
    const checked = input.check(args);
    if (!checked.ok)
      throw new SkillError(
        'invalid',
        `${skill.name} cannot run so (${checked.problems[0]?.message}). Give its arguments: !${skill.name} key=value`,
      );
    // The gate judges each run. This spares the person a schedule that would only ever be refused.
    const terms = skill.entries.length === 0 ? termsOf(skill, args) : undefined;
    // A skill may respell free text before the rules see it.
    const isFinal = (name: string) =>
      typeof args[name] === 'number' || optionsIn(propertiesOf(input.schema).get(name) ?? {}).includes(`${args[name]}`);
    const isJudged = skill.rules.every(({ when = {} }) => Object.keys(when).every(isFinal));
    if (terms && isJudged && !(await this.#deps.directory.hasRole(this.#caller.origin.user, terms.allow)))
      throw new SkillError('refused', `You may not do that with ${skill.name}. It is for ${terms.allow.join(' or ')}.`);
    return { skill: skill.name, args };
  }

  async #foundBy(model: Model, skill: Skill, words: string, urgency: Urgency): Promise<JsonObject> {
    const { statedArguments } = await import('../../routing/stated-arguments.ts');
    const { directory, requests } = this.#deps;
    const moment = { now: requests.now(), zone: await directory.timeZoneOf(this.#caller.origin.user) };
    return statedArguments(model, await skill.fillable(), words, { urgency, moment, mayWrite: true });
  }

  async readChannel(name: string, task: Task): Promise<Channel> {
    const { origin } = this.#caller;
    const { surfaces, config, directory } = this.#deps;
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

  async add(task: Task, timing: Timing, to?: Channel): Promise<ScheduleSummary> {
    const { origin, skill, stepKey } = this.#caller;
    const own = await this.#in(scheduleIndexes.owner(origin));
    if (own.filter(({ schedule }) => schedule.nextAt !== undefined).length >= MAX_PER_PERSON) {
      throw new SkillError('invalid', `You have ${MAX_PER_PERSON} schedules, which is the limit. Cancel some.`);
    }
    const hash = digest(stepKey);
    const schedule: Schedule = {
      format: FORMAT,
      id: hash.slice(0, 6),
      origin,
      maker: skill,
      task,
      title: 'skill' in task ? this.#titleOf(task) : undefined,
      to,
      timing,
      nextAt: timing.at,
      skips: [],
    };
    await this.#deps.requests.store.commit([
      scheduleWrite({ key: `schedule:${hash.slice(0, 20)}`, version: 0, schedule }),
    ]);
    return this.#summary(schedule);
  }

  #titleOf({ skill, args }: { skill: string; args: JsonObject }): string {
    const manifest = this.#deps.config.catalog.skills.get(skill)?.manifest ?? { description: skill };
    return captionOf(headingOf(manifest, this.#deps.secrets.mask(args)));
  }

  async list(): Promise<ScheduleSummary[]> {
    return (await this.#visible()).map(({ schedule }) => this.#summary(schedule));
  }

  async find(which: string | undefined, among: (schedule: ScheduleSummary) => boolean): Promise<ScheduleSummary> {
    const byId = which ? await this.#withId(which.toLowerCase()) : undefined;
    const all = (byId ? [this.#summary(byId.schedule)] : await this.list()).filter(among);
    const isMeant = ({ id, what, skill, owner }: ScheduleSummary) =>
      which
        ? id === which.toLowerCase() || spaced(`${skill ?? ''} ${what}`).includes(spaced(which))
        : owner === this.#caller.origin.user;
    const [found, another] = all.filter(isMeant);
    if (found && !another) return found;
    const known = (found ? all.filter(isMeant) : all).map(({ id, what }) => `${id} (${what})`).join(', ');
    throw new SkillError('invalid', known ? `Say which, by its id: ${known}.` : 'Nothing like that is scheduled here.');
  }

  cancel(id: string): Promise<ScheduleSummary> {
    return this.#change(id, (schedule) => ({ ...schedule, nextAt: undefined }), false);
  }

  skip(id: string, on?: number): Promise<ScheduleSummary> {
    return this.#change(id, (schedule) => {
      const { timing, nextAt } = schedule;
      const dayOf = (at: number) => new Date(at).toLocaleDateString('sv', { timeZone: timing.zone });
      const skips =
        on === undefined
          ? [nextAt ?? []].flat()
          : occurrencesAround(timing, on).filter((at) => dayOf(at) === dayOf(on) && at > this.#deps.requests.now());
      if (skips.length === 0) throw new SkillError('invalid', `${id} has no run then.`);
      const skipping = { ...schedule, skips: [...schedule.skips, ...skips] };
      return {
        ...skipping,
        nextAt: nextAt !== undefined && skips.includes(nextAt) ? nextAfter(skipping, nextAt) : nextAt,
      };
    });
  }

  snooze(id: string, until: number): Promise<ScheduleSummary> {
    return this.#change(id, (schedule) => {
      const { task, timing, nextAt = Number.POSITIVE_INFINITY } = schedule;
      if ('skill' in task && nextAt > until)
        throw new SkillError('invalid', `${id} has no run before then to put off.`);
      return { ...schedule, nextAt: until, timing: recurs(timing) ? timing : { ...timing, at: until } };
    });
  }

  async #change(id: string, edit: (schedule: Schedule) => Schedule, listed = true): Promise<ScheduleSummary> {
    for (;;) {
      const stored = await this.#withId(id);
      if (!stored) throw new SkillError('not_found', `There is no schedule ${id} here.`);
      if (!(await this.#deps.directory.hasRole(this.#caller.origin.user, [stored.schedule.origin.user, 'admin']))) {
        throw new SkillError('refused', `Only its owner or an admin can change ${id}.`);
      }
      const schedule = edit(stored.schedule);
      if (await this.#deps.requests.store.commit([scheduleWrite({ ...stored, schedule }, listed)]))
        return this.#summary(schedule);
    }
  }

  async #visible(): Promise<StoredSchedule[]> {
    const { origin: here } = this.#caller;
    const { visibility } = this.#deps;
    if (!visibility.isConfidential(here)) {
      const found = await Promise.all(
        visibility.channelsSeenFrom(here).map((channel) => this.#in(scheduleIndexes.channel({ ...here, channel }))),
      );
      const once = new Map(found.flat().map((stored) => [stored.key, stored]));
      return [...once.values()].filter(({ schedule }) => this.#shows(schedule));
    }
    // An admin has to be able to stop a skill's schedule, also one that no channel lists.
    const isUnlisted = ({ schedule: { origin, task } }: StoredSchedule) =>
      origin.user !== here.user && 'skill' in task && visibility.isUnlisted(origin, task.skill);
    const others = await readSchedules(this.#deps.requests.store, await this.#keysForAdmin());
    return [...(await this.#in(scheduleIndexes.owner(here))), ...others.filter(isUnlisted)];
  }

  async #withId(id: string): Promise<StoredSchedule | undefined> {
    const keys = (await this.#keysForAdmin()).filter((key) => key.startsWith(`schedule:${id}`));
    const hasId = ({ schedule }: StoredSchedule) => schedule.id === id;
    return (await readSchedules(this.#deps.requests.store, keys)).find(hasId) ?? (await this.#visible()).find(hasId);
  }

  /** Those of all schedules that are still due, if the caller is an admin. */
  async #keysForAdmin(): Promise<string[]> {
    const { directory, config, requests } = this.#deps;
    if (!(await directory.hasRole(this.#caller.origin.user, ['admin']))) return [];
    return (
      await Promise.all(config.registry.surfaces.map(({ name }) => requests.store.range(scheduleIndexes.due(name))))
    ).flat();
  }

  #shows({ origin, task, to }: Schedule): boolean {
    return [origin, { ...origin, channel: to?.id ?? origin.channel }].some((place) =>
      this.#deps.visibility.showsSchedule(this.#caller.origin, place, 'skill' in task ? task.skill : undefined),
    );
  }

  async #in(index: string): Promise<StoredSchedule[]> {
    return readSchedules(this.#deps.requests.store, await this.#deps.requests.store.range(index));
  }

  #summary(schedule: Schedule): ScheduleSummary {
    const { id, origin, task, timing, nextAt, firedAt = null } = schedule;
    const runs: number[] = [];
    for (let at = nextAt; at !== undefined && runs.length < SHOWN_RUNS; at = nextAfter(schedule, at)) runs.push(at);
    // The owner may see what they have just asked for. A private skill's reply goes by DM anyway.
    const isShown = origin.id === this.#caller.origin.id || this.#shows(schedule);
    const hidden = 'skill' in task ? `${task.skill} (private)` : 'a private reminder';
    return {
      id,
      owner: origin.user,
      what: isShown ? ('say' in task ? task.say : this.#titleOf(task)) : hidden,
      skill: 'skill' in task ? task.skill : null,
      is_reminder: 'say' in task,
      channel: (isShown && schedule.to?.name) || null,
      recurrence: timing.words ?? '',
      next: runs.map((at) => inWords(at, timing.zone)),
      next_at: nextAt === undefined ? null : new Date(nextAt).toISOString(),
      fired_at: firedAt,
    };
  }
}

function occurrencesAround(timing: Timing, moment: number): number[] {
  const day = 26 * 3_600_000;
  const found: number[] = [];
  for (
    let at = occurrenceAfter(timing, moment - day);
    at !== undefined && at < moment + day;
    at = occurrenceAfter(timing, at)
  )
    found.push(at);
  return found;
}
