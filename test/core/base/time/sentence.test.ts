import fc from 'fast-check';
import { expect, test } from 'vitest';
import { findPeriod, readTiming } from '../../../../core/base/time/sentence.ts';
import { occurrenceAfter } from '../../../../core/base/time/timing.ts';

const iso = (at) => new Date(at).toISOString().slice(0, 16);
const WEDNESDAY_NOON = Date.parse('2027-01-13T12:00Z');

function occurrences(timing) {
  const second = occurrenceAfter(timing, timing.at);
  return [timing.at, ...(second ? [second] : [])].map(iso);
}

test.each([
  ['tomorrow 9am', 'Asia/Manila', '2027-01-12T23:00', ['2027-01-14T01:00']],
  ['Friday 11am America/New_York', 'Asia/Manila', '2027-01-16T12:00', ['2027-01-22T16:00']],
  ['in 2 minutes', 'Asia/Shanghai', '2027-01-12T02:18', ['2027-01-12T02:20']],
  ['in 2h to undo this', 'Europe/Berlin', '2027-03-28T00:30', ['2027-03-28T02:30']],
  ['tomorrow at 9', 'Europe/Berlin', '2027-03-27T12:00', ['2027-03-28T07:00']],
  ['on Monday', 'UTC', '2027-01-16T12:00', ['2027-01-18T09:00']],
  ['tomorrow to send the weekly report', 'UTC', '2027-01-16T12:00', ['2027-01-17T09:00']],
  ['in 2 hours to check the hourly backup', 'UTC', '2027-01-16T12:00', ['2027-01-16T14:00']],
  ['to send weekly report tomorrow at 9', 'UTC', '2027-01-16T12:00', ['2027-01-17T09:00']],
  ['tomorrow to call the bank at 3pm', 'UTC', '2027-01-16T12:00', ['2027-01-17T15:00']],
  ['at 2pm about the meeting on Friday at 4pm', 'UTC', '2027-01-16T12:00', ['2027-01-16T14:00']],
  ['at 5pm !note backups run every hour UTC', 'Europe/Berlin', '2027-01-16T12:00', ['2027-01-16T16:00']],
  ['to check the 5 minute timeout in 2 hours', 'UTC', '2027-01-16T12:00', ['2027-01-16T14:00']],
  ['to prepare for the 3pm meeting tomorrow at 10am', 'UTC', '2027-01-16T12:00', ['2027-01-17T10:00']],
  ['tomorrow to book the table for Saturday at 8pm', 'UTC', '2027-01-14T12:00', ['2027-01-15T09:00']],
  ['in 10 minutes to cancel the every day at 9 job', 'UTC', '2027-01-16T12:00', ['2027-01-16T12:10']],
  ['at 9am UTC+2 to call', 'America/New_York', '2027-01-16T12:00', ['2027-01-17T07:00']],
  ['in 2 months to renew', 'UTC', '2026-12-31T12:00', ['2027-02-28T12:00']],
  ['in 1.5 hours', 'UTC', '2027-01-16T12:00', ['2027-01-16T13:30']],
  ['on Saturday', 'UTC', '2027-01-16T12:00', ['2027-01-23T09:00']],
  ['on Mondays at 9 to plan', 'UTC', '2027-01-16T12:00', ['2027-01-18T09:00', '2027-01-25T09:00']],
  ['at 5pm', 'UTC', '2027-01-16T18:00', ['2027-01-17T17:00']],
  ['明天上午九点', 'Asia/Shanghai', '2027-01-12T02:18', ['2027-01-13T01:00']],
  ['every day at 9', 'Europe/Berlin', '2027-03-26T12:00', ['2027-03-27T08:00', '2027-03-28T07:00']],
  ['every weekday at 9', 'UTC', '2027-01-14T12:00', ['2027-01-15T09:00', '2027-01-18T09:00']],
  ['every Monday and Thursday at 4:30pm', 'UTC', '2027-01-16T12:00', ['2027-01-18T16:30', '2027-01-21T16:30']],
  ['every month on the 1st', 'UTC', '2027-01-16T12:00', ['2027-02-01T09:00', '2027-03-01T09:00']],
  ['every 90 minutes', 'UTC', '2027-01-16T12:00', ['2027-01-16T13:30', '2027-01-16T15:00']],
])('"%s" in %s', (text, zone, now, expected) => {
  expect(occurrences(readTiming(text, Date.parse(`${now}Z`), zone).timing)).toEqual(expected);
});

