import { readFileSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { createCanvas, loadImage } from '@napi-rs/canvas';
import { strFromU8, strToU8, unzipSync, zipSync } from 'fflate';
import Database from 'libsql';
import { expect, test } from 'vitest';
import writeXlsx from 'write-excel-file/node';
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
  const { patterns } = bot.core.catalog.skills.get('data_analyze');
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
  const attachments = [await bot.core.attach('sent.csv', readFileSync(join(project.home, 'outside.csv')))];
  expect((await bot.ask(`!data_analyze ${SUM} group_by=team`, { attachments })).data.rows).toEqual(BY_TEAM);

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
    const image = await loadImage(await bot.core.bytesOf(data.chart));
    const pen = createCanvas(image.width, image.height).getContext('2d');
    pen.drawImage(image, 0, 0);
    const pixels = (top, height) => Buffer.from(pen.getImageData(0, top, image.width, height).data);
    expect(pixels(0, 100).includes('1f2933ff', 0, 'hex'), 'the title').toBe(true);
    expect(pixels(100, image.height - 100).includes('2b6cb0ff', 0, 'hex'), 'the data').toBe(true);
  }
  expect((await ask('team,amount\n运维,5\n', 'chart=bar group_by=team')).text).toContain('numbers the groups');
  expect((await ask(BUDGET, 'chart=bar')).text).toContain('needs group_by');
});

/** Each case is a column's cells, a condition, and either the count with words of a note, or words of a refusal. */
async function expectCounts(cases) {
  const { ask } = await setUp();
  for (const [cells, where, count, note] of cases) {
    const content = `n;v\n${cells.map((cell, at) => `${at * 3 + 10};${cell}`).join('\n')}\n`;
    const { data, text, status } = await ask(content, `aggregate=count where="${where}"`);
    const about = `${where} on ${cells.join(' | ')}: ${text}`;
    if (typeof count === 'string') {
      expect.soft([status, text], about).toEqual(['failed', expect.stringContaining(count)]);
      continue;
    }
    expect.soft(data?.rows, about).toEqual([{ count }]);
    expect.soft(data?.notes.join(' '), about).toEqual(note ? expect.stringContaining(note) : '');
  }
}

test('tells identifiers from the numbers that they look like', async () => {
  await expectCounts([
    [['01234', '1234'], 'v = 1234', 1, '"01234" (line 2) in v as different'],
    [['01234', '1234'], 'v != 01234', 1, '"1234" (line 3)'],
    [['01234', '1234'], "v = '1234'", 1],
    [['03', '04'], 'v = 3', '"03" in line 2'],
    [['+4915112345', '4915112345'], 'v = +4915112345', 1, 'different'],
    [['1e3', '1000', '1E3'], 'v = 1000', 1, '"1e3" (line 2), "1E3" (line 4)'],
    [['9007199254740993', '9007199254740992'], 'v = 9007199254740993', 1],
    [['1.1', '1.10'], 'v = 1.1', '"1.10" in line 3'],
    [['1.1', '1.10'], 'v = 1.10', '"1.1" in line 2'],
    [['1.9', '1.10'], 'v = 1.1', '"1.10" in line 3'],
    [['1.1', '1.10'], "v = '1.10'", 1],
    [['1.1', '1.10'], 'v >= 1.1 and v <= 1.1', 2, 'as numbers'],
    [['1.9', '1.10'], 'v > 1.2', 1, '"1.10" in line 3 is 1.1'],
    [['7.50', '2.25'], 'v = 7.5', 1, 'as numbers'],
    [['1000', '1,000.00', '1000.0'], 'v = 1000', 3],
  ]);
  const { ask } = await setUp();
  const zips = 'zip,amount\n01234,1\n1234,2\n';
  expect((await ask(zips, `${SUM} group_by=zip`)).data).toMatchObject({
    rows: [
      { zip: '01234', sum: 1 },
      { zip: '1234', sum: 2 },
    ],
    notes: [expect.stringContaining('"01234" and "1234" are separate groups')],
  });
  expect((await ask(zips, '')).data.rows[0]).toMatchObject({ type: 'text', min: null, sum: null });
  expect((await ask(zips, 'aggregate=min column=zip')).text).toContain('"01234" in line 2 as a number');
});

