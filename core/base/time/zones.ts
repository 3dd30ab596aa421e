import { IANAZone } from 'luxon';
import { type Rule, type Slots, unclear } from './parts.ts';

/** A zone, its names for the whole year, and its abbreviations with their offsets in hours. */
const NAMED: [zone: string, names: string, seasons: Record<string, number>][] = [
  ['America/Los_Angeles', 'pt pacific', { pst: -8, pdt: -7 }],
  ['America/Denver', 'mt mountain', { mst: -7, mdt: -6 }],
  ['America/Chicago', 'ct central', { cdt: -5 }],
  ['America/New_York', 'et eastern', { est: -5, edt: -4 }],
  ['Europe/London', 'uk', { bst: 1 }],
  ['Europe/Berlin', '', { cet: 1, cest: 2 }],
  ['Europe/Athens', '', { eet: 2, eest: 3 }],
  ['Asia/Tokyo', 'jst japan', {}],
  ['Asia/Seoul', 'kst korea', {}],
  ['Asia/Singapore', 'sgt', {}],
  ['Asia/Hong_Kong', 'hkt', {}],
  ['Asia/Shanghai', 'china beijing', {}],
  ['Asia/Kolkata', 'india', {}],
  ['Australia/Sydney', '', { aest: 10, aedt: 11 }],
  ['Pacific/Auckland', '', { nzst: 12, nzdt: 13 }],
];
const WORDS = NAMED.flatMap(([, names, seasons]) => [...names.split(' ').filter(Boolean), ...Object.keys(seasons)]);

function named(name = ''): Partial<Slots> | undefined {
  for (const [id, names, seasons] of NAMED) {
    const hours = Object.hasOwn(seasons, name) ? seasons[name] : undefined;
    if (hours !== undefined) return { zone: { id, seasonalOffset: hours * 60 } };
    if (names.split(' ').includes(name)) return { zone: { id } };
  }
  const city = `/${name.replace(/\s+/g, '_')}`;
  const id = Intl.supportedValuesOf('timeZone').find((each) => each.toLowerCase().endsWith(city));
  return id ? { zone: { id } } : undefined;
}

const offset: Rule[1] = ({ sign, hours, minutes = '0' }) => ({
  zone: { id: (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) },
});

const BARE: Rule[] = [
  [
    '(?<name>(?:africa|america|antarctica|asia|atlantic|australia|europe|indian|pacific|etc|us|canada)(?:/[a-z][\\w+-]*){1,2})',
    ({ name = '' }) => {
      // As its own list spells it, since the runtime would give Asia/Calcutta for Asia/Kolkata.
      const canonical = Intl.supportedValuesOf('timeZone').find((each) => each.toLowerCase() === name);
      const id = canonical ?? name.replace(/(?<![a-z])[a-z]/g, (letter) => letter.toUpperCase());
      return IANAZone.isValidZone(id) ? { zone: { id } } : undefined;
    },
  ],
  ['utc|gmt', () => ({ zone: { id: 'UTC' } }), 'weak'],
  ['(?:utc|gmt) ?(?<sign>[+-]) ?(?<hours>1[0-4]|0?\\d)(?::?(?<minutes>[0-5]\\d))?', offset],
  // "9:00-11:00" is two times, so a minus needs seconds, a date or a space before it.
  ['(?<=:\\d\\d(?:\\.\\d+)? ?)(?<sign>\\+)(?<hours>[01]\\d):?(?<minutes>[0-5]\\d)', offset],
  ['(?<=\\d-\\d\\d(?:t| )[\\d:.]+ ?|:\\d\\d )(?<sign>-)(?<hours>[01]\\d):?(?<minutes>[0-5]\\d)', offset],
  [`(?<name>${WORDS.join('|')})`, ({ name }) => named(name), 'weak'],
  ['(?<name>[a-z]+) time', ({ name }) => named(name)],
  ['(?<name>[a-z]+ [a-z]+) time', ({ name }) => named(name)],
  ['(?:my|local) time', () => ({})],
  ['cst|ist', () => ({ zone: { id: '' } }), 'weak'],
];

export const ZONES = [...BARE, ...BARE.map(([pattern, meaning]): Rule => [`\\((?:${pattern})\\)`, meaning])];

/** The name under which luxon knows the zone that was said. */
export function zoneName({ id }: Slots['zone'], said: string): string {
  if (id === '') throw unclear(`${said} stands for several zones. Which is meant? Name it, as in Asia/Shanghai.`);
  if (typeof id === 'string') return id;
  const size = Math.abs(id);
  return `UTC${id < 0 ? '-' : '+'}${Math.floor(size / 60)}:${`${size % 60}`.padStart(2, '0')}`;
}
