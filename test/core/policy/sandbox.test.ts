import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { describe, expect, inject, test } from 'vitest';
import which from 'which';
import { serve } from '../../stand-ins/loopback.ts';
import { startBot } from '../../support/bot.ts';
import { makeProject, tempFolder, yamlSkill } from '../../support/project.ts';

const input = { type: 'object', required: ['line'], properties: { line: { type: 'string' } } };

async function setUp(manifest, { override = {}, env } = {}) {
  const files = {
    ...yamlSkill('sh', { effect: 'write', input, command: ['sh', '-c', '${input.line}'], ...manifest }),
    '.env': 'TOKEN=plain-test-value-81\n',
  };
  const project = makeProject(
    { skills: { sh: override } },
    { ...files, 'in/a.txt': 'inside', 'other/b.txt': 'outside', 'out/.keep': '' },
  );
  const bot = await startBot(project, env);
  const run = (line) => bot.ask(`!sh ${line.replaceAll('~', project.home)}`);
  return { project, run, works: async (line) => (await run(line)).status === 'done' };
}

describe.skipIf(!inject('sandbox'))('under bubblewrap', () => {
  test('a process reads and writes only what its skill declares', async () => {
    const { works, project } = await setUp({ access: { read: ['./in'], write: ['./out'] } });
    symlinkSync(`${project.home}/other/b.txt`, `${project.home}/in/link`);
    const allowed = ['cat ~/in/a.txt', 'echo x > ~/out/new', 'echo x > /tmp/own'];
    const forbidden = [
      'cat ~/other/b.txt',
      'cat ~/in/link',
      'cat ~/.env',
      'echo x > ~/in/new',
      'echo x > own',
      'echo x > /usr/own',
      'echo x > /dev/shm/own',
    ];
    for (const line of [...allowed, ...forbidden])
      expect([line, await works(line)]).toEqual([line, allowed.includes(line)]);
    expect(project.lines('out/new')).toEqual(['x']);
  });

  test.each([{ write: ['.'] }, { machine: true }])('the bot’s own files stay closed with access %o', async (access) => {
    const { works, run, project } = await setUp({ access });
    expect(await works('echo x > ~/other/new')).toBe(true);
    const { text } = await run('cat ~/.env ~/skills.registry.yaml; ls ~/.skillbot; cat /proc/*/environ');
    expect(text).not.toMatch(/TOKEN|skills:|skillbot\.db|VITEST/);
    for (const line of ['mkdir ~/skills/new', 'mv ~/.env ~/moved', 'mv ~/skills ~/moved'])
      expect(await works(line)).toBe(false);
    await run('echo x > ~/skills.registry.yaml');
    expect(project.lines('skills.registry.yaml')).not.toEqual(['x']);
  });

  test('a skill that only reads cannot change the machine that it sees', async () => {
    const { works } = await setUp({ effect: 'read', access: { machine: true } });
    expect([await works('cat ~/other/b.txt'), await works('echo x > ~/other/new')]).toEqual([true, false]);
  });

  test('there is no network unless the skill declares it, or the operator waives the sandbox', async () => {
    const server = await serve(() => ({ text: 'ok' }));
    const fetching = `${process.execPath} -e "fetch('${server.url}')"`;
    expect(await (await setUp({})).works(fetching)).toBe(false);
    expect(server.requests).toEqual([]);
    expect(await (await setUp({ access: { network: true } })).works(fetching)).toBe(true);
    expect(await (await setUp({}, { override: { sandbox: false } })).works(fetching)).toBe(true);
  });
});

test.each([
  ['in the sandbox', {}],
  ['outside it', { sandbox: false }],
])('a time-out ends the whole tree %s, also a child in a session of its own', async (_, override) => {
  const marker = `1000.${Number.parseInt(randomUUID().slice(0, 8), 16)}`;
  const { run } = await setUp({ effect: 'read', timeout: '1s' }, { override });
  const alive = () =>
    execFileSync('ps', ['-eo', 'args'])
      .toString()
      .split('\n')
      .filter((line) => line === `sleep ${marker}`).length;
  const running = run(`setsid sleep ${marker} & sleep ${marker}`);
  await expect.poll(alive).toBe(2);
  expect((await running).text).toContain('did not finish');
  await expect.poll(alive).toBe(0);
});

test('memory and output are limited', async () => {
  const { run, works } = await setUp({ effect: 'read', memory_mb: 200 });
  const allocating = (megabytes) => `${process.execPath} -e "Buffer.alloc(${megabytes}e6, 1)"`;
  expect([await works(allocating(20)), await works(allocating(400))]).toEqual([true, false]);
  expect((await run('yes')).text).toContain('after printing 64 MB');
});

test('without bubblewrap, commands run and a skill that requires the sandbox is not offered', async () => {
  const bin = `${tempFolder()}/bin`;
  mkdirSync(bin);
  symlinkSync(which.sync('sh'), `${bin}/sh`);
  const env = { PATH: bin };
  const { works, project } = await setUp({}, { env });
  expect([await works('echo x > ~/out/new'), existsSync(`${project.home}/out/new`)]).toEqual([true, true]);
  expect((await (await setUp({ requires: { sandbox: true } }, { env })).run('true')).text).toContain('bubblewrap');
});
