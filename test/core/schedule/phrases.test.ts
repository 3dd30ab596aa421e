import { expect, test } from 'vitest';
import { readTiming } from '../../../core/schedule/phrases.ts';
import { occurrenceAfter } from '../../../core/schedule/timing.ts';

const iso = (at) => new Date(at).toISOString().slice(0, 16);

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
  const { timing } = readTiming(`remind me ${text}`, Date.parse(`${now}Z`), zone);
  const second = occurrenceAfter(timing, timing.at);
  expect([timing.at, ...(second ? [second] : [])].map(iso)).toEqual(expected);
});

test.each([
  ['soon', 'cannot tell when'],
  ['every other Tuesday', 'cannot tell when'],
  ['10 minutes before 6pm to leave', '"before"'],
  ['at 9am tomorrow London time to call', '"London time"'],
  ['at 9am IST', '"IST"'],
  ['in an hour and a half to stretch', '"and a half"'],
  ['a week from Friday', '"from"'],
  ['every day at 9 except Sunday', '"except"'],
  ['every hour between 9 and 5', '"between"'],
  ['on the first Monday of every month', '"first Monday of"'],
  ['tomorrow at 3 to go', '3am or 3pm'],
  ['every weekday at 5', '5am or 5pm'],
  ['yesterday', 'has passed'],
  ['on 03/04/2027', 'either way round'],
  ['every month on the 31st', 'Not every month'],
  ['every day at 25', 'no time of day'],
])('"%s" gets a message', (text, message) => {
  expect(() => readTiming(text, Date.parse('2027-01-16T12:00Z'), 'UTC')).toThrow(message);
});

test.each(['at noon to eat', 'on Jan 25 at 14:30 to eat', 'to eat at 5pm'])('"%s" leaves only the task', (text) => {
  expect(readTiming(text, Date.parse('2027-01-16T10:00Z'), 'UTC').rest).toBe('to eat');
});
