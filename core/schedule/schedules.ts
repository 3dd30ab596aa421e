import { digest, JsonObject } from '../json.ts';
import { hasRole, offeredTo } from '../policy/permission.ts';
import { hasEffects } from '../policy/rules.ts';
import { parseArguments } from '../routing/arguments.ts';
import { fillArguments } from '../routing/fill.ts';
import { spaced } from '../routing/words.ts';
import type { Runtime } from '../runtime.ts';
import { SkillError } from '../skill/result.ts';
import { coerce, requiredOf } from '../skill/shape.ts';
import { isConfidential, type Message } from '../surface.ts';
import type { TimedTask, TimingOptions } from '../time/sentence.ts';
import { inWords, occurrenceAfter, recurs, type Timing } from '../time/timing.ts';
import { timeZoneOf } from '../time-zone.ts';
import { nextAfter } from './fire.ts';
import {
  readSchedules,
  type Schedule,
  type StoredSchedule,
  scheduleIndexes,
  scheduleWrite,
  type Task,
} from './record.ts';

const MAX_PER_PERSON = 50;
const SHOWN_RUNS = 3;

/** A schedule as a person is shown it. */
export interface ScheduleSummary {
  id: string;
  owner: string;
  what: string;
  is_reminder: boolean;
  /** Empty if it is due once. */
  recurrence: string;
  /** The coming occurrences, in words with their zone. Empty for a reminder that has fired. */
  next: string[];
  /** The first of them, in ISO 8601. */
  next_at: string | null;
  fired_at: number | null;
}

interface Caller {
  message: Message;
  skill: string;
  stepKey: string;
  signal: AbortSignal;
}

/** Reminders and scheduled skills, as one person may see and change them from where they are. */
export class Schedules {
  readonly #runtime: Runtime;
  readonly #caller: Caller;

  constructor(runtime: Runtime, caller: Caller) {
    this.#runtime = runtime;
    this.#caller = caller;
  }

