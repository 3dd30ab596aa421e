import { ConfigError } from './errors.ts';
import type { SurfaceIds } from './ids.ts';
import { isGroup, isId } from './ids.ts';
import type { Surface } from './surface.ts';

/** The surfaces that one process serves. */
export class Surfaces {
  /** The names of those that posts are sent to. */
  readonly platforms: string[];
  readonly #byName: Map<string, Surface>;

  constructor(surfaces: Surface[], platforms = surfaces.flatMap(({ ids }) => (ids.isLocal ? [] : ids.name))) {
    this.#byName = new Map(surfaces.map((surface) => [surface.ids.name, surface]));
    this.platforms = platforms;
  }

  /** The name of the first platform, or else of the first local surface. */
  get main(): string {
    return this.platforms[0] ?? [...this.#byName.keys()][0] ?? '';
  }

  find(name: string): Surface | undefined {
    return this.#byName.get(name);
  }

  get(name: string): Surface {
    const surface = this.find(name);
    if (!surface) throw new Error(`This process does not serve ${name}, only ${[...this.#byName.keys()].join(', ')}`);
    return surface;
  }

  /** The surface that a person's id belongs to. */
  of(user: string): Surface {
    const all = [...this.#byName.values()];
    const own = all.find(({ ids }) => isId(user, 'principal', [ids]) && !isGroup(user));
    if (own) return own;
    throw new ConfigError(
      `"${user}" is no id of a person. Write ${all.map(({ ids }) => ids.examples[0]).join(' or ')}.`,
    );
  }

  isLocal(name: string): boolean {
    return this.find(name)?.ids.isLocal ?? false;
  }
}

/** A surface for the program that runs the bot. Nothing is posted to it: the program asks for each request's report. */
export function localSurface(name: string, operator?: string): Surface<never> {
  const ids: SurfaceIds = {
    name,
    principal: /^[^\s:]+$/,
    examples: [`${name}:NAME`],
    hasMembers: true,
    isLocal: true,
    operator,
  };
  const refuse = () => Promise.reject(new Error(`Nothing is sent to or fetched from ${name}`));
  return {
    ids,
    belongs: async (_user, group) => group === `${name}:members`,
    membersOf: async () => [],
    timeZoneOf: async () => undefined,
    isShared: async () => false,
    acknowledge: async () => {},
    download: refuse,
    refreshEveryMs: 0,
    render: () => [],
    send: refuse,
    edit: refuse,
    find: refuse,
  };
}
