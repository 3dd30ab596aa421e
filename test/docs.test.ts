import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCommand, startBot } from './support/bot.ts';
import { makeProject } from './support/project.ts';

const blocksOf = (page) =>
  [
    ...readFileSync(new URL(`../${page}`, import.meta.url), 'utf8').matchAll(
      /^```(?:yaml|ts|js|python|markdown)\n(.*?)^```/gms,
    ),
  ].map((match) => match[1]);

test('the first steps lead to an approved action, and then to the rules that they give', async () => {
  const [skill, rules] = blocksOf('docs/first-steps.md');
  const project = makeProject(`skills:\n${rules}`, { 'skills/ops/service_restart/skill.yaml': skill });
  const bot = await startBot(project);
  const card = await bot.ask('pls restart the billing service in production', { user: 'dev' });
  expect((await bot.answer(card, 'approve', 'dev')).notice).toContain('Only admin');
  expect((await bot.answer(card, 'approve')).text).toBe('Restarted billing in prod');
  expect((await bot.ask('!service_restart api staging', { user: 'dev' })).status).toBe('done');
});

test('the skills and the registry in the docs load and run', async () => {
  const blocks = ['README.md', 'docs/writing-skills.md', 'docs/steps.md'].flatMap(blocksOf);
  const files = Object.fromEntries(blocks.map((block) => [/^(?:#|\/\/|<!--) (\S+)/.exec(block)[1], block]));
  const project = makeProject(blocksOf('docs/configuration.md')[0], files);
  const bot = await startBot(project, { DEPLOY_TOKEN: 'test-token' });
  expect(bot.core.catalog.problems).toEqual([]);
  expect((await bot.ask('!word_count one two three')).text).toBe('That is 3 words.');
  expect((await bot.ask('!initials read only memory')).text).toBe('rom');
  const question = await bot.ask('!split_bill 300 4');
  expect((await bot.answer(question, '10')).text).toBe('82.5 each.');
  expect((await runCommand(project, ['test'])).stdout).toContain('pass 1');
  expect((await bot.ask('how full are the disks')).text).toContain('Filesystem');
  expect((await bot.ask('please restart the API in live')).text).toContain(
    'POST https://deploy.example.com/prod/api/restart',
  );
});

test('every link between the pages leads to a file, and to a heading that it has', () => {
  const pages = [
    'README.md',
    'CHANGELOG.md',
    ...readdirSync(new URL('../docs', import.meta.url)).map((name) => `docs/${name}`),
  ];
  const anchorsOf = (url) =>
    [...readFileSync(url, 'utf8').matchAll(/^#+ (.*)/gm)].map(
      ([, title]) =>
        `#${title
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-')}`,
    );
  const links = pages
    .filter((page) => page.endsWith('.md'))
    .map((page) => new URL(`../${page}`, import.meta.url))
    .flatMap((page) =>
      [...readFileSync(page, 'utf8').matchAll(/\]\((?!https:)(.*?)\)/g)].map(([, link]) => new URL(link, page)),
    );
  expect(links.length).toBeGreaterThan(50);
  expect(
    links.filter((url) => !existsSync(url) || (url.hash && !anchorsOf(url).includes(url.hash))).map(String),
  ).toEqual([]);
});
