import { surfaceOf } from '../base/ids.ts';
import type { Origin } from '../base/surface.ts';
import type { Surfaces } from '../base/surfaces.ts';
import { audienceOf, worksIn } from '../skill/permission.ts';
import type { Skill } from '../skill/skill.ts';
import type { Config } from './config.ts';
import type { Request } from './record.ts';

/** What the registry and the platforms say about people: their roles, their skills and their zones. */
export class Directory {
  readonly #config: Config;
  readonly #surfaces: Surfaces;

  constructor(config: Config, surfaces: Surfaces) {
    this.#config = config;
    this.#surfaces = surfaces;
  }

  /** `names` are roles or ids. */
  hasRole(user: string, names: string[]): Promise<boolean> {
    return this.#config.registry.roles.includes(names, user, (_, group) =>
      this.#surfaces.get(surfaceOf(user)).belongs(user, group),
    );
  }

  /** The people on one platform who have any of these roles, as far as it will tell. */
  async membersOf(names: string[], platform: string): Promise<string[]> {
    const { roles } = this.#config.registry;
    const members = await Promise.all(
      roles.groups(names, platform).map((group) => this.#surfaces.get(platform).membersOf(group)),
    );
    return [...new Set([...roles.individuals(names, platform), ...members.flat()])];
  }

  /** Where the approvers of a request from here may be. A local surface's identities and the platforms' do not mix. */
  platformsFor({ surface }: Origin): string[] {
    const { platforms } = this.#surfaces;
    return platforms.includes(surface) ? platforms : [surface];
  }

  /** The skills that the person may use where they are. */
  async offeredTo(origin: Origin, skills = [...this.#config.catalog.skills.values()]): Promise<Skill[]> {
    const withSteps = (skill: Skill): Skill[] => [
      skill,
      ...(skill.manifest.steps ? skill.parts.flatMap(withSteps) : []),
    ];
    const names = [...new Set(skills.flatMap(withSteps).flatMap(audienceOf))];
    const held = await Promise.all(names.map((name) => this.hasRole(origin.user, [name])));
    const own = new Set(names.filter((_, index) => held[index]));
    const isOpen = (skill: Skill) => worksIn(skill, origin) && audienceOf(skill).some((name) => own.has(name));
    return skills.filter((skill) => withSteps(skill).every(isOpen));
  }

  /** Whether the person may use any skill at all. */
  async isServed(origin: Origin): Promise<boolean> {
    const skills = [...this.#config.catalog.skills.values()];
    // Checking a skill that is open to everyone first usually avoids checking the rest.
    for (const some of [skills.filter(({ allow }) => allow.includes('everyone')).slice(0, 1), skills]) {
      if ((await this.offeredTo(origin, some)).length > 0) return true;
    }
    return false;
  }

  mayStop(user: string, { origin, questions }: Request): Promise<boolean> {
    return this.hasRole(user, [origin.user, 'admin', ...questions.flatMap((question) => question.by)]);
  }

  /** The registry's zone for this person, else their profile's, else the registry's default, else the server's. */
  async timeZoneOf(user: string): Promise<string> {
    const { time_zones, roles } = this.#config.registry;
    return (
      Object.entries(time_zones).find(([account]) => roles.areOnePerson(account, user))?.[1] ??
      (await this.#surfaces.find(surfaceOf(user))?.timeZoneOf(user)) ??
      time_zones.default ??
      new Intl.DateTimeFormat().resolvedOptions().timeZone
    );
  }
}
