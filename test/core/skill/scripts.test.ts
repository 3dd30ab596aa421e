import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { startBot } from '../../support/bot.ts';
import { makeProject, yamlSkill } from '../../support/project.ts';

const script = (name, file, files, manifest) => ({
  ...yamlSkill(name, { effect: 'pure', script: file, ...manifest }),
  ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`skills/team/${name}/${path}`, text])),
});

test('two Node scripts use different versions of one library, each installed once', async () => {
  const using = (name, version) =>
    script(name, 'index.js', {
      'index.js': "console.log(JSON.stringify(require('lib')))",
      'package.json': JSON.stringify({ dependencies: { lib: 'file:./lib' } }),
      'lib/package.json': JSON.stringify({ name: 'lib', version }),
      'lib/index.js': `module.exports = '${version}'`,
    });
  const project = makeProject({}, { ...using('old', '1.0.0'), ...using('young', '2.0.0') });
  const env = {
    npm_config_offline: 'true',
    npm_config_update_notifier: 'false',
    npm_config_cache: `${project.home}/cache`,
  };
  const bot = await startBot(project, env);
  const results = await Promise.all(['!old', '!old', '!young'].map((text) => bot.ask(text)));
  expect(results.map(({ data }) => data)).toEqual(['1.0.0', '1.0.0', '2.0.0']);
  const builtAt = () => statSync(`${project.home}/skills/team/old/node_modules/.built-for`).mtimeMs;
  const first = builtAt();
  expect((await (await startBot(project, env)).ask('!old')).data).toBe('1.0.0');
  expect(builtAt()).toBe(first);
});

test('a Python script gets a virtual environment of its own', async () => {
  const files = script('snake', 'main.py', {
    'main.py': 'import json, lib\nprint(json.dumps(lib.VERSION))',
    'requirements.txt': './lib-1.0-py3-none-any.whl\n',
    'lib.txt': '',
  });
  const wheel = {
    'wheel/lib.py': 'VERSION = "1.0"',
    'wheel/lib-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: lib\nVersion: 1.0\n',
    'wheel/lib-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'wheel/lib-1.0.dist-info/RECORD': '',
  };
  const project = makeProject({}, { ...files, ...wheel });
  const zip = ['-m', 'zipfile', '-c', '../skills/team/snake/lib-1.0-py3-none-any.whl', 'lib.py', 'lib-1.0.dist-info'];
  execFileSync('python3', zip, { cwd: `${project.home}/wheel` });
  const bot = await startBot(project, { PIP_NO_INDEX: '1' });
  expect(await bot.ask('!snake')).toMatchObject({ status: 'done', data: '1.0' });
});

test('arguments go in as JSON, and a failure or stray output is named', async () => {
  const input = { type: 'object', properties: { text: { type: 'string' } } };
  const files = {
    ...script('same', ['cat'], {}, { input }),
    ...script('partly', 'main.sh', { 'main.sh': `echo '{"status": "partial", "data": 1, "error": "half"}'` }),
    ...script('throws', 'main.mjs', { 'main.mjs': "throw new Error('No such team')" }),
    ...script('chatty', 'main.sh', { 'main.sh': 'echo starting; echo {}' }),
    ...script('absent', 'main.py', {}),
  };
  const bot = await startBot(makeProject({}, files));
  expect((await bot.ask('!same text="你好 $HOME"')).data).toEqual({ text: '你好 $HOME' });
  expect((await bot.ask('!partly')).status).toBe('partial');
  expect((await bot.ask('!throws')).text).toContain('failed: Error: No such team.');
  expect((await bot.ask('!chatty')).text).toContain('one JSON value');
  expect(bot.core.catalog.problems).toEqual([expect.stringContaining('there is no file main.py')]);
});
