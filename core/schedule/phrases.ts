import * as chrono from 'chrono-node';
import { DateTime, IANAZone } from 'luxon';
import { SkillError } from '../skill/result.ts';
import { occurrenceAfter, type Timing } from './timing.ts';

const DEFAULT_HOUR = 9;
const DAYS = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'];
const DAY = '(?:sun|mon|tues|wednes|thurs|fri|satur)days?';
const CLOCK = '(?<clock>noon|midnight|\\d{1,2}(?:[:.]\\d\\d)?(?: ?[ap]m)?)(?![\\w:])';
const UNIT_MS: Record<string, number> = { m: 60_000, h: 3_600_000 };

const INTERVAL =
  /\b(?:every (?:(?<count>\d+) ?)?(?<unit>min(?:ute)?s?|m|hours?|h)|hourly(?=$|[,:.]| (?:to|at|on|run|post|show|send|remind) ))\b/i;
const CALENDAR = new RegExp(
  `\\b(?:(?:every|each) (?<period>day|morning|evening|weekday|workday|weekend|(?:week on )?${DAY}(?:(?:,| and|, and) ${DAY})*|week|month(?: on the (?<date>\\d+)(?:st|nd|rd|th))?)|(?<adverb>(?:daily|weekly|monthly)(?=$|[,:.]| (?:to|at|on|run|post|show|send|remind) )|on weekdays|on (?:sun|mon|tues|wednes|thurs|fri|satur)days))\\b(?: (?<part>morning|evening))?`,
  'i',
);
const AT_CLOCK = new RegExp(`\\bat ${CLOCK}|\\b(?<bare>\\d{1,2}(?::\\d\\d)? ?[ap]m)\\b`, 'i');

const QUALIFIES_NEXT = /\b(?:first|second|third|last|other|before|after|from|past|half)(?: \w+day of)?$/i;
const QUALIFIES_LAST =
  /^(?:,? ?(?:except|but not|until|starting|between|from|and (?:a half|at|\d+)|[A-Z]\w+ time|[A-Z]{2,3}T|UTC)\b|[+-]\d)/;
const LEAD_AND_TASK = new RegExp(`^(.*?)( (?:to|that|about) .+?)( at ${CLOCK})?$`, 'is');

export interface Reading {
  timing: Timing;
  /** The text without the words that gave the time. */
  rest: string;
}

/** Finds when something is to happen in a text, in the zone that it names or else in the person's. No model is involved. */
export function readTiming(text: string, now: number, ownZone: string): Reading {
  // A call's arguments never give the time, and the words of a task only if those before them do not.
  const [, words = '', call = ''] = /^(.*?)((?<=^|\s)![a-z].*)?$/s.exec(text.replace(/\s+$/, '')) ?? [];
  const [, lead = words, task = '', clock = ''] = LEAD_AND_TASK.exec(words) ?? [];
  // "Tomorrow to call the bank at 3pm" has its time in two places.
  const keepsClock = /\d|noon|midnight|\bin\b/i.test(lead) || /(?:day|tomorrow)$/i.test(task);
  const early = task ? find(keepsClock ? lead : lead + clock, now, ownZone) : undefined;
  const found = early ?? find(words, now, ownZone);
  if (!found) throw unclear('I cannot tell when');
  if (found.timing.at <= now) throw new SkillError('invalid', 'That time has passed.');
  return { ...found, rest: `${found.rest}${early ? task + (keepsClock ? clock : '') : ''} ${call}`.trim() };
}

function find(text: string, now: number, ownZone: string): Reading | undefined {
  const named = [...text.matchAll(/\b(?:[A-Z][a-z]+(?:\/[A-Z][\w-]+)+|UTC(?![+-]))\b/g)].find(([name]) =>
    IANAZone.isValidZone(name),
  );
  const zone = named?.[0] ?? ownZone;
  const words = named ? without(text, named.index, named[0].length) : text;
  const here = DateTime.fromMillis(now, { zone });
  const found =
    interval(words, here) ??
    calendar(words, here) ??
    (/\bevery\b/i.test(words.split(/\bto\b/)[0] ?? '') ? undefined : once(words, here));
  return found && { ...found, timing: { ...found.timing, zone } };
}

type Found = { timing: Omit<Timing, 'zone'>; rest: string };

/** Cuts the time out. Words beside it that would change its meaning are not passed over. */
function without(text: string, index: number, length: number): string {
  const [before, after] = [text.slice(0, index).trimEnd(), text.slice(index + length).trimStart()];
  const [unread] = QUALIFIES_NEXT.exec(before) ?? QUALIFIES_LAST.exec(after) ?? [];
  if (unread) throw unclear(`I do not understand "${unread}" in that time`);
  return `${before.replace(/(?:^| )(?:at|on|by)$/i, '')} ${after}`.trim();
}

const unclear = (cause: string) =>
  new SkillError(
    'invalid',
    `${cause}. Say, for instance, "in 2 hours", "Friday 11am Europe/London" or "every weekday at 9".`,
  );

function interval(text: string, now: DateTime): Found | undefined {
  const match = INTERVAL.exec(text);
  const { count = '1', unit = 'h' } = match?.groups ?? {};
  const everyMs = Number(count) * (UNIT_MS[unit.charAt(0).toLowerCase()] ?? 0);
  if (!match || everyMs === 0) return undefined;
  const rest = without(text, match.index, match[0].length);
  if (CALENDAR.test(rest)) throw new SkillError('invalid', 'Give an interval or days, not both.');
  return { timing: { at: now.toMillis() + everyMs, everyMs, words: match[0] }, rest };
}

