import { digest, type JsonObject } from '../../base/json.ts';
import { SkillError } from '../../base/skill-error.ts';
import type { Channel, Origin } from '../../base/surface.ts';
import { inWords, occurrenceAfter, recurs, type Timing } from '../../base/time/timing.ts';
import { spaced } from '../../base/words.ts';
import { captionOf, headingOf } from '../../skill/heading.ts';
import type { ScheduleSummary, Schedules, Task } from '../../skill/services.ts';
import { FORMAT } from '../../storage/records.ts';
import type { ConversationDeps } from '../deps.ts';
import { nextAfter } from './fire.ts';
import { scheduleReader } from './reader.ts';
import { readSchedules, type Schedule, type StoredSchedule, scheduleIndexes, scheduleWrite } from './record.ts';

const MAX_PER_PERSON = 50;
const SHOWN_RUNS = 3;

/** The step of a skill that makes a schedule. */
interface Maker {
  skill: string;
  stepKey: string;
}

/** The schedules that a person may see and change from where they are. */
export class PersonSchedules {
  readonly #deps: ConversationDeps;
  readonly #here: Origin;

  constructor(deps: ConversationDeps, here: Origin) {
    this.#deps = deps;
    this.#here = here;
  }

  async add({ skill, stepKey }: Maker, task: Task, timing: Timing, to?: Channel): Promise<ScheduleSummary> {
    const origin = this.#here;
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
        : owner === this.#here.user;
    const [found, another] = all.filter(isMeant);
    if (found && !another) return found;
    const known = (found ? all.filter(isMeant) : all).map(({ id, what }) => `${id} (${what})`).join(', ');
    throw new SkillError(
      'invalid',
      known
        ? `${found || !which ? '' : `Nothing matches “${which}”. `}Say which, by its id: ${known}.`
        : 'Nothing like that is scheduled here.',
    );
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
      const { task, timing, firedAt, nextAt = Number.POSITIVE_INFINITY } = schedule;
      // A reminder that has fired comes back. Anything else would be brought forward, and lose its time.
      if (nextAt > until && ('skill' in task || !firedAt))
        throw new SkillError('invalid', `${id} has no run before then to put off.`);
      return { ...schedule, nextAt: until, timing: recurs(timing) ? timing : { ...timing, at: until } };
    });
  }

  async #change(id: string, edit: (schedule: Schedule) => Schedule, listed = true): Promise<ScheduleSummary> {
    for (;;) {
      const stored = await this.#withId(id);
      if (!stored) throw new SkillError('not_found', `There is no schedule ${id} here.`);
      if (!(await this.#deps.directory.hasRole(this.#here.user, [stored.schedule.origin.user, 'admin']))) {
        throw new SkillError('refused', `Only its owner or an admin can change ${id}.`);
      }
      const schedule = edit(stored.schedule);
      if (await this.#deps.requests.store.commit([scheduleWrite({ ...stored, schedule }, listed)]))
        return this.#summary(schedule);
    }
  }

  async #visible(): Promise<StoredSchedule[]> {
    const here = this.#here;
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
    if (!(await directory.hasRole(this.#here.user, ['admin']))) return [];
    return (
      await Promise.all(config.registry.surfaces.map(({ name }) => requests.store.range(scheduleIndexes.due(name))))
    ).flat();
  }

  #shows({ origin, task, to }: Schedule): boolean {
    return [origin, { ...origin, channel: to?.id ?? origin.channel }].some((place) =>
      this.#deps.visibility.showsSchedule(this.#here, place, 'skill' in task ? task.skill : undefined),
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
    const isShown = origin.id === this.#here.id || this.#shows(schedule);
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

/** What a skill's context offers as `schedules`. */
export function schedulesFor(deps: ConversationDeps, origin: Origin, maker: Maker, signal: AbortSignal): Schedules {
  const own = new PersonSchedules(deps, origin);
  return {
    ...scheduleReader(deps, origin, signal),
    add: (task, timing, to) => own.add(maker, task, timing, to),
    list: () => own.list(),
    find: (which, among) => own.find(which, among),
    cancel: (id) => own.cancel(id),
    skip: (id, on) => own.skip(id, on),
    snooze: (id, until) => own.snooze(id, until),
  };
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
