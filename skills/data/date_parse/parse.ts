import { DateTime, IANAZone } from 'luxon';
import { SkillError } from 'skillbot';
import { calendarPeriod } from './calendar.ts';
import { fromChinese } from './chinese.ts';
import { momentPeriod } from './moment.ts';
import { withIsoDates } from './numeric.ts';
import { type Frame, isClockUnit, type Period, spanning, whole } from './period.ts';

const ZONE = / (?:in )?([a-z]+(?:\/[a-z][\w+-]*){1,2}|utc|gmt)$/i;
const SINCE = /^(?:since (.+)|[自从從]*(.+?) ?(?:以来|以來|至今))$/i;
const RANGE =
  /^(?:between (.+?) and |(?:from |[从從] ?)?(.+?)(?: (?:to|until|till|through|-) | ?(?:\.\.|[–—~到至]) ?))(.+)$/i;
const OF_RELATIVE_YEAR = /(?<=\S)(?<!\b(?:to|and|since|until|the|in|for|during)) (?:of )?(last|this|next) year$/i;
const EDGE = /^(?:the )?(?:start|beginning|first day|(end|last day)) of (.+)$/i;
const ONLY_A_TIME = /^(?:\d\d?(?::\d\d)? ?[ap]m|\d\d?:\d\d|noon|(?:[上下]午|晚上)?\d\d?[点點].{0,3})$/i;

export function parsePeriod(written: string, at: number, ownZone: string, order: Frame['order']): Period {
  const tidy = written
    .normalize('NFKC')
    .replace(/\s+/g, ' ')
    .replace(/^["“ ]+|["”?!.。 ]+$/g, '');
  const [suffix = '', zone = ownZone] = ZONE.exec(tidy) ?? [];
  if (suffix && !IANAZone.isValidZone(zone)) throw new SkillError('invalid', `${zone} is not a time zone.`);
  const now = DateTime.fromMillis(at, { zone, locale: 'en' }).startOf('second');
  const text = tidy
    .slice(0, tidy.length - suffix.length)
    .replace(
      OF_RELATIVE_YEAR,
      (_, which) => ` ${now.year + ['last', 'this', 'next'].indexOf(which.toLowerCase()) - 1}`,
    );
  const frame: Frame = { now, year: now.year, weekday: 'coming', order };

  const period = since(text, frame) ?? range(text, frame) ?? single(text, frame);
  if (!period?.start.isValid || !period.until.isValid || period.start.year < 1 || period.until.year > 9999) {
    const advice = 'try a form such as 2024-03-05, last month, Q3 2024 or past 7 days';
    throw new SkillError('invalid', `"${written}" is not a date or period that I know; ${advice}.`);
  }
  if (period.until <= period.start) {
    throw new SkillError('invalid', `"${written}" ends before it starts; give both ends in full.`);
  }
  return period;
}

function single(written: string, frame: Frame): Period | undefined {
  const [, edge, inner] = EDGE.exec(written) ?? [];
  if (inner) {
    const period = single(inner.replace(/^(?:the )?(week|month|quarter|year)$/i, 'this $1'), frame);
    return period && whole('day', edge ? period.until.minus(1) : period.start, frame);
  }
  const text = fromChinese(written, frame.now, frame.year);
  return calendarPeriod(text, frame) ?? momentPeriod(withIsoDates(text, frame), frame);
}

function since(text: string, frame: Frame): Period | undefined {
  const [, english, chinese] = SINCE.exec(text) ?? [];
  const words = english ?? chinese;
  if (!words) return undefined;
  const inYear = (year: number) => single(words, { ...frame, year, weekday: 'past' });
  const guess = inYear(frame.year);
  const first = guess && guess.start > frame.now ? inYear(frame.year - 1) : guess;
  if (!first) return undefined;
  const last = whole(isClockUnit(first.granularity) ? 'second' : 'day', frame.now, frame);
  return { start: first.start, until: last.until, granularity: last.granularity };
}

function range(text: string, frame: Frame): Period | undefined {
  const [, between, from = between, to] = RANGE.exec(text) ?? [];
  if (!from || !to) return undefined;
  // In "March to May 2024" the year is of both.
  const year = Number(/(?<![\d+])(?:19|2\d)\d\d(?!\d)/.exec(text)?.[0] ?? frame.year);
  const first = single(from, { ...frame, year, weekday: ONLY_A_TIME.test(to) ? 'coming' : 'this week' });
  if (!first) return undefined;
  // In "yesterday 9am to 5pm" the day is of both.
  const now = ONLY_A_TIME.test(to) ? first.start : frame.now;
  const last = single(to, { ...frame, now, year, weekday: 'this week' });
  return last && spanning(first, last);
}
