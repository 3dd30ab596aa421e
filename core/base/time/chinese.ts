import type { Daypart, Rule, Slots, Unit } from './parts.ts';

const DIGITS = '〇一二三四五六七八九';
const UNITS: [string, Unit][] = [
  ['秒[钟鐘]?', 'second'],
  ['分[钟鐘]?', 'minute'],
  ['小[时時]|[钟鐘][头頭]', 'hour'],
  ['天|日', 'day'],
  ['[周週]|星期|[礼禮]拜', 'week'],
  ['月', 'month'],
  ['季度', 'quarter'],
  ['年', 'year'],
];
const DAYPARTS: [string, Daypart][] = [
  ['凌晨', 'dawn'],
  ['早上|早晨|上午|早', 'morning'],
  ['中午', 'midday'],
  ['下午', 'afternoon'],
  ['傍晚', 'evening'],
  ['晚上|夜[里裡]|晚', 'night'],
];
const STEPS: Record<string, number> = {
  大前: -3,
  前: -2,
  昨: -1,
  去: -1,
  今: 0,
  明: 1,
  后: 2,
  後: 2,
  大后: 3,
  大後: 3,
};
const SHIFTS: Record<string, number> = { 上上: -2, 上: -1, 本: 0, 这: 0, 這: 0, 下: 1, 下下: 2 };

const either = (table: [string, unknown][]) => table.map(([words]) => words).join('|');
const N = '[\\d〇零一二两兩三四五六七八九十]+';
const UNIT = ` ?[个個]? ?(?<unit>${either(UNITS)})`;
const WEEK = '(?:[周週]|星期|[礼禮]拜)';
const SHIFT = '(?<shift>上上|下下|[上本这這下])一?[个個]?';
const DAYPART = `(?<daypart>${either(DAYPARTS)})`;
const WEEKDAY = '(?<day>[一二三四五六日天])';

/** 二〇二四, 十二 or 12. */
function numberOf(numeral = ''): number {
  const digits = (text: string) => text.replace(/\D/g, (each) => `${DIGITS.indexOf(each)}`);
  const [tens = '', ones] = numeral
    .replace(/[两兩]/, '二')
    .replaceAll('零', '〇')
    .split('十');
  return Number(ones === undefined ? digits(tens) : `${digits(tens) || 1}${digits(ones) || 0}`);
}

const lookUp = <T>(table: [string, T][], word = '') => table.find(([words]) => new RegExp(`^(?:${words})$`).test(word));
const unitOf = (word?: string) => lookUp(UNITS, word)?.[1] ?? 'day';
const daypartOf = (word?: string) => lookUp(DAYPARTS, word)?.[1] ?? 'night';
const weekdayOf = (word = '') => ('日天'.includes(word) ? 7 : numberOf(word));
const weekOf = (shift?: string): Partial<Slots> =>
  shift ? { shift: { unit: 'week', count: SHIFTS[shift] ?? 0 } } : {};

export const CHINESE: Rule[] = [
  ['[的在于於和、]', () => ({})],
  ['[现現]在', () => ({ shift: { unit: 'second', count: 0 } }), 'weak'],
  ['(?<step>大?[前后後]|[昨今明])[天日]', ({ step = '' }) => ({ shift: { unit: 'day', count: STEPS[step] ?? 0 } })],
  [
    '(?<step>[昨今明])(?<daypart>[早晚])上?',
    ({ step = '', daypart }) => ({ shift: { unit: 'day', count: STEPS[step] ?? 0 }, daypart: daypartOf(daypart) }),
  ],
  ['(?<step>[前去今明后後])年', ({ step = '' }) => ({ shift: { unit: 'year', count: STEPS[step] ?? 0 } })],
  [
    `${SHIFT}(?<unit>${WEEK}|月|季度)`,
    ({ shift = '', unit }) => ({ shift: { unit: unitOf(unit), count: SHIFTS[shift] ?? 0 } }),
  ],
  [`(?:${SHIFT})?[周週]末`, ({ shift }) => ({ ...weekOf(shift), isStretch: true, weekdays: [6, 7] })],
  [`(?:${SHIFT})?${WEEK}${WEEKDAY}`, ({ shift, day }) => ({ ...weekOf(shift), weekdays: [weekdayOf(day)] })],
  ['工作日', () => ({ weekdays: [1, 2, 3, 4, 5] })],
  [
    `(?:(?<back>[过過]去|最近|近)|未[来來]|接下[来來])的? ?(?<count>${N})${UNIT}`,
    ({ back, count, unit }) => ({ window: { unit: unitOf(unit), count: (back ? -1 : 1) * numberOf(count) } }),
  ],
  [
    `(?:(?<count>${N})(?<more>[个個]半)?|半)${UNIT}[以之]?(?:(?<back>前)|[后後])`,
    ({ back, count, more, unit }) => {
      const size = (count ? numberOf(count) : 0.5) + (more ? 0.5 : 0);
      return { offset: [{ unit: unitOf(unit), count: back ? -size : size }] };
    },
  ],
  [`(?<year>${N}) ?年`, ({ year = '' }) => (year.length === 4 ? { year: numberOf(year) } : undefined)],
  [`(?<month>${N}) ?月份?`, ({ month }) => ({ month: numberOf(month) })],
  [`(?<day>${N}) ?[日号號]`, ({ day }) => ({ days: [numberOf(day)] })],
  [`第?(?<nth>${N})季度`, ({ nth }) => ({ division: { unit: 'quarter', nth: numberOf(nth) } })],
  ['(?<which>[上下])半年', ({ which }) => ({ division: { unit: 'half', nth: which === '上' ? 1 : 2 } })],
  [DAYPART.replace(/\|[早晚](?=[|)])/g, ''), ({ daypart }) => ({ daypart: daypartOf(daypart) })],
  [
    `(?<hour>${N}) ?[点點](?:[钟鐘整]|(?<half>半)|(?<quarters>[一三])刻| ?(?<minute>${N}) ?分?)?`,
    ({ hour, half, quarters, minute = '0' }) => {
      const minutes = half ? 30 : quarters ? 15 * numberOf(quarters) : numberOf(minute);
      return { clocks: [{ hour: numberOf(hour), minute: minutes, is24: numberOf(hour) % 24 > 12 || !numberOf(hour) }] };
    },
  ],
  [`每[个個]?(?=${WEEK}${WEEKDAY}|[周週]末|工作日)`, () => ({ recurs: true })],
  [
    `每隔?(?<count>${N})?${UNIT}(?<!${WEEK}(?=[一二三四五六日天末]))`,
    ({ count = '1', unit }) => ({ recurs: true, interval: [{ unit: unitOf(unit), count: numberOf(count) }] }),
  ],
];
