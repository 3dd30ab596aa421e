import { LRUCache } from 'lru-cache';
import { abridge, mapPeople, type Part, peopleIn, visible } from '../base/content.ts';
import { isGroup, surfaceOf } from '../base/ids.ts';
import type { Surfaces } from '../base/surfaces.ts';

const KNOWN_FOR_MS = 3_600_000;
const UNKNOWN_FOR_MS = 60_000;
const MAX_NAME_LENGTH = 40;
/** Platforms limit look-ups. Further people in one post keep their ids. */
const MAX_PEOPLE = 50;

/** What people are called, so that a post can show them without pinging them. */
export class Names {
  readonly #names: LRUCache<string, string>;

  constructor(surfaces: Surfaces) {
    this.#names = new LRUCache({
      max: 10_000,
      ttl: KNOWN_FOR_MS,
      async fetchMethod(user, _, { options }) {
        const name = await surfaces
          .find(surfaceOf(user))
          ?.nameOf?.(user)
          .catch(() => undefined);
        if (!name) options.ttl = UNKNOWN_FOR_MS;
        return abridge(visible(name ?? '').replace(/\s+/g, ' '), MAX_NAME_LENGTH);
      },
    });
  }

  async fill(parts: Part[]): Promise<Part[]> {
    const ids = peopleIn(parts)
      .filter((id) => !isGroup(id))
      .slice(0, MAX_PEOPLE);
    if (ids.length === 0) return parts;
    const names = await Promise.all(ids.map((id) => this.#names.fetch(id)));
    return mapPeople(parts, ({ person }) => ({ person, name: names[ids.indexOf(person)] || undefined }));
  }
}