function calendar(text: string, now: DateTime): Found | undefined {
  const match = CALENDAR.exec(text);
  // "Remind me tomorrow to send the weekly report" does not recur.
  if (!match || (match.groups?.adverb && /\b(?:the|my|our|a) $/i.test(text.slice(0, match.index)))) return undefined;
  const { period, adverb, date, part = '' } = match.groups ?? {};
  const said = (period ?? adverb ?? '').toLowerCase();
  const remaining = without(text, match.index, match[0].length);
  const clock = AT_CLOCK.exec(remaining);
  const isEvening = /evening/i.test(said + part);
  const [hour, minute] = clock
    ? hourAndMinute(clock.groups?.clock ?? clock.groups?.bare ?? '', isEvening)
    : [isEvening ? 18 : DEFAULT_HOUR, 0];
  const dayOfMonth = said.startsWith('month') ? Number(date ?? now.day) : undefined;
  if (dayOfMonth !== undefined && !(dayOfMonth >= 1 && dayOfMonth <= 28))
    throw new SkillError('invalid', 'Not every month has that day. Choose one from the 1st to the 28th.');

  const listed = DAYS.flatMap((day, index) => (new RegExp(`\\b${day}[a-z]*day`).test(said) ? index : [])).join();
  const weekdays =
    listed ||
    (/w(eek|ork)day/.test(said) ? '1-5' : said === 'weekend' ? '0,6' : said.startsWith('week') ? now.weekday % 7 : '*');
  const cron = `${minute} ${hour} ${dayOfMonth ?? '*'} * ${weekdays}`;
  const at = occurrenceAfter({ cron, zone: now.zoneName ?? 'UTC', at: 0 }, now.toMillis()) ?? 0;
  const words = `${match[0]} at ${hour}:${`${minute}`.padStart(2, '0')}`;
  return { timing: { at, cron, words }, rest: clock ? without(remaining, clock.index, clock[0].length) : remaining };
}

function checkHalfOfDay(words: string): void {
  const [, hour] = /(?:^|\bat )([1-6])(?:[:.]\d\d)?(?![\w:.]| ?[ap]m)/i.exec(words) ?? [];
  if (hour) throw new SkillError('invalid', `Is that ${hour}am or ${hour}pm? Say which.`);
}

function hourAndMinute(clock: string, isEvening: boolean): [number, number] {
  const [, hours = /noon/i.test(clock) ? '12' : '0', minutes = '0', half = isEvening ? 'p' : ''] =
    /^(\d+)(?:[:.](\d+))? ?([ap])?/i.exec(clock) ?? [];
  if (!half) checkHalfOfDay(clock);
  if (Number(hours) > 23 || Number(minutes) > 59) throw new SkillError('invalid', `${clock} is no time of day.`);
  return [
    half && Number(hours) <= 12 ? (Number(hours) % 12) + (half.toLowerCase() === 'p' ? 12 : 0) : Number(hours),
    Number(minutes),
  ];
}

function once(text: string, now: DateTime): Found | undefined {
  const reference = { instant: now.toJSDate(), timezone: now.offset };
  const results = (/\p{sc=Han}/u.test(text) ? chrono.zh.hans : chrono.en).casual.parse(text, reference, {
    forwardDate: true,
  });
  const result =
    results.find(({ index, text: words }) => /^[\s\p{P}]*$/u.test(text.slice(index + words.length))) ??
    results.find(({ start }) => start.isCertain('hour')) ??
    results[0];
  if (!result) return undefined;
  if (
    /\b(0?[1-9]|1[0-2])[/.](?!\1\b)(0?[1-9]|1[0-2])\b/.test(
      result.text.replace(/\bat \S+|\S+ ?(?:hour|min|day|week)/g, ''),
    )
  ) {
    throw new SkillError(
      'invalid',
      `In "${result.text}" the day and the month could be either way round. Name the month.`,
    );
  }
  const [unread] =
    /\b(?:before|after(?! tomorrow|\s+\d+ ?[mhd])|from(?! now))\b|\b(?!GMT)[A-Z]{2,3}T\b/.exec(result.text) ?? [];
  if (unread) throw unclear(`I do not understand "${unread}" in that time`);
  const { start } = result;
  if (/\bat \d/i.test(result.text) && !/morning|noon|evening|night/i.test(result.text))
    checkHalfOfDay(result.text.replace(/^.*(?=\bat )/, ''));
  const rest = without(text, result.index, result.text.length);
  const isSpan =
    /^(?:in|after|within|for)\b|later|from now|后|内/i.test(result.text) &&
    !/day|week|month|year|天|周|月/i.test(result.text);
  const namesOffset = start.isCertain('timezoneOffset') && /\b[A-Z]{3,4}\b|[+-]\d\d:?\d\d$|\dZ$/.test(result.text);
  if (isSpan || namesOffset) return { timing: { at: start.date().getTime() }, rest };
  // By the wall clock, since the zone's offset may be another by then.
  const hasTime = start.isCertain('hour') || /morning|afternoon|evening|night|noon|^in\b|[午晚早]/i.test(result.text);
  const part = (name: chrono.Component) => start.get(name) ?? 0;
  const time = hasTime ? { hour: part('hour'), minute: part('minute') } : { hour: DEFAULT_HOUR };
  const [, months] = /^in (\d+) months?$/i.exec(result.text) ?? [];
  const day = months
    ? now.plus({ months: Number(months) })
    : { year: part('year'), month: part('month'), day: part('day') };
  const at = DateTime.fromObject({ year: day.year, month: day.month, day: day.day, ...time }, { zone: now.zone });
  const isNextWeek =
    at <= now && start.isCertain('weekday') && !start.isCertain('day') && !/last|this/i.test(result.text);
  return { timing: { at: (isNextWeek ? at.plus({ weeks: 1 }) : at).toMillis() }, rest };
}