test.each([
  ['tomorrow at 9am PT', '01-14T17:00'],
  ['tomorrow at 9am pacific time', '01-14T17:00'],
  ['at 9am tomorrow Tokyo time', '01-14T00:00'],
  ['tomorrow at 9am Asia/Kolkata', '01-14T03:30'],
  ['tomorrow at 9am UTC+5:30', '01-14T03:30'],
  ['tomorrow at 7 in the evening', '01-14T19:00'],
  ['tonight at 9', '01-13T21:00'],
  ['at midnight', '01-14T00:00'],
  ['at half past 9 tomorrow', '01-14T09:30'],
  ['at 5 p.m.', '01-13T17:00'],
  ['Monday at 12 noon', '01-18T12:00'],
  ['tomorrow at 9am (Tokyo time)', '01-14T00:00'],
  ['tomorrow 15h30', '01-14T15:30'],
  ['at 1600', '01-13T16:00'],
  ['in an hour and a half', '01-13T13:30'],
  ['in 1h30m', '01-13T13:30'],
  ['in 2 days at 9', '01-15T09:00'],
  ['Tuesday next week at 10', '01-19T10:00'],
  ['on the 12th', '02-12T09:00'],
  ['end of the month', '01-31T09:00'],
  ['半小时后', '01-13T12:30'],
  ['every Friday 16:00', '01-15T16:00', '01-22T16:00'],
  ['every monday-friday', '01-14T09:00', '01-15T09:00'],
  ['every mon, wed, fri at 9', '01-15T09:00', '01-18T09:00'],
  ['on the 15th of every month', '01-15T09:00', '02-15T09:00'],
  ['on the 1st and 15th of each month at 10am', '01-15T10:00', '02-01T10:00'],
  ['on the first Monday of every month', '02-01T09:00', '03-01T09:00'],
  ['every last friday of the month at 5pm', '01-29T17:00', '02-26T17:00'],
  ['the last day of every month', '01-31T09:00', '02-28T09:00'],
  ['everyday at 8am', '01-14T08:00', '01-15T08:00'],
  ['every day at 9am and 5pm', '01-13T17:00', '01-14T09:00'],
  ['every day at 9:30 and 17:00', '01-13T17:00', '01-14T09:30'],
  ['every day at 9am ET', '01-13T14:00', '01-14T14:00'],
  ['every night at 2am', '01-14T02:00', '01-15T02:00'],
  ['每周五下午3点半', '01-15T15:30', '01-22T15:30'],
])('"%s" is read whole, before the task and after it', (time, ...expected) => {
  for (const text of [`${time} to eat`, `to eat ${time}`]) {
    const { timing, rest } = readTiming(text, WEDNESDAY_NOON, 'UTC');
    expect([occurrences(timing), rest]).toEqual([expected.map((at) => `2027-${at}`), 'to eat']);
  }
});

test.each([
  ['at 9am to call mom tomorrow', 'to call mom'],
  ['to call Bob tomorrow about the invoice', 'to call Bob about the invoice'],
  ['to log in tomorrow', 'to log in'],
  ['to review PR 12 tomorrow', 'to review PR 12'],
  ['to pay invoice 2024 tomorrow', 'to pay invoice 2024'],
  ['tomorrow to ask May for sun cream', 'to ask May for sun cream'],
  ['tomorrow at 9 that the report is due Friday', 'that the report is due Friday'],
  ["every day at 9 to check yesterday's numbers", "to check yesterday's numbers"],
  ['tomorrow: call Bob at 3pm every day', ': call Bob at 3pm every day'],
  ['tomorrow at 9 "meet at 5pm"', '"meet at 5pm"'],
])('"%s" keeps what belongs to the task', (text, task) => {
  const { timing, rest } = readTiming(text, WEDNESDAY_NOON, 'UTC');
  expect([iso(timing.at), rest]).toEqual(['2027-01-14T09:00', task]);
});

