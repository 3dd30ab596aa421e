import { casual, type ParsedComponents, zh } from 'chrono-node';
import { DateTime, FixedOffsetZone } from 'luxon';
import { SkillError } from 'skillbot';
import { dateOf, type Frame, type Period, spanning, whole } from './period.ts';

/** Lengths of time and vague amounts, which chrono would give as one day. */
const NOT_A_MOMENT =
  /\b(?:within|for|now|start|end|beginning|few|several|couple|weekend|weekday)\b|^(?:last|past|next|this) (?!(?:mon|tue|wed|thu|fri|sat|sun)(?!th)|night|morning|afternoon|evening)|[内內几幾半](?<![点點]半)|小[时時]|[钟鐘秒][以之]?[前后後]/i;
const NAMES_ITS_WEEK = /\b(?:this|last|past|next)\b|[上下本这](?!午)/i;
const AMBIGUOUS_ZONE = /\b(?:CST|IST)\b/i;

/** A day or a time of day. Undefined unless chrono understands every word. */
export function momentPeriod(text: string, frame: Frame): Period | undefined {
  const words = text.replace(/^(?:on )?(?:the )?/i, '');
  if (NOT_A_MOMENT.test(words)) return undefined;
  const [zone] = AMBIGUOUS_ZONE.exec(words) ?? [];
  if (zone) throw new SkillError('invalid', `${zone} stands for several zones; name one, such as Asia/Shanghai.`);

  // Chrono counts partly in the server's zone, whatever it is told, so it gets noon there on the person's date.
  const reference = new Date(frame.now.year, frame.now.month - 1, frame.now.day, 12);
  const result = (/\p{sc=Han}/u.test(words) ? [zh.hans, zh.hant] : [casual])
    .flatMap((parser) => parser.parse(words, reference))
    .find((each) => each.text.length === words.length);
  if (!result || [result.start, result.end].some(countsFromClock)) return undefined;
  const first = periodOf(result.start, words, frame);
  return result.end ? spanning(first, periodOf(result.end, words, frame)) : first;
}

/** Such as "1 hour 30 minutes ago", which would be counted from that noon. */
const countsFromClock = (parts: ParsedComponents | undefined) =>
  parts?.isCertain('millisecond') && parts.tags().has('result/relativeDateAndTime');

function periodOf(parts: ParsedComponents, text: string, frame: Frame): Period {
  const date = dayOf(parts, text, frame);
  if (!parts.isCertain('hour')) {
    if (parts.isCertain('timezoneOffset')) {
      throw new SkillError('invalid', 'For a whole day, give the zone by its name, such as America/New_York.');
    }
    const isMonth = parts.isCertain('month') && !parts.isCertain('day');
    return whole(isMonth ? 'month' : 'day', date, frame);
  }
  const [hour, minute, second, offset] = (['hour', 'minute', 'second', 'timezoneOffset'] as const).map(
    (name) => parts.get(name) ?? 0,
  );
  const zone = parts.isCertain('timezoneOffset') ? FixedOffsetZone.instance(offset ?? 0) : frame.now.zone;
  const moment = date.set({ hour, minute, second }).setZone(zone, { keepLocalTime: true });
  if (moment.isValid && (moment.hour !== hour || moment.minute !== minute)) {
    throw new SkillError('invalid', `${text} does not exist in ${zone.name}, because the clocks go forward then.`);
  }
  const offsets = moment.getPossibleOffsets().map((each) => each.toFormat('ZZ'));
  if (offsets.length > 1) {
    const remedy = `add ${offsets.join(' or ')}`;
    throw new SkillError('invalid', `${text} comes twice in ${zone.name}, because the clocks go back then; ${remedy}.`);
  }
  return whole(parts.isCertain('second') ? 'second' : 'minute', moment.setZone(frame.now.zone), frame);
}

function dayOf(parts: ParsedComponents, text: string, frame: Frame): DateTime {
  const weekday = parts.isCertain('weekday') ? parts.get('weekday') || 7 : undefined;
  if (weekday && !parts.isCertain('day') && !NAMES_ITS_WEEK.test(text)) {
    const ahead = weekday - frame.now.weekday;
    const distances = { coming: (ahead + 7) % 7, past: (ahead - 7) % 7, 'this week': ahead };
    return dateOf(frame.now).plus({ days: distances[frame.weekday] });
  }
  const year = parts.isCertain('month') && !parts.isCertain('year') ? frame.year : parts.get('year');
  const date = DateTime.utc(year ?? 0, parts.get('month') ?? 0, parts.get('day') ?? 0, { locale: 'en' });
  if (weekday && date.isValid && date.weekday !== weekday) {
    throw new SkillError('invalid', `The weekday does not fit: ${date.toISODate()} is a ${date.weekdayLong}.`);
  }
  return date;
}
