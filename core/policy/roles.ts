import { z } from 'zod';
import type { Surface } from '../surface.ts';
import type { Approval } from './rules.ts';

/** A person (`slack:U01LEAD`) or a platform's group (`discord:role:9912`). */
export const Principal = z
  .string('expected an id with its platform in front, such as slack:U01LEAD')
  .regex(
    /^(slack:(group:)?\w+|discord:((role|server):)?\d+|terminal:[^\s:]+)$/,
    'expected slack:USER, slack:group:ID, discord:USER, discord:role:ID, discord:server:ID or terminal:NAME',
  );

export const OPERATOR = 'terminal:local';

export const surfaceOf = (principal: string) => principal.slice(0, principal.indexOf(':'));
const isGroup = (principal: string) => /^\w+:(members$|\w+:)/.test(principal);

/** Turns the names in `allow` and `by`, which are roles or principals, into people. */
export class Roles {
  readonly #roles: Map<string, string[]>;

  constructor(roles: Record<string, string[]>) {
    const admin = [...(roles.admin ?? []), OPERATOR];
    const everyone = [...admin, 'slack:members', 'terminal:members', ...(roles.everyone ?? [])];
    this.#roles = new Map(Object.entries({ ...roles, admin, everyone }));
  }

  get names(): string[] {
    return [...this.#roles.keys()];
  }

  knows(name: string): boolean {
    return this.#roles.has(name) || Principal.safeParse(name).success;
  }

  async includes(names: string[], user: string, surface: Pick<Surface, 'belongs'>): Promise<boolean> {
    const principals = this.#principals(names, surfaceOf(user));
    if (principals.includes(user)) return true;
    for (const group of principals.filter(isGroup)) {
      if (await surface.belongs(user, group)) return true;
    }
    return false;
  }

  /** Those named one by one. Members of a platform's groups are not listed. */
  individuals(names: string[], surface: string): string[] {
    return this.#principals(names, surface).filter((principal) => !isGroup(principal));
  }

  /** Whether enough people could approve where the request was made. A group is taken to have enough. */
  canSatisfy({ by, count, self }: Approval, requester: string): boolean {
    const principals = this.#principals(by, surfaceOf(requester));
    return principals.some(isGroup) || principals.filter((person) => self || person !== requester).length >= count;
  }

  #principals(names: string[], surface: string): string[] {
    const all = new Set(names.flatMap((name) => this.#roles.get(name) ?? [name]));
    return [...all].filter((principal) => surfaceOf(principal) === surface);
  }
}