test.each([
  ['to eat', 'When?'],
  ['soon', '"soon"'],
  ['every other Tuesday', '"other"'],
  ['every 2 weeks', 'cannot repeat'],
  ['10 minutes before 6pm to leave', '"before"'],
  ['at 9am IST', 'several zones'],
  ['at 9am PST on July 5', 'not on PST'],
  ['a week from Friday', '"from"'],
  ['in 3 business days', '"in 3"'],
  ['every day at 9 except Sunday', '"except"'],
  ['every day at 9 to take pills for 2 weeks', '"2 weeks"'],
  ['every Monday at 9 and Friday at 5pm', '"Friday"'],
  ['every hour between 9 and 5', '"between"'],
  ['every hour on weekdays', '"weekdays"'],
  ['tomorrow about the meeting at 3pm', 'after a colon'],
  ['at 9am to stretch and at 5pm', '"at 5pm"'],
  ['tomorrow at 9am and 5pm', 'Which of those'],
  ['tomorow at 9am', '"tomorow"'],
  ['next week', 'which day'],
  ['tomorrow at midnight', 'Which night'],
  ['tomorrow at 3 to go', '3am or 3pm'],
  ['at 9', '9am or 9pm'],
  ['every weekday at 5', '5am or 5pm'],
  ['yesterday', 'has passed'],
  ['on 03/04/2027', 'day or the month may come first'],
  ['on February 30', 'no such day'],
  ['every month on the 31st', 'Not every month'],
  ['every day at 25', 'no time of day'],
])('"%s" gets a question', (text, message) => {
  expect(() => readTiming(text, WEDNESDAY_NOON, 'UTC')).toThrow(message);
});

test.each([
  'at quarter to 4pm to leave',
  'this time tomorrow to call',
  'close of business Friday to send it',
  'on Christmas at 9am to call',
  'tmw at 9am to call',
  'evry Monday to plan',
  'alternate Fridays to pay',
  'Berlin 4pm to call',
  'M-F at 9am to plan',
  'to call on Christmas Eve at 4pm',
  'at 4pm to stretch, 3 times',
  'to tell Ed the release is Friday',
  'that I am off tomorrow',
  'to plan movie night tomorrow',
  'tomorrow to plan movie night',
  'to join the daily at 10am',
  'to book PT tomorrow',
  'tomorrow to set the thermostat at 19',
  'at 4pm to buy for Cyber Monday',
])('after "remind me", "%s" gets a question', (text) => {
  expect(() => readTiming(text, WEDNESDAY_NOON, 'UTC', { isIntroduced: true })).toThrow('mean for the time');
});

test.each([
  ['tomorrow at 9am to convert logs to UTC', 'to convert logs to UTC'],
  ['tomorrow at 9am to say good morning', 'to say good morning'],
  ['at 9am to stretch (daily)', 'to stretch'],
  ['please tomorrow to call Bob', 'please to call Bob'],
  ['to call Bob tomorrow morning', 'to call Bob'],
  ['the oven is on, tomorrow at 9am', 'the oven is on,'],
])('after "remind me", "%s" keeps its text', (text, task) => {
  const { timing, rest } = readTiming(text, Date.parse('2027-01-13T12:00+01:00'), 'Europe/Berlin', {
    isIntroduced: true,
  });
  expect([iso(timing.at), rest]).toEqual(['2027-01-14T08:00', task]);
});

