import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { createCanvas, loadImage } from '@napi-rs/canvas';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import Database from 'libsql';
import { expect, test } from 'vitest';
import writeXlsx from 'write-excel-file/node';
import { terminalMessage } from '../../bots/terminal/surface.ts';
import { bytesOf, keep } from '../../core/attachments.ts';
import { receive } from '../../core/request/inbox.ts';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';

const BUDGET =
  'team,amount,day\nops,1200.10,2024-03-01\ndev,0.10,2024-03-31\nops,-34.60,2024-04-02\ndev,0.20,2024-04-09\n';
const BY_TEAM = [
  { team: 'ops', sum: 1165.5 },
  { team: 'dev', sum: 0.3 },
];
const SUM = 'aggregate=sum column=amount';

async function setUp() {
  const sql_query = { settings: { databases: { app: './app.db' } } };
  const project = makeProject(
    { skills: { data_analyze: { settings: { roots: ['./root'] } }, sql_query } },
    { 'root/budget.csv': BUDGET, 'outside.csv': BUDGET },
  );
  const bot = await startBot(project);
  const ask = (content, args = `${SUM} group_by=team`, name = 'a.csv') => {
    project.write(`root/${name}`, content);
    return bot.ask(`!data_analyze path=${name} ${args}`);
  };
  return { project, bot, ask };
}

const workbook = (sheets) =>
  writeXlsx(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data, dateFormat: 'yyyy-mm-dd' }))).toBuffer();

async function withSheetXml(rows) {
  const parts = unzipSync(await workbook({ One: [['amount'], [1]] }));
  const xml = strFromU8(parts['xl/worksheets/sheet1.xml']).replace('</sheetData>', `${rows}</sheetData>`);
  return Buffer.from(zipSync({ ...parts, 'xl/worksheets/sheet1.xml': strToU8(xml) }));
}

test('answers the common phrasings with no model', async () => {
  const { bot } = await setUp();
  expect(await bot.ask('total amount by team in budget.csv')).toMatchObject({
    text: 'Total amount by team in budget.csv (4 rows):\nteam      sum\n----  -------\nops   1165.50\ndev      0.30',
    data: { rows: BY_TEAM, summary: 'Total amount by team in budget.csv (4 rows):\n- ops: 1165.50\n- dev: 0.30' },
  });
  for (const [text, rows] of [
    ['What is the average Amount in budget.csv?', [{ mean: 291.45 }]],
    ['lowest amount in budget.csv', [{ min: -34.6 }]],
    ['max day in budget.csv where team = OPS', [{ max: '2024-04-02' }]],
    ['how many rows are in budget.csv', [{ count: 4 }]],
    ['rows in budget.csv where amount < 0', [{ team: 'ops', amount: '-34.60', day: '2024-04-02' }]],
  ]) {
    expect((await bot.ask(text)).data?.rows, text).toEqual(rows);
  }
  expect((await bot.ask('describe budget.csv')).data.rows).toMatchObject([
    { column: 'team', type: 'text', filled: 4, sum: null },
    { column: 'amount', type: 'number', min: -34.6, max: 1200.1, sum: 1165.8 },
    { column: 'day', type: 'date', min: '2024-03-01', max: '2024-04-09' },
  ]);
  const { patterns } = bot.runtime.catalog.skills.get('data_analyze');
  for (const text of [
    'read budget.csv',
    'describe package.json',
    'total cost in March in budget.csv',
    'sum of 1 and 2',
  ]) {
    expect(patterns.filter((pattern) => pattern.test(text))).toEqual([]);
  }
});

test('filters', async () => {
  const { ask } = await setUp();
  const count = (where) => ask(BUDGET, `aggregate=count where="${where}"`);
  for (const [where, expected] of Object.entries({
    'amount = 0.1': 1,
    "team != 'ops' and amount >= 0.2 or amount < 0": 2,
    'day = 2024-03': 2,
    'day > 2024-03-31': 2,
    "team contains 'P'": 2,
    "team = 'R and D'": 0,
    'team is not empty': 4,
  })) {
    expect((await count(where)).data?.rows, where).toEqual([{ count: expected }]);
  }
  expect((await count('team = ops, amount > 1')).text).toContain('I cannot read');
  expect((await count('amount > 1,000')).text).toContain('as 1000 or as 1.000');
  expect((await count('cost > 1')).text).toContain('its columns are team, amount, day');
});

