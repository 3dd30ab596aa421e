import { UP_TO_NINETEEN as SMALL, TENS } from '../language/english.ts';
import {
  type Amount,
  type Clock,
  type Daypart,
  isClockUnit,
  type Rule,
  type Slots,
  UNITS,
  type Unit,
} from './parts.ts';

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const WEEKDAYS = 'monday tuesday wednesday thursday friday saturday sunday'.split(' ');
const ORDINALS = ['first', 'second', 'third', 'fourth', 'fifth'];
const DIRECTIONS: Record<string, number> = { last: -1, past: -1, previous: -1, next: 1 };
const DAYPARTS: Daypart[] = ['morning', 'afternoon', 'evening', 'night'];
const UNIT_WORDS: Record<Unit, string> = {
  second: 'seconds?|secs?|s',
  minute: 'minutes?|mins?|m',
  hour: 'hours?|hrs?|h',
  day: 'days?|d',
  week: 'weeks?|wks?|w',
  month: 'months?|mos?',
  quarter: 'quarters?',
  year: 'years?|yrs?|y',
};

const UNIT = `(?<unit>${UNITS.join('|')})`;
const NUMBER_WORD = `(?:(?:${TENS.join('|')})(?:(?:-| )(?:${SMALL.slice(1, 10).join('|')}))?|${SMALL.toReversed().join('|')})`;
const AMOUNT = `(?:half (?:an? )?|(?:a )?quarter (?:of )?an |(?:\\d{1,5}(?:\\.\\d+)? ?|(?:an?|${NUMBER_WORD}) )(?:and a half )?)(?:${Object.values(UNIT_WORDS).join('|')})(?![a-z])(?: and a half)?`;
const LENGTH = `(?<length>${AMOUNT}(?:(?:,? and |,? ?)${AMOUNT}){0,3})`;
const MONTH = `(?<month>${MONTHS.map((name) => `${name}|${name.slice(0, 3)}`).join('|')}|sept)`;
const WEEKDAY = `(?:${WEEKDAYS.join('|')}|mon|tues?|weds?|thu(?:rs?)?|fri|sat|sun)`;
const DIRECTION = '(?<direction>(?:this )?coming|(?:this )?past|last|previous|this|current|next)';
const DAYPART = `(?<daypart>${DAYPARTS.join('|')})`;
const DAY = '(?<day>\\d\\d?)(?:st|nd|rd|th)?';
const NTH = `(?<nth>${ORDINALS.join('|')}|1st|2nd|3rd|[45]th|last)`;
const YEAR = '(?<year>(?:19|2\\d)\\d\\d)';
const HOUR = `(?<hour>\\d\\d?|${SMALL.slice(1, 13).join('|')})`;
const HALF = '(?<half>[ap])\\.?m(?:\\.(?!\\S))?';
const TIME = `${HOUR}(?:[:.](?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:\\.\\d+)?)?)?(?: ?o'?clock)?`;

function numberOf(words = ''): number {
  if (/^\d/.test(words)) return Number.parseFloat(words);
  const worth = (word: string) => (TENS.includes(word) ? 20 + 10 * TENS.indexOf(word) : SMALL.indexOf(word));
  return /^an?$/.test(words) ? 1 : words.split(/[\s-]+/).reduce((sum, word) => sum + worth(word), 0);
}

const unitOf = (word = '') => UNITS.find((unit) => new RegExp(`^(?:${UNIT_WORDS[unit]})$`).test(word)) ?? 'day';
const monthOf = (word = '') => MONTHS.findIndex((name) => name.startsWith(word)) + 1;
const weekdayOf = (word = '') => WEEKDAYS.findIndex((name) => name.startsWith(word.slice(0, 3))) + 1;
const nthOf = (word = '') => (word === 'last' ? -1 : ORDINALS.indexOf(word) + 1 || Number.parseInt(word, 10));
const directionOf = (words = '') => DIRECTIONS[words.split(/\s+/).at(-1) ?? ''] ?? 0;
const daypartOf = (word: string | undefined) => DAYPARTS.find((name) => name === word) ?? 'night';
const daysAway = (count: number): Partial<Slots> => ({ shift: { unit: 'day', count } });
const every = (unit: Unit): Partial<Slots> => ({ recurs: true, interval: [{ unit, count: 1 }] });

