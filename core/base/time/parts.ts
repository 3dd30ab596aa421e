import { digest } from '../json.ts';
import { SkillError } from '../skill-error.ts';

/** Shortest first. */
export const UNITS = ['second', 'minute', 'hour', 'day', 'week', 'month', 'quarter', 'year'] as const;
export type Unit = (typeof UNITS)[number];
export const isClockUnit = (unit: Unit) => UNITS.indexOf(unit) < UNITS.indexOf('day');

export interface Amount {
  unit: Unit;
  count: number;
}

export interface Clock {
  hour: number;
  minute: number;
  second?: number | undefined;
  /** The hour counts from midnight. Otherwise it could be in either half of the day. */
  is24: boolean;
}

export type Daypart = 'dawn' | 'morning' | 'midday' | 'afternoon' | 'evening' | 'night';

export interface Zone {
  /** An IANA name, or minutes east of UTC. */
  id: string | number;
  /** The offset that an abbreviation such as PST stands for, in minutes. */
  seasonalOffset?: number | undefined;
}

/** Everything that words can say about a time. Each term of a language fills in some of these. */
export interface Slots {
  /** Today, last month, next week. */
  shift: Amount;
  /** In 2 hours, 3 days ago. The past is negative. */
  offset: Amount[];
  /** The past 7 days, the next 2 weeks. */
  window: Amount;
  /** A length with no direction, as in "for 2 weeks". */
  length: Amount[];
  toDate: Unit;
  year: number;
  /** Q3, H1, week 10. */
  division: { unit: 'quarter' | 'half' | 'week'; nth: number };
  month: number;
  days: number[];
  /** A date in digits whose order is still open. */
  digits: { first: number; second: number; year: string | undefined };
  /** From 1 for Monday. */
  weekdays: number[];
  /** The weekdays are one stretch, such as a weekend. */
  isStretch: true;
  /** Last, this or next, said of a weekday or a month. */
  direction: number;
  /** The first Monday of a month, or with -1 the last. */
  nth: number;
  edge: 'start' | 'end';
  /** "Of the month". */
  within: Unit;
  clocks: Clock[];
  daypart: Daypart;
  zone: Zone;
  recurs: true;
  interval: Amount[];
}

export type Slot = keyof Slots;

/** A pattern, and what its groups mean. With no meaning it does not match after all. A space stands for any blanks. */
export type Rule = [
  pattern: string,
  meaning: (groups: Record<string, string | undefined>) => Partial<Slots> | undefined,
  weak?: 'weak',
];

/** A word or a phrase of the grammar, and where it stands in a text. */
export interface Term {
  text: string;
  start: number;
  end: number;
  /** Empty for a word that only joins others. */
  slots: Partial<Slots>;
  /** By itself it is more often something else, as "sun", "may" and "2024" are. */
  weak: boolean;
}

const LISTS = ['days', 'weekdays', 'clocks'] as const;
const CONJUNCTION = /^(?:and\b|&|和|、)/i;

/** A time that cannot be used as it was said. The message asks what is meant. */
export const unclear = (question: string) => new SkillError('invalid', question);

export const notUnderstood = (words: string, advice = 'Say it all again in other words.') =>
  unclear(`What does "${words}" mean for the time? ${advice}`);

/** The slots of some terms. It notes which were read, so that no word is dropped without a question. */
export class Parts {
  readonly #slots: Partial<Slots> = {};
  readonly #words = new Map<Slot, string>();
  readonly #unread = new Set<Slot>();
  /** The first term that contradicts or repeats an earlier one. */
  readonly clash: Term | undefined;

  constructor(terms: Term[]) {
    let previous: Term | undefined;
    let conjunction: Term | undefined;
    for (const term of terms) {
      if (CONJUNCTION.test(term.text)) conjunction = term;
      const names = slotsOf(term);
      if (names.length === 0) continue;
      // Only neighbours make a list: "Monday at 9 and Friday at 5pm" is not two days with two times each.
      const list = LISTS.find((name) => term.slots[name] && previous?.slots[name]);
      const differs = (name: Slot) => name in this.#slots && digest(this.#slots[name]) !== digest(term.slots[name]);
      if (names.some((name) => name !== list && differs(name)) || (conjunction && !list)) this.clash ??= term;

      const joined = list && { [list]: [...(this.#slots[list] ?? []), ...(term.slots[list] ?? [])] };
      Object.assign(this.#slots, term.slots, joined);
      for (const name of names) {
        this.#words.set(name, term.text);
        this.#unread.add(name);
      }
      [previous, conjunction] = [term, undefined];
    }
  }

  peek<Name extends Slot>(name: Name): Slots[Name] | undefined {
    return this.#slots[name];
  }

  take<Name extends Slot>(name: Name): Slots[Name] | undefined {
    this.#unread.delete(name);
    return this.#slots[name];
  }

  /** The only item of a list. */
  takeOne<Name extends (typeof LISTS)[number]>(name: Name): Slots[Name][number] | undefined {
    const [only, another] = this.take(name) ?? [];
    if (another !== undefined) throw unclear('Which of those times do you mean? Give one, or say "every".');
    return only;
  }

  wordsFor(name: Slot): string {
    return this.#words.get(name) ?? '';
  }

  /** Throws if anything was said that has not been taken. */
  finish(): void {
    const [unread] = this.#unread;
    if (this.clash) throw notUnderstood(this.clash.text);
    if (unread) throw notUnderstood(this.wordsFor(unread));
  }
}

export const slotsOf = ({ slots }: Pick<Term, 'slots'>) =>
  Object.keys(slots).filter((name): name is Slot => name in slots);