  /** Finds the time in a text, counted from when the person wrote it. Throws a question if that is unclear. */
  async readTiming(text: string, options?: TimingOptions): Promise<TimedTask> {
    const { user, sentAt, late } = this.#caller.message;
    const { readTiming } = await import('../time/sentence.ts');
    return readTiming(text, late ? sentAt : this.#runtime.now(), await timeZoneOf(this.#runtime, user), options);
  }

  /** The call that some words ask for, if it is beyond doubt, complete and open to this person. */
  async readTask(words: string): Promise<Task> {
    const { router, catalog, model } = this.#runtime;
    const urgency = { priority: 'reply', signal: this.#caller.signal } as const;
    const {
      verdict,
      candidates: [pick],
    } = await router.route(words, urgency);
    const skill = catalog.skills.get(pick?.skill ?? '');
    if (!pick || !skill || verdict === 'none' || (verdict === 'unsure' && hasEffects(skill.reach))) {
      throw new SkillError(
        'invalid',
        `I cannot tell which skill "${words}" needs. Name it, as in: every day at 9 !name key=value`,
      );
    }
    if ((await offeredTo(this.#runtime, this.#caller.message, [skill])).length === 0)
      throw new SkillError('refused', `You may not use ${skill.name} here.`);
    if (skill.manifest.access?.schedules)
      throw new SkillError('refused', 'A schedule cannot make or change schedules.');
    const { input } = (await skill.load()).body;
    const given =
      pick.line === undefined ? pick.args : parseArguments(pick.line, input.schema, requiredOf(input.schema));
    const found =
      given ??
      (model && requiredOf(input.schema).length > 0
        ? await fillArguments(model, await skill.fillable(), words, urgency)
        : {});
    const args = JsonObject.parse(coerce(found, input.schema));
    const checked = input.check(args);
    if (!checked.ok)
      throw new SkillError(
        'invalid',
        `${skill.name} cannot run so (${checked.problems[0]?.message}). Give its arguments: !${skill.name} key=value`,
      );
    return { skill: skill.name, args };
  }

  /** A second call from the same step makes no second schedule. */
  async add(task: Task, timing: Timing): Promise<ScheduleSummary> {
    const { message, skill, stepKey } = this.#caller;
    const own = await this.#in(scheduleIndexes.owner(message));
    if (own.filter(({ schedule }) => schedule.nextAt !== undefined).length >= MAX_PER_PERSON) {
      throw new SkillError('invalid', `You have ${MAX_PER_PERSON} schedules, which is the limit. Cancel some.`);
    }
    const hash = digest(stepKey);
    const schedule: Schedule = {
      format: 1,
      id: hash.slice(0, 6),
      origin: message,
      maker: skill,
      task,
      timing,
      nextAt: timing.at,
      skips: [],
    };
    await this.#runtime.store.commit([scheduleWrite({ key: `schedule:${hash.slice(0, 20)}`, version: 0, schedule })]);
    return this.#summary(schedule);
  }

  /** Those of this channel, and in a DM all the person's own. Fired reminders are among them for a week. */
  async list(): Promise<ScheduleSummary[]> {
    return (await this.#visible()).map(({ schedule }) => this.#summary(schedule));
  }

  /** The one that has this id or these words. With neither, the person's only one. Throws if that is not exactly one. */
  async find(which: string | undefined, among: (schedule: ScheduleSummary) => boolean): Promise<ScheduleSummary> {
    const all = (await this.list()).filter(among);
    const isMeant = ({ id, what, owner }: ScheduleSummary) =>
      which ? id === which.toLowerCase() || spaced(what).includes(spaced(which)) : owner === this.#caller.message.user;
    const [found, another] = all.filter(isMeant);
    if (found && !another) return found;
    const known = (found ? all.filter(isMeant) : all).map(({ id, what }) => `${id} (${what})`).join(', ');
    throw new SkillError('invalid', known ? `Say which, by its id: ${known}.` : 'Nothing like that is scheduled here.');
  }

  cancel(id: string): Promise<ScheduleSummary> {
    return this.#change(id, (schedule) => ({ ...schedule, nextAt: undefined }), false);
  }

  /** Leaves out the occurrences on the day of `on`, or else the next one. */
  skip(id: string, on?: number): Promise<ScheduleSummary> {
    return this.#change(id, (schedule) => {
      const { timing, nextAt } = schedule;
      const dayOf = (at: number) => new Date(at).toLocaleDateString('sv', { timeZone: timing.zone });
      const skips =
        on === undefined
          ? [nextAt ?? []].flat()
          : occurrencesAround(timing, on).filter((at) => dayOf(at) === dayOf(on) && at > this.#runtime.now());
      if (skips.length === 0) throw new SkillError('invalid', `${id} has no run then.`);
      const skipping = { ...schedule, skips: [...schedule.skips, ...skips] };
      return {
        ...skipping,
        nextAt: nextAt !== undefined && skips.includes(nextAt) ? nextAfter(skipping, nextAt) : nextAt,
      };
    });
  }

  /** Makes it due next at this time, and after that as before. A skill's run can be put off, but not brought back. */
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
      const stored = (await this.#visible()).find(({ schedule }) => schedule.id === id);
      if (!stored) throw new SkillError('not_found', `There is no schedule ${id} here.`);
      if (!(await hasRole(this.#runtime, this.#caller.message.user, [stored.schedule.origin.user, 'admin']))) {
        throw new SkillError('refused', `Only its owner or an admin can change ${id}.`);
      }
      const schedule = edit(stored.schedule);
      if (await this.#runtime.store.commit([scheduleWrite({ ...stored, schedule }, listed)]))
        return this.#summary(schedule);
    }
  }

  async #visible(): Promise<StoredSchedule[]> {
    const { message } = this.#caller;
    if (isConfidential(message)) return this.#in(scheduleIndexes.owner(message));
    const isPrivate = ({ task }: Schedule) =>
      'skill' in task && this.#runtime.catalog.skills.get(task.skill)?.manifest.private;
    // A thread may be private, so it sees its channel's, and not the other way round.
    const places = [message.channel, message.parent ?? []].flat();
    const found = await Promise.all(
      places.map((channel) => this.#in(scheduleIndexes.channel({ ...message, channel }))),
    );
    return found.flat().filter(({ schedule }) => !isPrivate(schedule));
  }

  async #in(index: string): Promise<StoredSchedule[]> {
    return readSchedules(this.#runtime, await this.#runtime.store.range(index));
  }

  #summary(schedule: Schedule): ScheduleSummary {
    const { id, origin, task, timing, nextAt, firedAt = null } = schedule;
    const runs: number[] = [];
    for (let at = nextAt; at !== undefined && runs.length < SHOWN_RUNS; at = nextAfter(schedule, at)) runs.push(at);
    const pairs =
      'args' in task ? Object.entries(task.args).map(([name, value]) => `${name}=${JSON.stringify(value)}`) : [];
    return {
      id,
      owner: origin.user,
      what: 'say' in task ? task.say : [task.skill, ...pairs].join(' '),
      is_reminder: 'say' in task,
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
