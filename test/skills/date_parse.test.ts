import { expect, test } from 'vitest';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';

/** By default a Saturday in Berlin, while it is still Friday in UTC. */
async function setUp(now = '2027-01-15T23:30:00Z', zone = 'Europe/Berlin') {
  const project = makeProject({ time_zones: { default: zone, 'terminal:manila': 'Asia/Manila' } });
  const bot = await startBot(project, {}, { ahead: Date.parse(now) - Date.now() });
  return { bot, parse: (text, user = 'anyone') => bot.ask(`!date_parse ${text}`, { user }) };
}

test('gives inclusive local dates and the granularity', async () => {
  const { parse } = await setUp();
  for (const [texts, expected] of [
    ['yesterday|昨天|last Friday', '2027-01-15 2027-01-15 day'],
    ['last month|上个月|上個月|last December|去年12月', '2026-12-01 2026-12-31 month'],
    ['last week|上周', '2027-01-04 2027-01-10 week'],
    ['Q3|third quarter|第三季度', '2027-07-01 2027-09-30 quarter'],
    ['last quarter|2026-Q4|Q4 of last year', '2026-10-01 2026-12-31 quarter'],
    ['past 7 days|the last seven days|past week|last 7d|最近七天', '2027-01-10 2027-01-16 day'],
    ['2024年3月|二〇二四年三月|March 2024|2024-03|03/2024', '2024-03-01 2024-03-31 month'],
    ['2024-02-29|29/02/2024|02/29/2024|20240229|Feb 29, 2024|2024年2月29日', '2024-02-29 2024-02-29 day'],
    ['01/02/2024 order=dmy|02/01/2024 order=mdy', '2024-02-01 2024-02-01 day'],
    ['2026|last year|去年', '2026-01-01 2026-12-31 year'],
    ['2026-W53', '2026-12-28 2027-01-03 week'],
    ['H1 2024|2024年上半年|January to June 2024|2024年1月到6月', '2024-01-01 2024-06-30 month'],
    ['March 3-5 2024|2024-03-03..2024-03-05|between 3 March and 5 March 2024', '2024-03-03 2024-03-05 day'],
    ['year to date|since January', '2027-01-01 2027-01-16 day'],
    ['since November|11月以来', '2026-11-01 2027-01-16 day'],
    ['Monday to Friday', '2027-01-11 2027-01-15 day'],
    ['end of last week|6 days ago', '2027-01-10 2027-01-10 day'],
    ['the day before yesterday|前天', '2027-01-14 2027-01-14 day'],
    ['last weekend', '2027-01-09 2027-01-10 day'],
    ['Friday|in 6 days|下周五', '2027-01-22 2027-01-22 day'],
  ]) {
    for (const text of texts.split('|')) {
      const { data } = await parse(text);
      expect.soft(`${data?.start} ${data?.end} ${data?.granularity}`, text).toBe(expected);
    }
  }
});

test('gives exact instants, across changes of the clocks and in other zones', async () => {
  const { parse } = await setUp('2027-03-29T10:00:00Z');
  for (const [text, starts_at, ends_before] of [
    ['yesterday', '2027-03-28T00:00:00+01:00', '2027-03-29T00:00:00+02:00'],
    ['October 2026', '2026-10-01T00:00:00+02:00', '2026-11-01T00:00:00+01:00'],
    ['48 hours ago', '2027-03-27T11:00:00+01:00', '2027-03-27T11:01:00+01:00'],
    ['2 days ago at 9am', '2027-03-27T09:00:00+01:00', '2027-03-27T09:01:00+01:00'],
    ['yesterday 9am to 5pm', '2027-03-28T09:00:00+02:00', '2027-03-28T17:00:00+02:00'],
    ['yesterday 9am-5pm', '2027-03-28T09:00:00+02:00', '2027-03-28T17:00:00+02:00'],
    ['tomorrow at 9am PT', '2027-03-30T09:00:00-07:00', '2027-03-30T09:01:00-07:00'],
    ['tomorrow at 7 in the evening', '2027-03-30T19:00:00+02:00', '2027-03-30T19:01:00+02:00'],
    ['1 hour 30 minutes ago', '2027-03-29T10:30:00+02:00', '2027-03-29T10:31:00+02:00'],
    ['2024-03-05T23:30:00Z', '2024-03-06T00:30:00+01:00', '2024-03-06T00:30:01+01:00'],
    ['2026-10-25 02:30 +01:00', '2026-10-25T02:30:00+01:00', '2026-10-25T02:31:00+01:00'],
    ['Friday 11am America/New_York', '2027-04-02T11:00:00-04:00', '2027-04-02T11:01:00-04:00'],
    ['2024-09-08 America/Santiago', '2024-09-08T01:00:00-03:00', '2024-09-09T00:00:00-03:00'],
    ['2024-11-03 America/Havana', '2024-11-03T00:00:00-04:00', '2024-11-04T00:00:00-05:00'],
  ]) {
    expect.soft((await parse(text)).data, text).toMatchObject({ starts_at, ends_before });
  }
  const { data } = await parse('past 48 hours');
  expect(Date.parse(data.ends_before) - Date.parse(data.starts_at)).toBe(48 * 3_600_000);
  expect((await parse('明天上午9点', 'manila')).data.starts_at).toBe('2027-03-30T09:00:00+08:00');
});

test('names the cause instead of guessing', async () => {
  const { parse } = await setUp();
  for (const [texts, cause] of [
    [
      '01/02/2024|1.2.2024 10:00|2024-01-01 to 01/02/2024',
      'day or the month may come first; write 2024-02-01 or 2024-01-02',
    ],
    ['13/02/24', 'year has two digits'],
    ['2027-03-28 02:30', 'clocks go forward'],
    ['2026-10-25 02:30', 'clocks go back'],
    ['March 5 UTC+2', 'zone by its name'],
    ['3pm CST', 'several zones'],
    ['Monday March 5 2024', 'is a Tuesday'],
    ['2024-05-01 to 2024-03-01', 'ends before it starts'],
    ['today Mars/Olympus', 'because of "Mars/Olympus"'],
    ['yesterday evening|every Friday|today tomorrow', 'mean for the time?'],
    ['2024-07-05 3pm PST', 'not on PST'],
    ['past 0 days', 'empty'],
    ['banana|2023-02-29|2024-13|Q5|H3|2024-W60|last few days|before yesterday|3天内|past 99999 years', 'not a date'],
  ]) {
    for (const text of texts.split('|')) expect.soft((await parse(text)).text, text).toContain(cause);
  }
  expect((await parse('')).status).toBe('needs_input');
});

test('answers plain questions about dates, and leaves others alone', async () => {
  const { bot } = await setUp();
  for (const text of ['which dates were last month?', 'when did last month start?', '上个月是哪几天？']) {
    expect((await bot.ask(text)).text).toContain('2026-12-01 to 2026-12-31 (Europe/Berlin)');
  }
  expect((await bot.ask('what day is the release party')).status).not.toBe('done');
});
