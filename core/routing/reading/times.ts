import { is, type Token } from '../../base/language/lexicon.ts';
import { SkillError } from '../../base/skill-error.ts';
import { HINTS } from '../../base/time/english.ts';
import { type Slots, slotsOf, type Term, type Unit } from '../../base/time/parts.ts';
import { type Period, readPeriod } from '../../base/time/period.ts';
import { scan } from '../../base/time/scan.ts';
import { overlaps, type Span } from './span.ts';

/** When and where a message was written. */
export interface Moment {
  now: number;
  zone: string;
}

/** For examples, which are read for where their values stand. */
export const ANY_MOMENT: Moment = { now: Date.UTC(2024, 0, 1), zone: 'UTC' };

export interface Time extends Span {
  /** A `distance` is a length with a direction, as in "in 2 hours". What is `unclear` only looks like a time. */
  kind: 'length' | 'distance' | 'day' | 'clock' | 'recurrence' | 'unclear';
  slots: Partial<Slots>;
}

/** Units of one family convert into each other. */
const SIZES: Partial<Record<Unit | 'ms', number>>[] = [
  { ms: 0.001, second: 1, minute: 60, hour: 3600, day: 86_400, week: 604_800 },
  { month: 1, quarter: 3, year: 12 },
];
const UNCLEAR = new RegExp(HINTS.anywhere, 'gi');

function kindOf({ slots }: Term): Time['kind'] | undefined {
  if (slots.recurs) return 'recurrence';
  if (slots.clocks) return 'clock';
  if (slots.length) return 'length';
  if (slots.offset || slots.window) return 'distance';
  return slotsOf({ slots }).some((slot) => slot !== 'daypart' && slot !== 'zone') ? 'day' : undefined;
}

/** The terms of the time grammar, grouped into things that an argument could take. */
export function timesIn(text: string, tokens: Token[]): Time[] {
  const isHidden = (token: Token) =>
    token.kind === 'quotation' || token.key === "'s" || is(token, 'polite', 'greeting', 'farewell', 'hedge');
  const letters = text.slice(0, tokens.findLast(({ kind }) => kind !== 'quotation')?.to ?? 0).split('');
  for (const { from, to } of tokens.filter(isHidden)) letters.fill('\0', from, to);
  for (const [at, token] of tokens.entries()) {
    if (is(token, 'more')) letters.fill(' ', token.from, token.to);
    // "At 15%" is no hour.
    if (tokens[at + 1]?.key === '%') letters.fill('\0', token.from, token.to);
  }
  const readable = letters.join('');
  const spanOf = (from: number, to: number): Span => ({
    start: tokens.findIndex((token) => token.to > from),
    end: tokens.findLastIndex((token) => token.from < to) + 1,
  });

  const groups: { kind: Time['kind']; terms: Term[] }[] = [];
  for (const term of scan(readable).filter((each) => slotsOf(each).length > 0)) {
    const [kind, group] = [kindOf(term), groups.at(-1)];
    const isNear =
      group && /^[\s,]*(?:(?:of|the|in|on)\s+)*$/i.test(readable.slice(group.terms.at(-1)?.end, term.start));
    const goesOn = !kind || group?.kind === 'recurrence' || (kind === 'day' && group?.kind === 'day');
    if (isNear && goesOn) group.terms.push(term);
    else if (kind) groups.push({ kind, terms: [term] });
  }

  const times = groups.flatMap(({ kind, terms }): Time | [] => {
    const span = spanOf(terms[0]?.start ?? 0, terms.at(-1)?.end ?? 0);
    const slots: Partial<Slots> = Object.assign({}, ...terms.map((term) => term.slots));
    const isLedIn = is(tokens[span.start - 1], 'preposition') && !slots.year && !slots.recurs;
    const isCounted =
      kind === 'recurrence' && terms.length === 1 && /^\S+s$/.test(terms[0]?.text ?? '') && slots.daypart;
    return (terms.length === 1 && terms[0]?.weak && !isLedIn) || isCounted ? [] : { ...span, kind, slots };
  });
  const unclear = [...readable.matchAll(UNCLEAR)]
    .map(({ index, 0: words }): Time => ({ ...spanOf(index, index + words.length), kind: 'unclear', slots: {} }))
    .filter((each) => !times.some((time) => overlaps(time, each)));
  return [...times, ...unclear].sort((a, b) => a.start - b.start);
}

/** The unit that a word such as "minutes" names. */
export function unitNamed(word: string): Unit | 'ms' | undefined {
  if (/^(?:ms|milli\w*)$/.test(word)) return 'ms';
  return word.length > 2 ? scan(`1 ${word.replace(/^nights?$/, 'days')}`)[0]?.slots.length?.[0]?.unit : undefined;
}

/** Undefined if it has no length, or none that this unit can express. */
export function lengthIn(unit: Unit | 'ms', { slots }: Time): number | undefined {
  const sizes = SIZES.find((family) => unit in family) ?? {};
  const amounts = slots.length ?? slots.offset ?? (slots.window ? [slots.window] : []);
  const total = amounts.reduce((sum, amount) => sum + Math.abs(amount.count) * (sizes[amount.unit] ?? Number.NaN), 0);
  return total > 0 ? Number((total / (sizes[unit] ?? 1)).toPrecision(12)) : undefined;
}

/** The period that the words give, or what is unclear about them. */
export function periodOf(words: string, { now, zone }: Moment): Period | string {
  try {
    return readPeriod(words.replace(/\b(?:tonight|this (?:morning|afternoon|evening))$/i, 'today'), now, zone);
  } catch (error) {
    if (error instanceof SkillError) return error.message;
    throw error;
  }
}