test('compares amounts only within one unit', async () => {
  const mixed = ['$7', '€7', '$9'];
  await expectCounts([
    [mixed, 'v = $7', 1, '"€7" (line 3)'],
    [mixed, 'v = 7', '"€7" in line 3'],
    [mixed, 'v > $5', '"€7" in line 3'],
    [mixed, 'v > 5', 'v contains $ and'],
    [mixed, 'v contains € and v > 5', 1],
    [mixed, 'v > 0', 3],
    [['$7', '9', '$3.00'], 'v > 5', 2],
    [['7', '3'], 'v > $5', 1, 'to be in $'],
    [['7%', '3%', '0'], 'v > 5%', 1],
    [['7%', '3%'], 'v > 5', 1, '5 as 5%'],
    [['7%', '3%'], 'v > 0.05', '0.05% or 5%'],
    [['0.07', '0.03'], 'v > 5%', '"0.07" in line 2'],
    [['5%', '0.05'], 'v = 5%', '"0.05" in line 3'],
    [['5 kg', '6 kg'], 'v = 5', '"5 kg" in line 2'],
    [['5 kg', '6 kg'], 'v > 5 kg', 'needs a number'],
    [['1.200,50', '3,5'], 'v > 1.000', 'as 1000 or as 1.0000'],
    [['1.200,50', '3,5'], 'v > 3,5', 1],
  ]);
});

test('compares a date with a year, a month, a day or a time, and with nothing else', async () => {
  const days = ['2015-03-01', '31.12.2015', '2016-01-01'];
  const times = ['2024-03-01T09:30:00Z', '2024-03-01T23:00:00Z', '2024-03-02T00:00:00Z'];
  await expectCounts([
    [days, 'v = 2015', 2],
    [days, "v != '2015'", 1],
    [days, 'v > 2015', 1],
    [days, 'v = 2014', 0, 'values such as "2015-03-01"'],
    [days, 'v = March', '"2015-03-01" in line 2'],
    [[...days, 'n/a'], "v != 'yesterday'", 'give a date'],
    [days, 'v = 3', 'give a date'],
    [days, 'v = 01/03/2015', 'give a date'],
    [days, 'v < 2015-02-30', 'not a date'],
    [days, 'v > 2015-03-01 12:00', 'less exact'],
    [days, 'v >= 2015-03-01 00:00', 3],
    [['2015-03', '2015-04'], 'v >= 2015-03-15', 'less exact'],
    [['2015-03-01', '03/04/2015'], 'v = 2015', '"03/04/2015" in line 3'],
    [['5 March 2015'], 'v = March', 'use contains'],
    [['42064', '42094'], 'v = 2015', 0, 'values such as "42064"'],
    [['20150301', '20140301'], 'v > 2015', 2, 'As a number, every v'],
    [times, 'v = 2024-03-01', 2],
    [times, 'v <= 2024-03-01', 2],
    [times, 'v = 2024-03-01T09:30Z', 1],
    [times, 'v > 2024-03-01T09:30+02:00', 'leave the zone out'],
    [times, 'v > 2024-03-01 09:30 except Mondays', 'not a date'],
    [['5', '6'], 'v != five', 'give a number'],
    [['5', 'n/a', '6'], 'v != n/a', 2],
    [['March', 'April'], 'v = 3', '"March" in line 2'],
  ]);
});

test('takes no leftover words for part of a value', async () => {
  const teams = ['ops', 'dev', 'New York', 'Doe, Jane'];
  const leftovers = ['= ops, dev', '= not ops', 'is in (ops,dev)', '!= ops please', '= ops|dev', 'contains ops, dev'];
  await expectCounts([
    ...leftovers.map((rest) => [teams, `v ${rest}`, 'If that is one value, put it in quotes']),
    ...['n > 100 or < 5', 'v in (ops,dev)', 'n between 1 and 5', 'v = ops or dev'].map((where) => [
      teams,
      where,
      'I cannot read',
    ]),
    [teams, 'not v = ops', 'no column "not v"'],
    [teams, 'n is over 10', 'give a number'],
    [teams, 'n = 10,13', 'a condition for each'],
    [teams, 'v = new york or v = Doe, Jane', 2],
    [teams, 'n = 10 and v = New York', 0],
    [teams, 'v = hr', 0, 'No row has v = "hr"'],
    [teams, "v = 'Los Angeles'", 0, 'No row has'],
  ]);
});

