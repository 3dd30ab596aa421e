import type { JsonObject } from '../../base/json.ts';
import { hasEnding, is, type Token } from '../../base/language/lexicon.ts';
import { typesOf } from '../../base/shape.ts';
import { hourWithin } from '../../base/time/clock.ts';
import { isClockUnit } from '../../base/time/parts.ts';
import { currencyOf, unitOf } from './numbers.ts';
import type { Scene } from './sentence.ts';
import { sentenceOf, textOf } from './sentence.ts';
import { overlaps, type Value } from './span.ts';
import { lengthIn, periodOf, type Time, unitNamed } from './times.ts';

/** Finds numbers for an argument. `about` are the words of its name and description, which may give a unit. */
export function quantitiesIn(schema: JsonObject, about: Token[]): (scene: Scene) => Value[] {
  const [currency] = about.flatMap(({ key }) => currencyOf(key) ?? []);
  const isMoney = currency !== undefined || is(about[0], 'money');
  const [unit] = isMoney
    ? []
    : about.flatMap(({ key }, at) => (at < 2 || key.endsWith('s') ? (unitNamed(key) ?? []) : []));
  const [measure] = about.flatMap(({ key }) => unitOf(key) ?? []);
  const inCents = about.some(({ key }) => /^(?:cents|pence)$/.test(key));
  const isWhole = !typesOf(schema).includes('number');
  const { minimum = Number.NEGATIVE_INFINITY, maximum = Number.POSITIVE_INFINITY } = schema;
  const fits = (value: number) =>
    value >= Number(minimum) &&
    value <= Number(maximum) &&
    (!isWhole || Number.isInteger(value)) &&
    (!Array.isArray(schema.enum) || schema.enum.includes(value));
  // One that does not fit is still shown to the person, if its place says that it was meant.
  const rated = (value: number, strength: number) => ({ value, strength: fits(value) ? strength : -0.3 });

  return ({ sentence, isKnown }) => {
    const { numerals, times, tokens } = sentence;
    const lengths = times.flatMap((time) => {
      const length = unit && lengthIn(unit, time);
      return length ? { start: time.start, end: time.end, ...rated(length, time.kind === 'length' ? 1 : 0.6) } : [];
    });
    const plain = numerals.flatMap(({ start, end, value, currency: given, unit: said, inWords }): Value | [] => {
      const time = times.find((each) => overlaps(each, { start, end }));
      const isBareHour = time?.kind === 'clock' && time.end === end && time.start === start - 1;
      if ((time && !isBareHour) || (given && !isMoney && !inCents && isWhole)) return [];
      const isArticle = inWords && value === 1 && !tokens[end]?.isContent;
      // "5 seats" counts something, and is no sum of money.
      const isOther = said
        ? !measure
        : isMoney && !given && tokens[end]?.isContent && !isKnown(tokens[end]) && hasEnding(tokens[end].key, 'plural');
      const strength = given || (said && measure) ? 1 : isBareHour || isArticle || isOther ? -0.3 : 0.4;
      const [wanted, other] = given ? [currency, given] : [measure, said];
      const fault = wanted && other && wanted !== other ? `it must be in ${wanted}` : undefined;
      return {
        start,
        end,
        fault,
        unit: measure ? undefined : said,
        ...rated(inCents && given ? Math.round(value * 100) : value, strength),
      };
    });
    return [...lengths, ...plain];
  };
}

export function datesIn({ sentence, moment }: Scene): Value[] {
  return sentence.times.flatMap((time): Value | [] => {
    const { start, end, kind, slots } = time;
    const isDistance = slots.offset?.every(({ unit }) => !isClockUnit(unit));
    if (kind !== 'day' && !isDistance) return [];
    const words = textOf(sentence, time);
    const period = periodOf(
      slots.daypart ? words.replace(/ (?:in the )?\w+$/, (last) => (/^this /i.test(words) ? last : '')) : words,
      moment,
    );
    const isDay = typeof period !== 'string' && period.start === period.end;
    const fault = typeof period === 'string' ? period : `"${words}" is more than one day`;
    return { start, end, strength: 0.8, ...(isDay ? { value: period.start } : { value: words, fault }) };
  });
}

/** As 19:30. JSON Schema's `time` needs an offset, so with `needsZone` the person is asked. */
export const clocksIn =
  (needsZone: boolean) =>
  ({ sentence }: Scene): Value[] => {
    const daypart = sentence.times.find(({ slots }) => slots.daypart)?.slots.daypart;
    return sentence.times.flatMap((time): Value | [] => {
      const [clock] = time.kind === 'clock' ? (time.slots.clocks ?? []) : [];
      if (!clock || clock.hour > 24) return [];
      const words = textOf(sentence, time);
      const hour = daypart && !clock.is24 ? hourWithin(daypart, clock) : clock.hour;
      // Nobody means 3 at night by "at 3", but "10:30" is as the clock shows it. After midnight, the day is in doubt.
      const isClear =
        clock.is24 || (daypart ? hour !== undefined && hour <= 24 : words.includes(':') && clock.hour >= 8);
      const digits = [(hour ?? 0) % 24, clock.minute].map((part) => `${part}`.padStart(2, '0'));
      const fault =
        time.slots.zone || needsZone ? 'it needs a time with its zone' : isClear ? undefined : 'say am or pm';
      return { start: time.start, end: time.end, value: fault ? words : digits.join(':'), strength: 0.8, fault };
    });
  };

export function instantsIn({ sentence, moment }: Scene): Value[] {
  const { times, tokens } = sentence;
  const adjoins = (a: Time | undefined, b: Time | undefined) =>
    a &&
    b &&
    a.kind !== b.kind &&
    tokens.slice(a.end, b.start).every((token) => !token.isContent && !is(token, 'to', 'and'));
  return times.flatMap((time, at): Value | [] => {
    if (!['day', 'clock', 'distance'].includes(time.kind) || adjoins(times[at - 1], time)) return [];
    const span = { start: time.start, end: (adjoins(time, times[at + 1]) && times[at + 1]?.end) || time.end };
    const words = textOf(sentence, span);
    const period = periodOf(words, moment);
    if (typeof period === 'string') return { ...span, value: words, strength: 0.8, fault: period };
    const fault = isClockUnit(period.granularity) ? undefined : 'give the time of day too';
    return { ...span, value: fault ? words : period.starts_at, strength: 0.8, fault };
  });
}

export function isAboutTime(text: string): boolean {
  const { tokens, times } = sentenceOf(text);
  return (
    times.length > 0 &&
    tokens.every((token, at) => !token.isContent || times.some(({ start, end }) => start <= at && at < end))
  );
}

/** For a skill that reads its time for itself: the words, from the first time to the last that only small words divide. */
export function timeWordsIn({ sentence }: Scene): Value[] {
  const runs: { start: number; end: number }[] = [];
  for (const { start, end } of sentence.times) {
    const run = runs.at(-1);
    if (run && sentence.tokens.slice(run.end, start).every((token) => is(token, 'preposition', 'article')))
      run.end = end;
    else runs.push({ start, end });
  }
  return runs.map((run) => ({ ...run, value: textOf(sentence, run), strength: 0.7 }));
}
