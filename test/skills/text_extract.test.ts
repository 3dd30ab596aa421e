import { expect, test } from 'vitest';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';

test('sorts what it finds by kind, as written, and counts nothing under two kinds', async () => {
  const bot = await startBot(makeProject());
  const text = 'Pay $1,234.50 to ap2@example.com by 2024-05-01 (see https://example.com/7?to=a@example.com).';
  expect((await bot.ask(`extract everything from: ${text}`, { user: 'anyone' })).data).toEqual({
    emails: ['ap2@example.com'],
    links: ['https://example.com/7?to=a@example.com'],
    numbers: ['$1,234.50'],
    dates: ['2024-05-01'],
  });
  expect((await bot.ask('提取邮箱：请联系ops@example.com获取')).data).toEqual({ emails: ['ops@example.com'] });
  expect((await bot.ask('extract numbers from we sold 12 for 3.50')).text).toBe('Numbers (2):\n12\n3.50');
});

test('finds one kind among things that look like it', async () => {
  const bot = await startBot(makeProject());
  for (const [kind, text, expected] of [
    [
      'emails',
      "<a.b+c@example.com>, 'it@mail.example.org'. a.b+c@example.com @here pkg@1.2.3",
      ['a.b+c@example.com', 'it@mail.example.org'],
    ],
    [
      'urls',
      'README.md, www.example.org/a, (https://example.com/a_(b)).',
      ['www.example.org/a', 'https://example.com/a_(b)'],
    ],
    [
      'links',
      '见https://example.com/文档，或https://example.org了解',
      ['https://example.com/文档', 'https://example.org'],
    ],
    ['numbers', '-5 and 5, 5kg, 15%, 1.234,56 or .5 and 1e-3', ['-5', '5', '5', '15%', '1.234,56', '.5', '1e-3']],
    ['numbers', 'v1.2.3 on 192.0.2.1 at 10:30, utf-8, web01: ids 1,2,3, pages 10-20', ['1', '2', '3', '10', '20']],
    ['numbers', '2024年3月5日卖了120件', ['120']],
    ['numbers', 'in 2024 we ran for 5 days', ['2024', '5']],
    ['dates', 'Due 01/02/2024, moved to 5 March 2024; tomorrow we decide', ['01/02/2024', '5 March 2024', 'tomorrow']],
    ['dates', 'we sat in the sun for 5 days, and may now add 3/4 cup at 5pm', []],
    ['dates', '会议在2024年3月5日，下周五截止', ['2024年3月5日', '下周五']],
  ]) {
    expect.soft(Object.values((await bot.ask(`extract ${kind}: ${text}`)).data ?? {}), text).toEqual([expected]);
  }
});

test('says when there is nothing to find, no text, too much text or no such kind', async () => {
  const bot = await startBot(makeProject());
  expect((await bot.ask('!text_extract plain words kind=links')).text).toBe('I found no links in that text.');
  expect((await bot.ask('!text_extract')).status).toBe('needs_input');
  expect((await bot.ask('!text_extract a 1 kind=colours')).status).toBe('needs_input');
  expect((await bot.ask(`!text_extract ${'x'.repeat(12_001)}`)).text).toContain('12000 characters');
  expect((await bot.ask('extract the numbers from the sales report')).status).not.toBe('done');
});