function amountsOf(length = '', sign = 1): Amount[] {
  const amounts = length.replace(/\s+/g, ' ').match(new RegExp(AMOUNT, 'g')) ?? [];
  return amounts.map((text) => {
    const [, number = '', unit] = /^(.*?) ?([a-z]+)$/.exec(text.replace(' and a half', '')) ?? [];
    const whole = /^half/.test(number) ? 0.5 : number.includes('quarter') ? 0.25 : numberOf(number);
    return { unit: unitOf(unit), count: sign * (whole + (text.includes('and a half') ? 0.5 : 0)) };
  });
}

function clockOf({ hour = '', minute = '0', second, half }: Parameters<Rule[1]>[0]): Clock {
  const [said, rest] = [numberOf(hour), { minute: Number(minute), second: second ? Number(second) : undefined }];
  if (!half) return { ...rest, hour: said, is24: said > 12 || hour.startsWith('0') };
  // "14am" is no time of day, and an hour out of range says so.
  const isWrong = half === 'a' ? said > 12 : said === 0;
  return { ...rest, hour: isWrong ? 99 : said > 12 ? said : (said % 12) + (half === 'p' ? 12 : 0), is24: true };
}

const clock: Rule[1] = (groups) => ({ clocks: [clockOf(groups)] });

const date: Rule[1] = ({ year, month = '', day }) => ({
  month: /^\d/.test(month) ? Number(month) : monthOf(month),
  ...(year && { year: Number(year) }),
  ...(day && { days: [Number(day)] }),
});

const division: Rule[1] = ({ part = '', nth, year }) => ({
  division: { unit: part.startsWith('q') ? 'quarter' : part.startsWith('h') ? 'half' : 'week', nth: nthOf(nth) },
  ...(year && { year: Number(year) }),
});

const JOINING: Rule[] = [['at|on|in|of|the|and|during|sharp|exactly|[,&@/]', () => ({})]];

const RELATIVE: Rule[] = [
  ['(?:start|beginning|first day|(?<end>end|last day))(?= of )', ({ end }) => ({ edge: end ? 'end' : 'start' })],
  ['(?:right )?now', () => ({ shift: { unit: 'second', count: 0 } }), 'weak'],
  ['today', () => daysAway(0)],
  ['tomorrow|tmrw?', () => daysAway(1)],
  ['yesterday', () => daysAway(-1)],
  ['day after tomorrow', () => daysAway(2)],
  ['day before yesterday', () => daysAway(-2)],
  ['tonight', () => ({ ...daysAway(0), daypart: 'night' })],
  ['last night', () => ({ ...daysAway(-1), daypart: 'night' })],
  [`this ${DAYPART}`, ({ daypart }) => ({ ...daysAway(0), daypart: daypartOf(daypart) })],
  [`(?<=in the )last ${UNIT}`, ({ unit }) => ({ window: { unit: unitOf(unit), count: -1 } })],
  [
    `${DIRECTION} ${UNIT}`,
    ({ direction = '', unit: word }) => {
      const amount = { unit: unitOf(word), count: direction.endsWith('coming') ? 1 : directionOf(direction) };
      // "The last hour" and "the past week" run up to now, where "last week" is the one before this.
      const rolls = direction.endsWith('past') || (isClockUnit(amount.unit) && amount.count !== 0);
      return rolls ? { window: amount } : { shift: amount };
    },
  ],
  [`${UNIT} before last`, ({ unit }) => ({ shift: { unit: unitOf(unit), count: -2 } })],
  [`${UNIT} after next`, ({ unit }) => ({ shift: { unit: unitOf(unit), count: 2 } })],
  [
    `(?:(?<back>past|last)|next|coming) (?<length>${AMOUNT})`,
    ({ back, length }) => amountsOf(length, back ? -1 : 1).map((window) => ({ window }))[0],
  ],
  [`(?:in|after) ${LENGTH}(?:'? time| from now)?`, ({ length }) => ({ offset: amountsOf(length) })],
  [`${LENGTH} (?:from (?:now|today)|later)`, ({ length }) => ({ offset: amountsOf(length) })],
  [`${LENGTH} ago`, ({ length }) => ({ offset: amountsOf(length, -1) })],
  [LENGTH, ({ length }) => ({ length: amountsOf(length) })],
  [
    '(?<letter>[yqmw])(?:td|(?:ear|uarter|onth|eek)(?:-| )to(?:-| )date)',
    ({ letter = '' }) => ({ toDate: UNITS.findLast((unit) => unit.startsWith(letter)) ?? 'year' }),
  ],
  ['of (?:the )?(?<unit>week|month|quarter|year)', ({ unit }) => ({ within: unitOf(unit) })],
];

