import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startBot } from '../support/bot.ts';
import { docxOf, pdfOf } from '../support/documents.ts';
import { makeProject } from '../support/project.ts';

/** Oldest first, a day apart. */
const NAMES = [
  'Sales_Report-2024-03.pdf',
  'old/report on sales 2024-11-03.txt',
  'Résumé Straße.md'.normalize('NFD'),
  'Łódź.txt',
  '2024年销售月度报告.xlsx',
  '회의록.txt'.normalize('NFD'),
  'sales/other.txt',
  '.sales-report',
];

function setUp() {
  const project = makeProject(
    { time_zones: { default: 'Asia/Shanghai' }, skills: { file_search: { settings: { roots: ['./root'] } } } },
    { 'outside/sales report.txt': 'x' },
  );
  for (const [index, name] of NAMES.entries()) {
    project.write(`root/${name}`, 'x');
    const at = new Date(Date.UTC(2024, 2, index + 1, 20));
    utimesSync(join(project.home, 'root', name), at, at);
  }
  return startBot(project);
}

test('finds words in any order, case, accent or script, newest first', async () => {
  const bot = await setUp();
  for (const [text, indexes] of [
    ['find files named REPORT sales', [1, 0]],
    ['where is the sales report file?', [1, 0]],
    ['find sales-report-2024-03.pdf', [0]],
    ['!file_search 2024-03', [0]],
    ['!file_search *.pdf', [0]],
    ['!file_search strasse resume', [2]],
    ['!file_search résumé', [2]],
    ['!file_search lodz', [3]],
    ['查找文件 报告销售２０２４', [4]],
    ['!file_search 회의', [5]],
  ]) {
    expect(
      (await bot.ask(text)).data?.files.map(({ path }) => path),
      text,
    ).toEqual(indexes.map((at) => NAMES[at]));
  }
});

test('gives dates in the person’s zone, and says when it shows only some', async () => {
  const bot = await setUp();
  const { data, text } = await bot.ask('!file_search sales limit=1');
  expect(data).toMatchObject({ files: [{ modified: '2024-03-03T04:00:00+08:00' }], total: 2, truncated: true });
  expect(text).toMatch(/Asia\/Shanghai.*2024-03-03 04:00.*only the newest 1 of 2/s);
  expect((await bot.ask('!file_search sales')).text).not.toContain('only');
});

test('says when nothing matches, no word is given or there are no roots', async () => {
  const bot = await setUp();
  expect((await bot.ask('!file_search (unknown')).text).toBe('No file has "(unknown" in its name.');
  expect((await bot.ask('!file_search *')).text).toContain('at least one word');
  expect((await bot.ask('!file_search')).status).toBe('needs_input');
  expect((await (await startBot(makeProject())).ask('!file_search sales')).text).toContain('settings.roots');
});

test('"sheet" finds a spreadsheet', async () => {
  const { data } = await (await setUp()).ask('!file_search 2024 sheet');
  expect(data.files.map(({ path }) => path)).toContain('2024年销售月度报告.xlsx');
  expect(data.files.map(({ path }) => path)).not.toContain('old/report on sales 2024-11-03.txt');
});

test('finds words inside text, PDF and Word files', async () => {
  const files = {
    'root/a.txt': Buffer.from('\ufeffFlights to LISBON\r\nare booked.', 'utf16le'),
    'root/b.pdf': pdfOf([['Lisbon'], ['flights']]),
    'root/c.docx': docxOf(['Hotels in Lis^bon']),
    'root/lisbon.md': 'Nothing here.',
    'root/broken.pdf': 'Lisbon',
  };
  const bot = await startBot(makeProject({ skills: { file_search: { settings: { roots: ['./root'] } } } }, files));
  const find = async (text) => (await bot.ask(text)).data.files.map(({ path }) => path).sort();
  expect(await find('!file_search lisbon inside=true')).toEqual(['a.txt', 'b.pdf', 'c.docx']);
  expect(await find('!file_search lisbon flights inside=true')).toEqual(['a.txt', 'b.pdf']);
  expect(await find('find files containing hotels')).toEqual(['c.docx']);
  expect(await find('!file_search lisbon')).toEqual(['lisbon.md']);
  expect((await bot.ask('!file_search porto inside=true')).text).toMatch(/"porto" in its text.*not search 1 of/s);
});

test('words are looked for in every text file, and the others are counted', async () => {
  const files = {
    'root/orders.csv': 'Acme,3',
    'root/app.log': 'call to acme',
    'root/logo.png': Buffer.from([137, 80, 0, 0]),
  };
  const bot = await startBot(makeProject({ skills: { file_search: { settings: { roots: ['./root'] } } } }, files));
  const { data, text } = await bot.ask('!file_search Acme inside=true');
  expect(data.files.map(({ path }) => path).sort()).toEqual(['app.log', 'orders.csv']);
  expect(text).toContain('I did not search 1 of the files');
});
