import { join } from 'node:path';
import Database from 'libsql';
import { expect, test } from 'vitest';
import { startSlack } from '../../stand-ins/slack.ts';
import { startSmtp } from '../../stand-ins/smtp.ts';
import { startBot } from '../../support/bot.ts';
import { connect, postWith } from '../../support/chat.ts';
import { makeProject, moduleSkill, noteSkill, yamlSkill } from '../../support/project.ts';

const files = {
  ...noteSkill({ effect: 'write' }),
  ...noteSkill({}, { name: 'risky' }),
  ...moduleSkill(
    'some',
    { effect: 'pure' },
    "run: () => ({ status: 'partial', data: { n: 2 }, error: '2 of 9 rows' })",
  ),
  ...yamlSkill('flood', { effect: 'read', command: ['seq', '100000'] }),
  'root/long.txt': 'line\n'.repeat(400),
};

async function runChain(steps) {
  const registry = { skills: { file_read: { settings: { roots: ['./root'] } } } };
  const project = makeProject(registry, { ...files, ...yamlSkill('chain', { steps }) });
  const bot = await startBot(project);
  return { bot, report: await bot.ask('!chain'), effects: () => project.lines('effects.txt') };
}

test.each([
  ['in its arguments', { skill: 'some' }, { args: { text: '${steps.first.n}' } }],
  ['in its condition', { skill: 'some' }, { args: { text: 'x' }, if: '${steps.first.n} < 5' }],
  ['when a process printed too much', { skill: 'flood' }, { args: { text: '${steps.first.stdout}' } }],
  [
    'when a file was too long',
    { skill: 'file_read', args: { path: 'long.txt' } },
    { args: { text: '${steps.first.content}' } },
  ],
])('a step does not use a partial result %s', async (_, first, second) => {
  const { report, effects } = await runChain([
    { id: 'first', ...first },
    { id: 'second', skill: 'note', ...second },
  ]);
  expect(report).toMatchObject({ status: 'failed', text: expect.stringMatching(/^! .*: partial.*only a part/s) });
  expect(effects()).toEqual([]);
});

test('a chain can allow a partial result, and then the card and the answer say so', async () => {
  const { bot, report, effects } = await runChain([
    { id: 'first', skill: 'some', allow_partial: true },
    { id: 'second', skill: 'risky', args: { text: '${steps.first.n} rows' } },
  ]);
  expect(report.text).toContain('some gave only a part of its result: 2 of 9 rows.');
  expect(await bot.answer(report, 'approve')).toMatchObject({
    status: 'partial',
    text: expect.stringContaining('2 of 9'),
  });
  expect(effects()).toEqual(['2 rows']);
});

test('the sales report adds up every row of the period, for every team', async () => {
  const smtp = await startSmtp();
  const project = makeProject({
    skills: {
      sql_query: { settings: { databases: { shop: './shop.db' } } },
      sales_report: { settings: { database: 'shop' } },
      email_send: { settings: { from: 'bot@example.com', domains: ['example.com'] } },
    },
  });
  const database = new Database(join(project.home, 'shop.db'));
  database.exec(`CREATE TABLE sales (day, team, amount);
    WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n LIMIT 2000)
    INSERT INTO sales SELECT '2024-03-31 18:00:00', 'team' || (i / 50), 0.1 FROM n`);
  const bot = await startBot(project, smtp.env);
  const ask = () => bot.ask('mail the March 2024 sales report to board@example.com');
  const { text } = await ask();
  expect(text.match(/^- team\d+: 5$/gm), text).toHaveLength(40);

  database.exec("INSERT INTO sales VALUES ('2024-03-31T23:30:00-05:00', 'late', 7)");
  expect((await ask()).text).toContain('- late: 7');
  database.exec("INSERT INTO sales VALUES ('05/03/2024', 'team2', 1)");
  expect(await ask()).toMatchObject({ status: 'failed', text: expect.stringContaining('not all ISO dates') });

  database.exec("INSERT INTO sales VALUES ('2024-03-01', 'team1', '1,200.50')");
  expect(await ask()).toMatchObject({ status: 'failed', text: expect.stringContaining('not all numbers') });
});

test('a reply that is cut says so, and does not call its file the whole', async () => {
  const chat = await startSlack('http');
  await connect(chat, { files: moduleSkill('huge', { effect: 'pure' }, "run: () => 'a line\\n'.repeat(300_000)") });
  await chat.say('dev', '!huge');
  const { text } = await postWith(chat, 'in the file');
  expect(text).toContain('[cut: 1100000 more characters]');
  expect(text).not.toMatch(/\ball\b|in full/);
});