test('gives one answer however the table was saved', async () => {
  const { ask } = await setUp();
  const records = [
    ['ops', 1200.1],
    ['dev', 0.1],
    ['ops', -34.6],
    ['dev', 0.2],
  ].map(([team, amount]) => ({ team, amount }));
  for (const [name, content] of Object.entries({
    'german.csv':
      '\ufeffBudget, 2024;\r\n\r\nTeam ;Amount\r\nops;1.200,10 €\r\ndev;0,1\r\n;\r\nops;-34,60\r\ndev;,2\r\n',
    'accounts.csv': 'Exported:,today\nteam,amount,note\nops,"$1,200.10","a\nb"\ndev,.1,c\nops,(34.60),d\ndev,2e-1,e',
    'mac.tsv': BUDGET.replaceAll(',', '\t').replaceAll('\n', '\r'),
    'joined.csv': BUDGET.replace('\nops,-', '\nteam,amount,day\nops,-'),
    'array.json': JSON.stringify(records, null, 2),
    'lines.jsonl': records.map((record) => JSON.stringify(record)).join('\r\n\r\n'),
    'book.xlsx': await workbook({
      Empty: [],
      Costs: [['Budget'], [], ['team', 'amount'], ...records.map(Object.values)],
    }),
  })) {
    const { data, text } = await ask(content, undefined, name);
    expect(data?.rows.map(Object.values), `${name}: ${text}`).toEqual(BY_TEAM.map(Object.values));
  }
  const western = Buffer.from('team;amount\nB\xfcro;5 \x80\n', 'latin1');
  expect((await ask(western)).text).toContain('encoding=windows-1252');
  expect((await ask(western, `${SUM} group_by=team encoding=windows-1252`)).data.rows).toEqual([
    { team: 'Büro', sum: 5 },
  ]);
});

test('keeps every cent and digit, across the pieces of a long file', async () => {
  const { ask } = await setUp();
  const long = `note,amount\r\n${'"é\r\n",0.01\r\n'.repeat(30_000)}`;
  expect((await ask(`${long}x,90071992547409931.07\r\n`, SUM)).data.rows).toEqual([{ sum: '90071992547410231.07' }]);
  expect((await ask(`${long}x,oops\r\n`, SUM)).text).toContain('"oops" in line 60002');
  expect((await ask('amount\n1.234\n2,5\n', SUM)).data.rows).toEqual([{ sum: 1236.5 }]);
  const ids = '[{"id": 9007199254740993}, {"id": 9007199254740992}]';
  expect((await ask(ids, 'group_by=id', 'a.json')).data.rows).toHaveLength(2);
});

test('names the line, the value and the way out where a file is ambiguous', async () => {
  const { ask } = await setUp();
  for (const [content, complaint, wayOut, sum] of [
    ['team;amount\nops;5\nops;1.234\n', '"1.234" in line 3', 'decimal=comma', 1239],
    ['team;amount\nops;5\nops;1.234\n', '"1.234" in line 3', 'decimal=point', 6.234],
    [`${BUDGET}Total,1165.80,\n`, 'line 6 ("Total 1165.80")', 'totals=skip', 1165.8],
    [`${BUDGET}All teams,1165.80,\n`, 'line 6', 'totals=keep', 2331.6],
    ['team,amount\nops,５\nops Total,5\ndev,7\n', 'line 3', 'totals=skip', 12],
    ['team,amount\nops,5\n,5\n', 'line 3', 'totals=skip', 5],
    [`${BUDGET}dev,n/a,\n`, '"n/a" in line 6', 'where="amount is number"', 1165.8],
    ['team,amount\nops,$5\nops,€7\n', '"€7" in line 3', 'where="amount contains $"', 5],
    ['amount,1\n5,2\n', 'line 1', 'header_line=1', 5],
  ]) {
    const { status, text } = await ask(content, SUM);
    expect([status, text, text]).toEqual([
      'failed',
      expect.stringContaining(complaint),
      expect.stringContaining(wayOut),
    ]);
    expect((await ask(content, `${SUM} ${wayOut}`)).data.rows).toEqual([{ sum }]);
  }
  expect((await ask(`${BUDGET}OPS,1,\n`)).data.summary).toContain('"ops" and "OPS" are separate groups');
  expect((await ask('a;amount\nx;1.5\ny;2,5\n', SUM)).text).toContain('"1.5" in line 2 and "2,5" in line 3');
  expect((await ask('a,day\nx,01/02/2024\n', 'where="day > 2024-01-15"')).text).toContain('"01/02/2024" in line 2');
  expect((await ask('a;b\n1.234;1\n5;2\n', '')).data).toMatchObject({
    rows: [{ sum: null }, { sum: 3 }],
    notes: [expect.stringContaining('decimal=comma')],
  });
});

