import { expect, test } from 'vitest';
import { startBot } from '../../support/bot.ts';
import { makeProject, moduleSkill, yamlSkill } from '../../support/project.ts';

const head = 'name: bad\ndescription: A bad skill\n';

test.each([
  [`${head}command: [date]\nefect: read`, /skill.yaml:4: efect: unknown key "efect". Did you mean "effect"\?/],
  ['name: bad\ncommand: [date]', /skill.yaml:1: description: is missing/],
  ['name: Bad Name\ndescription: x\ncommand: [date]', /skill.yaml:1: name: use up to 64 lower-case/],
  [`${head}command: [date\neffect: read`, /skill.yaml:\d: .*indentation/],
  [head, /skill.yaml:1: the skill has no body/],
  [`${head}command: [date]\nhttp: { url: 'https://example.com' }`, /skill.yaml:4: http: keep one of http and command/],
  [`${head}command: [date]\ntimeout: 30`, /skill.yaml:4: timeout: expected a duration/],
  [`${head}command: [date]\npatterns:\n  - fine\n  - '(open'`, /skill.yaml:6: patterns.1: not a regular expression/],
  [`${head}command: [date]\ninput: { type: objekt }`, /skill.yaml:4: input: not a valid JSON Schema/],
  [`${head}command: [date]\napproval: false`, /skill.yaml:4: approval: only the registry can waive/],
  [`${head}command: [date]\nallow: [admins]`, /skill.yaml:4: allow: unknown role "admins". Did you mean "admin"\?/],
  [`${head}command: [echo, '\${input.nme}']`, /skill.yaml:3: command.1: nme is not declared/],
  [
    `${head}access: { secrets: [T] }\ncommand: [echo, '\${secrets.T}']`,
    /skill.yaml:4: command.1: arguments are visible/,
  ],
  [`${head}input: { properties: { h: {} } }\nhttp:\n  url: https://\${input.h}/x`, /skill.yaml:5: http.url: write out/],
  [
    `${head}input: { properties: { h: {} } }\nhttp:\n  url: https://example.com\${input.h}`,
    /skill.yaml:5: http.url: write out/,
  ],
  [`${head}command: [date]\nreply: \${output.stdot}`, /skill.yaml:4: reply: .*Did you mean "stdout"/],
  [Buffer.from(`\ufeff${head}`, 'utf16le'), /skill.yaml: is not UTF-8 text/],
])('a broken skill is reported with file, line and fix, and the others load (%#)', async (yaml, expected) => {
  const bot = await startBot(makeProject({}, { 'skills/team/bad/skill.yaml': yaml }));
  expect(bot.logs.join('')).toMatch(expected);
  expect((await bot.ask('!bad')).text).toContain(
    yaml.includes('Bad Name') ? 'not available' : 'its files have an error',
  );
  expect((await bot.ask('what is 1 + 1')).status).toBe('done');
});

test.each([
  ['role:\n  admin: []', /registry.yaml:1: role: unknown key "role". Did you mean "roles"\?/],
  ['skills:\n  shell_run:\n    alow: [admin]', /:3: skills.shell_run.alow: unknown key/],
  [
    'skills:\n  shel_run: { enabled: false }',
    /:2: skills.shel_run: unknown skill "shel_run". Did you mean "shell_run"\?/,
  ],
  ['skills:\n  shell_run:\n    approval: { by: [oncal] }', /:3: skills.shell_run.approval.by: unknown role/],
  ['skills:\n  shell_run:\n    approval: { cout: 2 }', /:3: .*Did you mean "count"/],
  ['skills:\n  file_read:\n    settings: { root: [.] }', /:3: skills.file_read.settings.root: unknown key/],
  [
    'skills:\n  shell_run:\n    settings:\n      commands:\n        - { run: date, aproval: false }',
    /:5: .*Did you mean "approval"/,
  ],
  [
    'skills:\n  shell_run:\n    settings:\n      commands:\n        - { run: date, allow: [x] }',
    /:5: .*unknown role "x"/,
  ],
  ['skills:\n  shell_run:\n    settings:\n      commands:\n        - cat <path>', /:5: .*<path> is no placeholder/],
  ['roles:\n  admin: [U01LEAD]', /:2: roles.admin.0: expected one of .*slack:USER/],
  ['roles:\n  admin: []\n  admin: []', /:3: Map keys must be unique/],
  ['paths: [./skils]', /:1: paths.0: there is no folder/],
  ['retention: 1d', /:1: retention: must be at least 2d/],
])('a broken registry stops the start: %j', async (registry, expected) => {
  await expect(startBot(makeProject(registry))).rejects.toThrow(expected);
});