test('asks which rows are the header, and joins several', async () => {
  const { ask } = await setUp();
  for (const [content, lines, columns] of [
    ['team,amount\n,EUR\nops,5\ndev,7\n', '1-2', ['team', 'amount']],
    ['team,amount\nGruppe,Betrag\n,(€)\nops,5\ndev,7\n', '1-3', ['team', 'amount']],
    ['team,amount,\nGruppe,Betrag,Notiz\nops,5,a\ndev,7,b\n', '1-2', ['team', 'amount Betrag', 'amount Notiz']],
    [
      'Sales\n\nteam,Q1,,Q2,\n,n,cost,n,cost\nops,1,2,3,4\ndev,5,6,7,9\n',
      '3-4',
      ['team', 'Q1 n', 'Q1 cost', 'Q2 n', 'Q2 cost'],
    ],
    ['team,amount\n,$000\nops,5\ndev,7\n', '1-2', ['team', 'amount']],
    ['team,Sales,Sales\n,2023,2024\nops,5,6\ndev,7,8\n', '1-2', ['team', 'Sales 2023', 'Sales 2024']],
    ['name,city\nName,Stadt\nAnn,Paris\nBob,Rome\n', '1-2', ['name', 'city']],
  ]) {
    const { status, text } = await ask(content, 'aggregate=count');
    expect.soft([status, text], content).toEqual(['failed', expect.stringContaining(`header_line=${lines} if both`)]);
    const { data } = await ask(content, `header_line=${lines}`);
    expect.soft(data?.rows.map(({ column, filled }) => [column, filled])).toEqual(columns.map((name) => [name, 2]));
  }
  const units = 'team,amount\n,EUR\nops,5\ndev,7\n';
  expect((await ask(units, `${SUM} where="amount is number"`)).data.rows).toEqual([{ sum: 12 }]);
  expect((await ask(units, 'aggregate=count header_line=1')).text).toMatch(/: 3\nTook line 2 \("EUR"\) as data/);
  const book = await workbook({
    One: [
      ['team', 'amount'],
      [null, 'EUR'],
      ['ops', 5],
    ],
  });
  expect((await ask(book, `${SUM} header_line=1-2`, 'a.xlsx')).data.rows).toEqual([{ sum: 5 }]);
});

test('says which header it took where the data do not bear it out', async () => {
  const { ask } = await setUp();
  for (const [content, answer] of [
    ['team,amount\nops,n/a\ndev,5\nhr,6\n', /: 3$/],
    ['Exported:,today\nteam,amount\nops,5\ndev,7\n', /: 2\nLeft out 1 line above/],
    ['name,city\nAnn,Paris\nBob,Rome\n', /: 2\nTook line 1 \("name city"\) as the header/],
    ['team,2023,2024\nops,5,6\ndev,7,8\n', /: 2\nTook line 1/],
    ['Exported:,today\nteam,2023,2024\nops,5,6\ndev,7,8\n', /: 2\n.*\nTook line 2 .*header_line=1/],
    ['name,amount,,\nName,Betrag,Notiz,Tag\nx,5,a,b\n', /could each hold column names/],
    ['Budget, draft\nname,amount,note,tag\nx,5,a,b\n', /: 1\n.*\nTook line 2/],
    ['ops,2015\ndev,2016\n', /holds the number "2015".*header_line=0/],
    ['ops,2015-01-01\ndev,2016-01-01\n', /holds the date "2015-01-01"/],
    ['name,city\nAnn,Paris,a\nBob,Rome,b\n', /could each hold column names/],
  ]) {
    expect.soft((await ask(content, 'aggregate=count')).text).toMatch(answer);
  }
});

test('is partial whenever the rows or the chart were cut', async () => {
  const { ask } = await setUp();
  const table = (count, text = 'x') => `n,v\n${Array.from({ length: count }, (_, at) => `${at},${text}`).join('\n')}`;
  for (const [content, args, words] of [
    [table(1001), 'where="v = x"', 'first 1000 of 1001 rows'],
    [table(8, 'x'.repeat(100_000)), 'where="n >= 0"', 'first 5 of 8 rows'],
    [table(31), 'group_by=n chart=bar', 'first 30 of 31 groups'],
  ]) {
    const cut = { status: 'partial', data: { truncated: true }, text: expect.stringContaining(words) };
    expect(await ask(content, args)).toMatchObject(cut);
  }
  expect((await ask(table(30), 'group_by=n chart=bar')).status).toBe('done');
});

test('a label that is merged down several rows counts for each', async () => {
  const { ask } = await setUp();
  const rows = [
    [{ value: 'team' }, { value: 'amount' }],
    [{ value: 'ops', rowSpan: 2 }, { value: 1 }],
    [null, { value: 2 }],
    [{ value: 'dev' }, { value: 2.5 }],
  ];
  const { data } = await ask(await writeXlsx(rows).toBuffer(), undefined, 'a.xlsx');
  expect(data.rows).toEqual([
    { team: 'ops', sum: 3 },
    { team: 'dev', sum: 2.5 },
  ]);
});

test('the latest of times with different offsets is the latest instant', async () => {
  const { ask } = await setUp();
  const { data } = await ask('at,n\n2024-03-01T23:00:00-08:00,1\n2024-03-02T01:00:00Z,2\n', 'aggregate=max column=at');
  expect(data.rows).toEqual([{ max: '2024-03-01 23:00:00-08:00' }]);
});