const DATES: Rule[] = [
  ['(?<year>\\d{4})(?<mark>[-/.])(?<month>\\d\\d?)\\k<mark>(?<day>\\d\\d?)', date],
  [`${YEAR}(?<month>[01]\\d)(?<day>[0-3]\\d)`, date, 'weak'],
  [
    '(?<year>\\d{4})-(?<month>\\d\\d)-(?<day>\\d\\d)t(?<hour>\\d\\d):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:\\.\\d+)?)?(?<utc>z)?',
    (groups) => ({
      ...date(groups),
      clocks: [{ ...clockOf(groups), is24: true }],
      ...(groups.utc && { zone: { id: 0 } }),
    }),
  ],
  [
    '(?<first>\\d\\d?)(?:(?<mark>[-/.])(?<second>\\d\\d?)\\k<mark>(?<year>\\d{4}|\\d\\d)|/(?<last>\\d\\d?))',
    ({ first, last, second = last, year }) => ({ digits: { first: Number(first), second: Number(second), year } }),
  ],
  [`${YEAR}[-/](?<month>\\d\\d?)`, date],
  [`(?<month>\\d\\d?)[-/.]${YEAR}`, date],
  [`${MONTH}\\.? ?(?:the )?${DAY}(?! ?[ap]m)`, date],
  [`${DAY}(?:-|\\.? ?(?:of )?)${MONTH}(?:-${YEAR})?`, date],
  [`${MONTH}(?:[-/]${YEAR})?`, date, 'weak'],
  [`${DIRECTION} ${MONTH}`, (groups) => ({ ...date(groups), direction: directionOf(groups.direction) })],
  [YEAR, ({ year }) => ({ year: Number(year) }), 'weak'],
  ['(?<day>\\d\\d?)(?:st|nd|rd|th)', ({ day }) => ({ days: [Number(day)] })],
  [`(?<nth>${ORDINALS.join('|')})(?: day)?(?= of )`, ({ nth }) => ({ days: [nthOf(nth)] })],
  [`(?:${YEAR}-?)?(?<part>[qh])(?<nth>\\d)`, division, 'weak'],
  [`(?<part>[qh])(?<nth>\\d)[-/]${YEAR}`, division, 'weak'],
  [`${NTH} (?<part>quarter|half)`, (groups) => (groups.nth === 'last' ? undefined : division(groups))],
  [`${YEAR}-?w(?<nth>\\d\\d?)`, division],
  ['week (?<nth>\\d\\d?)', division],
];

const DAYS_OF_WEEK: Rule[] = [
  [`${NTH} (?<name>${WEEKDAY})(?= (?:of|in) )`, ({ nth, name }) => ({ nth: nthOf(nth), weekdays: [weekdayOf(name)] })],
  [`(?<name>${WEEKDAYS.join('|')})`, ({ name }) => ({ weekdays: [weekdayOf(name)] })],
  [`(?<name>${WEEKDAY})`, ({ name }) => ({ weekdays: [weekdayOf(name)] }), 'weak'],
  [`(?<name>${WEEKDAYS.join('|')})s`, ({ name }) => ({ recurs: true, weekdays: [weekdayOf(name)] })],
  [
    `${DIRECTION} (?<name>${WEEKDAY})`,
    ({ direction, name }) => ({ direction: directionOf(direction), weekdays: [weekdayOf(name)] }),
  ],
  [
    `(?:from )?(?<from>${WEEKDAY})(?: ?- ?| (?:to|through|thru) )(?<to>${WEEKDAY})`,
    ({ from, to }) => {
      const length = ((weekdayOf(to) - weekdayOf(from) + 7) % 7) + 1;
      return { isStretch: true, weekdays: Array.from({ length }, (_, at) => ((weekdayOf(from) + at - 1) % 7) + 1) };
    },
  ],
  [
    '(?:week ?|work ?|working |business )day(?<plural>s)?',
    ({ plural }) => ({ weekdays: [1, 2, 3, 4, 5], ...(plural && { recurs: true }) }),
  ],
  ['weekends', () => ({ recurs: true, weekdays: [6, 7] })],
  [
    `(?:${DIRECTION} )?weekend`,
    ({ direction }) => ({
      isStretch: true,
      weekdays: [6, 7],
      ...(direction && { shift: { unit: 'week', count: directionOf(direction) } }),
    }),
  ],
];

