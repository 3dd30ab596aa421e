import { linkSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject, test } from 'vitest';
import { startModelFor } from '../stand-ins/model.ts';
import { runJson, startBot, WITH_ENCODERS } from '../support/bot.ts';
import { docxOf, LOCKED, pdfOf } from '../support/documents.ts';
import { makeProject, yamlSkill } from '../support/project.ts';

const LEAVE = 'Parents get sixteen weeks of paid leave after a birth or an adoption.';
const LAPTOPS = 'Laptops are replaced every three years.';
const HANDBOOK = `# Handbook\n\n## Leave\n\n${LEAVE}\n\n## Equipment\n\n\`\`\`\n# no heading\n\`\`\`\n\nLaptops\n-------\n${LAPTOPS}\n`;
const SECRET = 'hunter2-zebra-9931';
const WITH_SECRET = yamlSkill('deploy', { command: ['true'], access: { secrets: ['DEPLOY_TOKEN'] } });

const registryFor = (...roots) => ({ skills: { doc_search: { settings: { roots } } } });
const projectWith = (files) => makeProject(registryFor('./docs'), { 'docs/handbook.md': HANDBOOK, ...files });

async function setUp(files = {}, env = {}) {
  const project = projectWith(files);
  const bot = await startBot(project, env);
  const ask = (question) => bot.ask(`!doc_search question="${question}"`);
  const find = async (question) => {
    const { data, text } = await ask(question);
    return data?.passages ?? text;
  };
  return { project, bot, ask, find, at: (path) => join(project.home, path) };
}

test('shows the passage with its file and heading, or says that there is none', async () => {
  const { ask, find } = await setUp({ 'docs/报销.txt': '出差的住宿费每晚最多报销五百元。' });
  const { text } = await ask('how much paid leave does a parent get?');
  expect(text).toBe(`handbook.md, Handbook > Leave:\n${LEAVE}`);
  expect(await find('when is my laptop replaced')).toEqual([
    { file: 'handbook.md', heading: 'Handbook > Laptops', text: LAPTOPS },
  ]);
  expect(await find('住宿费可以报销多少？')).toEqual([{ file: '报销.txt', text: '出差的住宿费每晚最多报销五百元。' }]);
  for (const question of ['how many weeks is a giraffe pregnant', '长城是谁修建的', 'what is it', '* ( NEAR -'])
    expect(await ask(question)).toMatchObject({ text: 'The documents do not say.', data: { passages: [] } });
  expect((await (await startBot(makeProject())).ask('!doc_search leave')).text).toContain('settings.roots');
});

test('shows at most three passages, and of a long one the part that matters', async () => {
  const filler = Array.from({ length: 20 }, (_, at) => `Sentence ${at} is here to take up room.`).join(' ');
  const rooms = [1, 2, 3, 4, 5].map((n) => [`docs/${n}.txt`, `Room ${n} has a projector.`]);
  const { find } = await setUp({
    ...Object.fromEntries(rooms),
    'docs/long.md': `${filler} The safe is in the cellar.`,
  });
  expect(await find('which rooms have a projector')).toHaveLength(3);
  const [{ text }] = await find('where is the safe');
  expect(text).toMatch(/^… Sentence .* The safe is in the cellar\.$/);
  expect(text.length).toBeLessThan(700);
});

test('reads PDF and Word, and skips what is broken, locked or huge', async () => {
  const { ask, find } = await setUp({
    'docs/a-broken.pdf': '%PDF-1.4 nothing',
    'docs/broken.docx': 'PK nothing',
    'docs/huge.txt': 'giraffe '.repeat(300_000),
    'docs/locked.pdf': pdfOf([['A giraffe.']], LOCKED),
    'docs/picture.txt': Buffer.from([137, 80, 0, 0, 1]),
    'docs/travel.pdf': pdfOf([['Book trains early.'], ['Hotels may cost up to', '140 euros a night.']]),
    'docs/office.docx': docxOf(['# Parking', 'Visitors park in the R&D gar^age.', '# Kitchen', 'Milk is free.']),
    'docs/zh.pdf': pdfOf([['食堂中午十二', '点开门。']]),
    'docs/~$office.docx': 'lock',
  });
  expect((await ask('what may a hotel cost')).text).toBe(
    'travel.pdf, page 2:\nHotels may cost up to 140 euros a night.',
  );
  expect(await find('食堂几点开门')).toEqual([{ file: 'zh.pdf', page: 1, text: '食堂中午十二点开门。' }]);
  expect(await find('where do visitors park')).toEqual([
    { file: 'office.docx', heading: 'Parking', text: 'Visitors park in the R&D garage.' },
  ]);
  expect((await ask('giraffe')).text).toMatch(
    /not say.*could not read a-broken.pdf, broken.docx, huge.txt and 2 more/s,
  );
});

test('a file that unpacks to more than there is memory for does not take the others with it', async () => {
  const { ask } = await setUp({
    'docs/bomb.docx': docxOf(['a^'.repeat(1_200_000)]),
    'docs/travel.pdf': pdfOf([['Book trains early.']]),
  });
  expect((await ask('book trains')).data).toMatchObject({ passages: [{ file: 'travel.pdf' }], unreadable: 1 });
});

test('a file gives the same passage however it was saved', async () => {
  const { project, find } = await setUp();
  const text = '# Café\r\n\r\nThe crème brûlée\r\ncosts 4 €.\r\n';
  for (const bytes of [
    Buffer.from(`\ufeff${text}`),
    Buffer.from(`\ufeff${text}`, 'utf16le'),
    Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    Buffer.from(text, 'utf16le'),
    Buffer.from(text.replace('€', '\x80'), 'latin1'),
  ]) {
    project.write('docs/menu.md', bytes);
    expect(await find('creme brulee')).toEqual([
      { file: 'menu.md', heading: 'Café', text: 'The crème brûlée costs 4 €.' },
    ]);
  }
});