test('says when a file is empty, malformed, too large or out of bounds', async () => {
  const { ask, bot, project } = await setUp();
  for (const [name, content, complaint] of [
    ['a.csv', '\n\n', 'a.csv is empty'],
    ['a.csv', 'team,amount\n', '(0 rows): none'],
    ['a.csv', `${BUDGET}"ops,5,\nops,6,\n`, 'Line 6 of a.csv has a quotation mark'],
    ['a.csv', `${BUDGET}ops,1,200,2024-01-01\n`, 'line 6 has "2024-01-01" beyond the header'],
    ['a.json', '[]', 'no rows'],
    ['a.json', '[1, 2]', 'not a flat record'],
    ['a.json', '{"data": [{"amount": 1}]}', 'not a flat record'],
    ['a.jsonl', '{"a": 1}\n{"a": }\n', 'Line 2 of a.jsonl is not valid JSON'],
    ['a.xlsx', 'text', 'not an xlsx file'],
    ['a.pdf', 'text', 'save it as one'],
  ]) {
    expect((await ask(content, undefined, name)).text).toContain(complaint);
  }
  truncateSync(join(project.home, 'root/a.csv'), 200_000_001);
  expect((await bot.ask('describe a.csv')).text).toContain('over the 200 MB');
  expect((await bot.ask('describe ../outside.csv')).status).toBe('refused');
  expect((await bot.ask('!data_analyze')).question).toMatchObject({ options: ['path'] });
  const ids = (count) => `id\n${Array.from({ length: count }, (_, at) => `n${at}`).join('\n')}`;
  expect(await ask(ids(1001), 'group_by=id')).toMatchObject({ status: 'partial', data: { truncated: true } });
  expect((await ask(ids(20_001), 'group_by=id')).text).toContain('over 20,000 groups');
});

test('reads a workbook’s sheets, dates and errors, and refuses a bomb', async () => {
  const { ask } = await setUp();
  const book = await workbook({
    One: [['amount'], [1.234], [0.1 + 0.2]],
    Two: [['day'], [new Date('2024-03-01T00:00Z')]],
  });
  expect((await ask(book, SUM, 'a.xlsx')).text).toMatch(/\(sheet One\) \(2 rows\): 1.534\n.*another sheet: Two/);
  expect((await ask(book, 'sheet=two group_by=day', 'a.xlsx')).data.rows).toEqual([{ day: '2024-03-01', count: 1 }]);
  expect((await ask(book, 'group_by=day', 'a.xlsx')).text).toContain('another sheet: Two');
  expect((await ask(book, 'sheet=Three', 'a.xlsx')).text).toContain('choose from One, Two');
  for (const [rows, complaint] of [
    ['<row r="3"><c r="A3" t="e"><v>#REF!</v></c></row>', '"#REF!" in row 3'],
    ['<row r="3"><c r="A3"><f>1+1</f><v/></c></row>', '"#NOT CALCULATED" in row 3'],
    ['<row r="200"><c r="XFD200"><v>1</v></c></row>', 'unpacks to more than'],
  ]) {
    expect((await ask(await withSheetXml(rows), SUM, 'a.xlsx')).text).toContain(complaint);
  }
  const bomb = Buffer.from(zipSync({ 'xl/workbook.xml': new Uint8Array(1e6) }));
  const statedSize = bomb.lastIndexOf('PK\x01\x02') + 24;
  bomb.writeUInt32LE(4e9, statedSize);
  expect((await ask(bomb, SUM, 'a.xlsx')).text).toContain('unpacks to more than 50 MB');
  bomb.writeUInt32LE(10, statedSize);
  expect((await ask(bomb, SUM, 'a.xlsx')).text).toContain('damaged');
});

test('takes an attachment, or the rows of a query', async () => {
  const { bot, project } = await setUp();
  const attachments = [await keep(bot.runtime, 'sent.csv', readFileSync(join(project.home, 'outside.csv')))];
  const message = { id: 'sent', thread: 'sent', user: 'terminal:local', channel: 'test', sentAt: bot.runtime.now() };
  await receive(bot.runtime, terminalMessage({ ...message, text: `!data_analyze ${SUM} group_by=team`, attachments }));
  expect((await bot.status('sent')).data.rows).toEqual(BY_TEAM);

  new Database(join(project.home, 'app.db')).exec(
    "CREATE TABLE t (amount); INSERT INTO t VALUES ('1.234'), (2), (NULL)",
  );
  const { rows } = (await bot.ask('SELECT * FROM t')).data;
  expect((await bot.ask(`!data_analyze ${SUM} rows='${JSON.stringify(rows)}'`)).data.summary).toBe(
    'Total amount in the data (3 rows): 3.234\nLeft out 1 row where amount is empty.',
  );
});

test('draws bars and lines, with lettering', async () => {
  const { bot, ask } = await setUp();
  for (const kind of ['bar', 'line']) {
    const { data, text } = await bot.ask(`${kind} chart of amount by day in budget.csv`);
    expect(text).toContain('[chart.png]');
    const image = await loadImage(await bytesOf(bot.runtime, 'terminal', data.chart, AbortSignal.timeout(30_000)));
    const pen = createCanvas(image.width, image.height).getContext('2d');
    pen.drawImage(image, 0, 0);
    const pixels = (top, height) => Buffer.from(pen.getImageData(0, top, image.width, height).data);
    expect(pixels(0, 100).includes('1f2933ff', 0, 'hex'), 'the title').toBe(true);
    expect(pixels(100, image.height - 100).includes('2b6cb0ff', 0, 'hex'), 'the data').toBe(true);
  }
  expect((await ask('team,amount\n运维,5\n', 'chart=bar group_by=team')).text).toContain('numbers the groups');
  expect((await ask(BUDGET, 'chart=bar')).text).toContain('needs group_by');
});
