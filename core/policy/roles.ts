import { isGroup, isId, type SurfaceIds, surfaceOf } from '../base/ids.ts';
import type { Surface } from '../base/surface.ts';
import type { Approval } from './rules.ts';

/** Turns the names in `allow` and `by`, which are roles or principals, into people. */
export class Roles {
  readonly #roles: Map<string, string[]>;
  readonly #people: [name: string, accounts: string[]][];

  readonly #surfaces: SurfaceIds[];

  readonly #programs: Map<string, string | undefined>;

  /** `programs` has the id of each hook and client, with the person that it works for, if any. */
  constructor(
    roles: Record<string, string[]>,
    people: Record<string, string[]>,
    surfaces: SurfaceIds[],
    programs = new Map<string, string | undefined>(),
  ) {
    this.#programs = programs;
    this.#surfaces = surfaces;
    this.#people = Object.entries(people);
    const admin = [...(roles.admin ?? []), ...surfaces.flatMap(({ operator }) => operator ?? [])];
    const members = surfaces.flatMap(({ name, hasMembers }) => (hasMembers ? `${name}:members` : []));
    const everyone = [...admin, ...members, ...(roles.everyone ?? [])];
    this.#roles = new Map(Object.entries({ ...roles, admin, everyone }));
  }

  get names(): string[] {
    return [...this.#roles.keys()];
  }

  get programs(): string[] {
    return [...this.#programs.keys()];
  }

  knows(name: string): boolean {
    return this.#roles.has(name) || this.#programs.has(name) || isId(name, 'principal', this.#surfaces);
  }

  async includes(names: string[], user: string, belongs: Surface['belongs']): Promise<boolean> {
    const lists = names.map((name) => this.#roles.get(name) ?? [name]);
    if (lists.some((principals) => principals.includes(user))) return true;
    for (const principals of lists)
      for (const each of principals)
        if (isGroup(each) && surfaceOf(each) === surfaceOf(user) && (await belongs(user, each))) return true;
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

  /** How to name a user on a surface: by their account there, else their name, else this id. */
  knownAs(account: string, surface: string): string {
    if (surfaceOf(account) === surface) return account;
    const [name = account, accounts = []] = this.#people.find(([, own]) => own.includes(account)) ?? [];
    return accounts.find((other) => surfaceOf(other) === surface) ?? name;
  }

  /** The person that a client works for. */
  principalOf(program: string): string | undefined {
    return this.#programs.get(program);
  }

  #personOf(id: string): string {
    const account = this.principalOf(id) ?? id;
    return this.#people.find(([, accounts]) => accounts.includes(account))?.[1][0] ?? account;
  }

  #principals(names: string[], surface: string): string[] {
    const all = new Set(names.flatMap((name) => this.#roles.get(name) ?? [name]));
    return [...all].filter((principal) => surfaceOf(principal) === surface);
  }
}