test('follows files as they are added, edited, renamed and deleted', async () => {
  const { project, find, at } = await setUp();
  expect(await find('door code')).toEqual([]);
  project.write('docs/new/door.txt', 'The door code is 1111.');
  expect(await find('door code')).toEqual([{ file: 'new/door.txt', text: 'The door code is 1111.' }]);
  project.write('docs/new/door.txt', 'The door code is 2222.');
  expect(await find('door code')).toEqual([{ file: 'new/door.txt', text: 'The door code is 2222.' }]);
  renameSync(at('docs/new'), at('docs/old'));
  // A write through a name outside the roots is reported to no watcher.
  linkSync(at('docs/old/door.txt'), at('other-name.txt'));
  expect(await find('door code')).toEqual([{ file: 'old/door.txt', text: 'The door code is 2222.' }]);
  writeFileSync(at('other-name.txt'), 'The door code is 3333.');
  expect(await find('door code')).toEqual([{ file: 'old/door.txt', text: 'The door code is 3333.' }]);
  rmSync(at('docs/old'), { recursive: true });
  expect(await find('door code')).toEqual([]);
});

test('searches nothing outside the present roots', async () => {
  const { project, bot, find, at } = await setUp({ 'hr/pay.txt': 'Salaries rise in May.', '.env': '# Salaries rise.' });
  symlinkSync(at('hr/pay.txt'), at('docs/link.txt'));
  symlinkSync(at('hr'), at('docs/linked'));
  linkSync(at('.env'), at('docs/env.txt'));
  expect(await find('when do salaries rise')).toEqual([]);
  expect(await find('paid leave')).toHaveLength(1);
  project.write('skills.registry.yaml', registryFor('./hr'));
  await bot.core.reload();
  expect(await find('paid leave')).toEqual([]);
  expect(await find('when do salaries rise')).toEqual([{ file: 'pay.txt', text: 'Salaries rise in May.' }]);
});

test('secrets are masked before they are indexed', async () => {
  const files = {
    ...WITH_SECRET,
    'docs/a.txt': `The staging token is ${SECRET}.`,
    'docs/b.docx': docxOf([`The backup password is ${SECRET.replace('-', '^-')}.`]),
  };
  const { find } = await setUp(files, { DEPLOY_TOKEN: SECRET });
  expect(await find('staging token')).toMatchObject([{ text: 'The staging token is [secret].' }]);
  expect(await find('backup password')).toMatchObject([{ text: 'The backup password is [secret].' }]);
  expect(await find('zebra')).toEqual([]);
});

test('a model answers from the passages, and they stand alone if it cites none or fails', async () => {
  const answers = [
    { found: true, answer: 'Sixteen weeks.', sources: [1, 7] },
    { found: false, answer: '', sources: [] },
    { found: true, answer: 'A year.', sources: [7] },
  ];
  const model = await startModelFor({ skill_call: () => answers.shift() ?? 'no JSON' });
  const { ask } = await setUp({}, model.env);
  expect((await ask('why do cats purr')).data.passages).toEqual([]);
  expect(model.calls).toEqual([]);
  expect((await ask('paid leave')).text).toMatch(
    /^The model’s answer: Sixteen weeks\.\s+From handbook.md, Handbook > Leave$/,
  );
  expect(model.calls[0].messages.map(({ role, content }) => [role, content.includes(LEAVE)])).toEqual([
    ['system', false],
    ['user', true],
  ]);
  expect(await ask('paid leave')).toMatchObject({ text: 'The documents do not say.', data: { passages: [] } });
  for (const _ of ['cites none', 'gives no answer'])
    expect((await ask('paid leave')).text).toBe(`handbook.md, Handbook > Leave:\n${LEAVE}`);
});

describe.skipIf(!inject('encoders'))('with the default encoders', () => {
  test('finds by meaning, and keeps no text on disk', async () => {
    const files = { ...WITH_SECRET, 'docs/a.txt': `The staging token is ${SECRET}.` };
    const { ask, find, at } = await setUp(files, { ...WITH_ENCODERS, DEPLOY_TOKEN: SECRET });
    await expect.poll(() => find('maternity time off for a new baby')).toMatchObject([{ text: LEAVE }]);
    await expect.poll(async () => (await ask('leave')).data.pending).toBe(0);
    expect(await find('how often can I get a new computer')).toMatchObject([{ text: LAPTOPS }]);
    expect(await find('why do cats purr')).toEqual([]);
    const folder = at('.skillbot/cache/doc_search');
    const kept = readdirSync(folder).map((name) => readFileSync(join(folder, name), 'latin1'));
    expect(kept.join('')).toContain('CREATE TABLE');
    expect(kept.join('')).not.toMatch(/hunter2|staging|handbook/i);
  });

  test('`skillbot ask` answers by words and exits while vectors are still missing', async () => {
    const notes = Array.from({ length: 5000 }, (_, at) => `# Note ${at}\n\nCrate ${at} went to bay ${at % 97}.\n`);
    const project = projectWith({ 'docs/notes.md': notes.join('\n') });
    const { code, data } = await runJson(project, ['ask', '!doc_search paid leave for parents'], WITH_ENCODERS);
    expect([code, data.passages[0].text]).toEqual([0, LEAVE]);
    expect(data.pending).toBeGreaterThan(1000);
  });
});
