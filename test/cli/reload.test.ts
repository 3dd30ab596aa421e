import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startDiscord } from '../stand-ins/discord.ts';
import { startBot } from '../support/bot.ts';
import { connect, postWith } from '../support/chat.ts';
import { makeProject, moduleSkill, yamlSkill } from '../support/project.ts';

const greet = (word, manifest) => moduleSkill('greet', { effect: 'pure', ...manifest }, `run: () => '${word}'`);
const save = (project, files) => Object.entries(files).map((entry) => project.write(...entry));

test('a skill that is added, edited or removed takes effect without a restart', async () => {
  const project = makeProject();
  const bot = await startBot(project);
  const reply = async (text) => (await bot.ask(text)).text;
  save(project, greet('Hello'));
  await expect.poll(() => reply('!greet')).toBe('Hello');
  save(project, greet('Howdy', { patterns: ['yo'] }));
  await expect.poll(() => reply('yo')).toBe('Howdy');
  rmSync(`${project.home}/skills/team/greet`, { recursive: true });
  await expect.poll(() => reply('!greet')).toContain('no skill');
});

test.each([
  ['skill.yaml', 'name: greet\ndescripton: x\n', 'descripton'],
  ['index.ts', 'export default {', 'index.ts:1'],
])('a broken %s keeps the last good version, while the registry still has its say', async (file, text, cause) => {
  const project = makeProject({}, greet('Hello'));
  const bot = await startBot(project);
  project.write(`skills/team/greet/${file}`, text);
  await expect.poll(() => bot.logs.join('')).toMatch(new RegExp(`${cause}.*last good version`, 's'));
  expect((await bot.ask('!greet', { user: 'dev' })).text).toBe('Hello');
  project.write('skills.registry.yaml', { skills: { greet: { allow: ['admin'] } } });
  await expect.poll(async () => (await bot.ask('!greet', { user: 'dev' })).status).toBe('refused');
});

test('a broken registry keeps the last good one and tells the admins, and a new command is registered', async () => {
  const chat = await startDiscord();
  const { project } = await connect(chat);
  save(project, greet('Hello', { slash: 'hi' }));
  await expect.poll(() => chat.commands.map(({ name }) => name)).toEqual(['skillbot', 'hi', 'Ask Skillbot']);
  project.write('skills.registry.yaml', 'rolse: {}\n');
  expect(await postWith(chat, 'last good registry')).toMatchObject({ channel: chat.directChannel('lead') });
  await chat.slash('dev', 'hi');
  await postWith(chat, 'Hello');
});

test('a secret that is added to .env brings its skill in, and settings can refer to it', async () => {
  const skill = moduleSkill(
    'key',
    { effect: 'pure', settings: { key: '${secrets.KEY}' } },
    'run: (_, { settings }) => settings.key.length + settings.key',
  );
  const project = makeProject({}, skill);
  const bot = await startBot(project);
  expect((await bot.ask('!key')).text).toContain('KEY is not set');
  project.write('.env', 'KEY=plain-test-value-81\n');
  await expect.poll(async () => (await bot.ask('!key')).text).toBe('19[secret]');
});

test('a skill can be on in some environments only', async () => {
  const project = makeProject(
    { skills: { reset: { enabled: ['staging'] } } },
    yamlSkill('reset', { effect: 'pure', command: ['true'] }),
  );
  const status = async (env) => (await (await startBot(project, env)).ask('!reset')).status;
  expect([await status({ SKILLBOT_ENV: 'staging' }), await status({ SKILLBOT_ENV: 'prod' }), await status({})]).toEqual(
    ['done', 'refused', 'refused'],
  );
});