test('files saved on Windows read like any other', async () => {
  const windows = (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`;
  const files = {
    '.env': windows('WORD=maple\n'),
    'skills/team/say/skill.yaml': windows(
      'name: say\ndescription: Say it\naccess: { secrets: [WORD] }\ncommand: [printenv, WORD]\n',
    ),
  };
  const bot = await startBot(makeProject(windows('roles:\nskills:\n  say:\n    effect: read\n'), files));
  expect((await bot.ask('!say')).data.stdout).toBe('[secret]\n');
});

test('a body loads when it is first needed, and a broken one says where', async () => {
  const project = makeProject(
    {},
    {
      ...yamlSkill('lazy', { effect: 'pure' }),
      'skills/team/lazy/index.js': `import { appendFileSync } from 'node:fs';
      import { defineSkill } from 'skillbot';
      appendFileSync(new URL('../../../loads.txt', import.meta.url), 'loaded\\n');
      export default defineSkill({ run: () => 'hi' });`,
      ...yamlSkill('typo', { effect: 'pure' }),
      'skills/team/typo/index.ts': 'const a = 1;\nconst b = {;\n',
    },
  );
  const bot = await startBot(project);
  await bot.ask('help');
  expect(project.lines('loads.txt')).toEqual([]);
  expect([(await bot.ask('!lazy')).text, (await bot.ask('!lazy')).text]).toEqual(['hi', 'hi']);
  expect(project.lines('loads.txt')).toEqual(['loaded']);
  expect(await bot.ask('!typo', { id: 'r1' })).toMatchObject({
    status: 'failed',
    text: 'That skill is broken, and the log says how (request r1).',
  });
  expect(bot.logs.join('')).toContain('typo/index.ts:2: ');
});

test('a team’s skill shadows a built-in, and two of one name both stay out', async () => {
  const twin = (group) => moduleSkill('twin', { effect: 'pure' }, 'run() {}', group);
  const files = { ...moduleSkill('calculator', { effect: 'pure' }, "run: () => 'ours'"), ...twin('a'), ...twin('b') };
  const bot = await startBot(makeProject({}, files));
  expect((await bot.ask('!calculator')).text).toBe('ours');
  expect((await bot.ask('!twin')).status).toBe('refused');
  expect(bot.logs.join('')).toContain('is called twin too');
});

test('a skill that is off, or lacks what it requires, is not offered and says why', async () => {
  const command = ['date'];
  const files = {
    ...yamlSkill('first', { command, requires: { skills: ['second'] } }),
    ...yamlSkill('second', { command, requires: { programs: ['no-such-program'] } }),
  };
  const bot = await startBot(makeProject({ skills: { calculator: { enabled: false } } }, files));
  expect((await bot.ask('help all')).text).toMatch(/email_send is not set up: SMTP_URL is not set.*no-such-program/s);
  expect((await bot.ask('help', { user: 'dev' })).text).not.toMatch(/first|second|calculator|email_send/);
  expect((await bot.ask('!first')).text).toContain('it needs the skill second');
  expect((await bot.ask('!second')).text).toContain('no-such-program is not installed');
  expect((await bot.ask('!calculator 1')).text).toContain('switched off');
});

test('a registry with CR line ends is read line by line', async () => {
  const bot = await startBot(makeProject('# Rules\rskills:\r  calculator: { enabled: false }\r'));
  expect(bot.core.catalog.skills.has('calculator')).toBe(false);
});

test.each(['KEY=abc#123', 'KEY="abc123', 'KEY=“abc123”'])('%s in .env is not read as something else', async (line) => {
  await expect(startBot(makeProject({}, { '.env': line }))).rejects.toThrow('KEY has a # or an odd quote');
});

test('with the whole project among the roots, a new file goes in the first, and copies of .env stay closed', async () => {
  const workspace = { settings: { roots: ['./files', '.'] } };
  const files = { 'files/a.txt': '', '.env.bak': 'KEY=value' };
  const bot = await startBot(makeProject({ skills: { file_write: workspace, file_read: workspace } }, files));
  expect((await bot.ask('!file_write path=new.txt content=x')).text).toContain('files/new.txt');
  expect((await bot.ask('!file_read .env.bak')).status).toBe('refused');
});