const oneOf = (list) => fc.constantFrom(...list.split('|'));
const TASKS = oneOf('to call Bob|to water the plants|about the invoice|that the oven is hot|to restart worker-2');
const DAYS = oneOf(
  'tomorrow|on Friday|next Monday|on March 3|on the 20th|in 3 days|every day|everyday|every Tuesday|on weekdays|every month',
);
const CLOCKS = oneOf('at 9am|at 16:30|7pm|at noon|at 8 in the evening|in the morning|at 10');
const QUALIFIERS = oneOf(
  `PT|EST|IST|MSK|Berlin time|Bali time|UTC+2|or so|or later|and 5pm|or Saturday|except Sunday|but not in August|until June|
  starting next week|for 3 weeks|after lunch|before the 5th|at dusk|first thing|EOD|twice a day|every other week|fortnightly|
  on holidays|ish|to 11am|- 11am|at the latest|tommorow|at 99|every 2 days|Bali|straight away`.replace(/\s*\n\s*/g, ''),
);

test('words that qualify a time change it or lead to a question, and never end up in the text', () => {
  const outcomes = { read: 0, asked: 0 };
  const sentences = fc.tuple(DAYS, CLOCKS, QUALIFIERS, TASKS, fc.boolean(), fc.boolean());
  fc.assert(
    fc.property(sentences, ([day, clock, qualifier, task, dayFirst, timeFirst]) => {
      // A time after a statement could be the statement's.
      fc.pre(timeFirst || !task.startsWith('that'));
      const say = (...more) => {
        const time = [...(dayFirst ? [day, clock] : [clock, day]), ...more].join(' ');
        return readTiming(timeFirst ? `${time} ${task}` : `${task} ${time}`, WEDNESDAY_NOON, 'Africa/Abidjan', {
          isIntroduced: true,
        });
      };
      const plain = say();
      expect(plain.rest).toBe(task);
      let qualified;
      try {
        qualified = say(qualifier);
      } catch (error) {
        outcomes.asked++;
        expect(error.kind).toBe('invalid');
        return;
      }
      outcomes.read++;
      expect(qualified.rest).toBe(task);
      expect({ ...qualified.timing, words: '' }).not.toEqual({ ...plain.timing, words: '' });
    }),
    { seed: 12, numRuns: 3000 },
  );
  expect(Math.min(outcomes.read, outcomes.asked)).toBeGreaterThan(200);
});

test('any date and hour, however it is written, is due at that moment', () => {
  const formats = [{ dateStyle: 'long' }, { dateStyle: 'medium' }, { dateStyle: 'full' }];
  const moments = fc.integer({ min: 1, max: 2_000_000 }).map((minutes) => WEDNESDAY_NOON + minutes * 60_000);
  fc.assert(
    fc.property(moments, oneOf('en-US|en-GB'), fc.constantFrom(...formats), (at, locale, format) => {
      const text = new Intl.DateTimeFormat(locale, { ...format, timeStyle: 'short', timeZone: 'Asia/Tokyo' }).format(
        at,
      );
      expect(readTiming(`on ${text} to eat`, WEDNESDAY_NOON, 'Asia/Tokyo').timing.at).toBe(at);
    }),
    { seed: 12, numRuns: 500 },
  );
});

test.each([
  ['what changed in prod?', undefined, undefined, 'what changed in prod?'],
  ['what changed yesterday?', '2027-01-12', '2027-01-12', 'what changed?'],
  ['what changed since Friday in prod', '2027-01-08', '2027-01-13', 'what changed in prod'],
  ['what changed between 3 Jan and 5 Jan', '2027-01-03', '2027-01-05', 'what changed'],
  ['what changed in March', '2026-03-01', '2026-03-31', 'what changed'],
])('the period in "%s"', (text, ...expected) => {
  const { period, rest } = findPeriod(text, WEDNESDAY_NOON, 'UTC', { past: true });
  expect([period?.start, period?.end, rest]).toEqual(expected);
});