const CLOCKS: Rule[] = [
  [`${TIME} ?${HALF}`, clock],
  [`(?=\\d\\d?:|\\w+ ?o'?clock)${TIME}`, clock],
  // A bare number is an hour only beside a word that says so.
  [`(?:at |@ ?)${TIME}(?: ?${HALF})?`, clock],
  [`(?<=(?:\\d|[ap]m|noon),? )(?:and|&) ${TIME}(?: ?${HALF})?`, clock],
  [`${TIME}(?= (?:in the ${DAYPART}|at night|tonight))`, clock],
  [
    '(?:at |(?<!(?:in|for|every|after) )(?=\\d\\dh\\d))(?<hour>\\d\\d?)(?:h|(?<=\\d\\d)(?=\\d\\d))(?<minute>\\d\\d)?',
    (groups) => ({ clocks: [{ ...clockOf(groups), is24: true }] }),
  ],
  [
    `(?:a )?(?<share>half|quarter) past ${HOUR}(?: ?${HALF})?`,
    (groups) => clock({ ...groups, minute: groups.share === 'half' ? '30' : '15' }),
  ],
  ['(?:(?:at )?12 ?)?(?:noon|midday)', () => ({ clocks: [{ hour: 12, minute: 0, is24: true }] })],
  ['(?:(?:at )?12 ?)?midnight', () => ({ clocks: [{ hour: 24, minute: 0, is24: true }] })],
  [DAYPART, ({ daypart }) => ({ daypart: daypartOf(daypart) })],
  [`${DAYPART}s`, ({ daypart }) => ({ recurs: true, daypart: daypartOf(daypart) })],
];

const RECURRENCES: Rule[] = [
  ['every|each', () => ({ recurs: true }), 'weak'],
  [`(?:every|each|once (?:a|an|per|every)) ${UNIT}`, ({ unit }) => every(unitOf(unit))],
  [`(?:every|each) ${LENGTH}`, ({ length }) => ({ recurs: true, interval: amountsOf(length) })],
  ['everyday|daily', () => every('day')],
  ['(?<unit>hour|week|month|quarter|year)ly', ({ unit }) => every(unitOf(unit))],
  ['annually', () => every('year')],
  ['nightly', () => ({ ...every('day'), daypart: 'night' })],
];

export const ENGLISH = [...JOINING, ...DAYS_OF_WEEK, ...RELATIVE, ...DATES, ...CLOCKS, ...RECURRENCES];

/** Words beside a time that would change its meaning, and words that look like a time wherever they stand. */
export const HINTS = {
  before: new RegExp(
    `(?:\\b(?:by|before|after|from|since|until|till?|through|between|within|past|around|about|approx\\w*|roughly|starting|beginning|ending|except|excluding|not|no|or|but|other|alternate|alternating|time|business|next|last|early|late|mid|half|quarter|twice|times|${ORDINALS.join('|')}|(?:in|at|for|every|after|next|last) (?:\\d+|an?|${NUMBER_WORD}))|[~<>±+-])$`,
    'i',
  ),
  after: new RegExp(
    `^(?:(?:${NUMBER_WORD}|${Object.values(UNIT_WORDS).join('|')}|at|on|in|of|and|or|but|not|by|before|after|from|until|till?|through|thru|between|within|past|around|starting|beginning|ending|except|excluding|unless|if|when|whenever|while|once|twice|only|first|last|next|other|early|late|ish|half|quarter|then|time|local|msk|hst|ak[sd]t|a[sd]t|a[wc][sd]t|sast|brt|pkt|ict|wib|pht|gst|(?:\\S+ ){1,2}time)\\b|(?:to|for) \\d|[-+~±/(]? ?\\d|[-(/])`,
    'i',
  ),
  anywhere: new RegExp(
    `\\b(?:[ap]\\.m\\.|\\d ?[ap]m?|\\d(?:[ap]m)?-?ish|\\d\\d?h\\d\\d|o'?clock|eo[dwmy]|cob|asap|bi-?(?:weekly|monthly)|fortnight\\w*|lunch ?time|overnight|first thing|every other|(?:twice|times) (?:a|per)|(?:few|couple(?: of)?|several) (?:${UNITS.join('|')})s|days? (?:after|before)|(?:at|after|before|around) (?:lunch|dinner|breakfast|dawn|dusk|sunrise|sunset|work)|to?m+or+o?w+|2m(?:or)?r?ow?|tmw|nxt|evry|on (?:christmas|xmas|easter|thanksgiving|halloween|payday|(?:\\S+ ){1,2}(?:day|eve|birthday)))\\b(?!')|\\b(?:later|soon|sometime|twice|(?:\\d+|${NUMBER_WORD}) times)\\W*$|[点點]钟|左右|每`,
    'i',
  ),
  /** Misspelt, these are still meant as a time. */
  names: [...WEEKDAYS, 'tomorrow', 'yesterday', 'midnight', 'afternoon', 'everyday', 'weekdays'],
};
