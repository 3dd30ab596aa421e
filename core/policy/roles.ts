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

export const Account = Principal.refine((id) => !isGroup(id), 'expected one person’s account, not a group');

export const OPERATOR = 'terminal:local';

export const surfaceOf = (principal: string) => principal.slice(0, principal.indexOf(':'));
/** The platform's own id in a principal such as `slack:U01LEAD`. */
export const idOf = (principal: string) => principal.slice(principal.lastIndexOf(':') + 1);
const isGroup = (principal: string) => /^\w+:(members$|\w+:)/.test(principal);

/** Turns the names in `allow` and `by`, which are roles or principals, into people. */
export class Roles {
  readonly #roles: Map<string, string[]>;
  readonly #people: [name: string, accounts: string[]][];

  constructor(roles: Record<string, string[]>, people: Record<string, string[]>) {
    this.#people = Object.entries(people);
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

  async includes(names: string[], user: string, belongs: Surface['belongs']): Promise<boolean> {
    const principals = this.#principals(names, surfaceOf(user));
    if (principals.includes(user)) return true;
    for (const group of principals.filter(isGroup)) {
      if (await belongs(user, group)) return true;
    }
    return false;
  }

  /** Those named one by one. Members of a platform's groups are not listed. */
  individuals(names: string[], surface: string): string[] {
    return this.#principals(names, surface).filter((principal) => !isGroup(principal));
  }

  groups(names: string[], surface: string): string[] {
    return this.#principals(names, surface).filter(isGroup);
  }

  /** Whether enough different people could approve on these surfaces. A group is taken to have enough. */
  canSatisfy({ by, count, self }: Approval, requester: string, surfaces: string[]): boolean {
    const principals = surfaces.flatMap((surface) => this.#principals(by, surface));
    const eligible = principals.filter((account) => self || !this.areOnePerson(account, requester));
    return principals.some(isGroup) || new Set(eligible.map((account) => this.#personOf(account))).size >= count;
  }

  areOnePerson(a: string, b: string): boolean {
    return this.#personOf(a) === this.#personOf(b);
  }

  /** What readers on a surface know the account's owner by: their account there, else their name, else this account. */
  knownAs(account: string, surface: string): string {
    if (surfaceOf(account) === surface) return account;
    const [name = account, accounts = []] = this.#people.find(([, own]) => own.includes(account)) ?? [];
    return accounts.find((other) => surfaceOf(other) === surface) ?? name;
  }

  #personOf(account: string): string {
    return this.#people.find(([, accounts]) => accounts.includes(account))?.[1][0] ?? account;
  }

  #principals(names: string[], surface: string): string[] {
    const all = new Set(names.flatMap((name) => this.#roles.get(name) ?? [name]));
    return [...all].filter((principal) => surfaceOf(principal) === surface);
  }
}
