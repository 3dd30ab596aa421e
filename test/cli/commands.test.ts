import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCommand, runJson, SHORT_LEASE, spawnCommand } from '../support/bot.ts';
import { makeProject, moduleSkill, noteSkill, restartSkill, tempFolder } from '../support/project.ts';
import { onBothStores } from '../support/stores.ts';

onBothStores('ask, answer and cancel', (storeEnv) => {
  test('carry a request across processes, and a repeated id only reports', async () => {
    const [project, env] = [makeProject({}, noteSkill({}, { andThen: "console.log('noise');" })), await storeEnv()];
    const ask = (text) => runJson(project, ['ask', text, '--request-id', '123456'], env);
    const asked = await ask('!note x');
    expect(asked).toEqual({
      code: 3,
      request_id: '123456',
      status: 'needs_approval',
      skill: 'note',
      args: { text: 'x' },
      data: null,
      text: expect.stringContaining('text: x'),
      question: { id: expect.any(String), kind: 'approval', options: ['approve', 'deny'] },
    });
    const answer = (...rest) => runJson(project, ['answer', asked.question.id, ...rest], env);
    expect(await answer('approve', '--user', 'dev')).toMatchObject({
      code: 1,
      status: 'refused',
      question: asked.question,
    });
    expect(await answer('maybe')).toMatchObject({ code: 2 });
    expect(await answer('approve')).toMatchObject({ code: 0, status: 'done', data: 'Noted x', question: null });
    expect(await ask('!note x')).toMatchObject({ code: 0, status: 'done' });
    expect(await ask('!note y')).toMatchObject({ code: 2, error: expect.stringContaining('another request') });
    expect(await runJson(project, ['cancel', '123456'], env)).toMatchObject({
      status: 'done',
      text: expect.stringContaining('Too late'),
    });
    expect(project.lines('effects.txt')).toEqual(['x']);
  });

  test('need no server to find out that a killed command’s effect is unknown', async () => {
    const [project, env] = [
      makeProject({}, noteSkill({ effect: 'write' }, { andThen: "await until('go');" })),
      { ...(await storeEnv()), ...SHORT_LEASE },
    ];
    const args = ['ask', '!note x', '--request-id', 'r1', '--thread', 't'];
    const first = spawnCommand(project, args, env);
    await expect.poll(() => project.lines('effects.txt')).toEqual(['x']);
    await first.kill();
    expect(await runJson(project, ['ask', 'what is 1 + 1', '--thread', 't'], env)).toMatchObject({ status: 'done' });
    expect(await runJson(project, args, env)).toMatchObject({ code: 3, status: 'unknown' });
    expect(await runJson(project, ['cancel', 'r1'], env)).toMatchObject({
      code: 1,
      status: 'cancelled',
      text: expect.stringContaining('may have'),
    });
    expect(project.lines('effects.txt')).toEqual(['x']);
  });
});

test('after init, the chat does a sum, an approval, and a second person’s approval', async () => {
  const project = { home: tempFolder() };
  expect(await runCommand(project, ['ask', 'hi'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('skillbot init'),
  });
  expect((await runCommand(project, ['init', '--yes'])).code).toBe(0);
  expect((await runCommand(project, ['init'])).code).toBe(2);
  const lines = [
    'what is 12 * 12',
    'run uptime',
    'yes',
    'run df -h',
    'approve',
    '/user lead',
    'approve',
    'read welcome.txt',
  ];
  const { code, stdout, stderr } = await runCommand(project, ['start'], {}, lines.join('\n'));
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toMatch(
    /144.*Needs approval.*load average.*someone else.*You are terminal:lead.*Filesystem.*Welcome/s,
  );
});

test('a card that a correction withdrew is not offered again, and "approve" says when there is no card', async () => {
  const project = makeProject({}, restartSkill());
  const lines = ['restart api in prod', 'no, staging', 'approve', 'approve'];
  const { stdout } = await runCommand(project, ['start'], {}, lines.join('\n'));
  expect(stdout).toMatch(/Restarted api in staging\nThere is no open card to answer\.\n$/);
  expect(project.lines('effects.txt')).toEqual(['api staging']);
});

test('a card survives the chat, and a bare "approve" never lands on a card that is out of sight', async () => {
  const project = makeProject({}, noteSkill());
  await runCommand(project, ['start'], {}, '!note old\n');
  const second = await runCommand(project, ['start'], {}, 'what is 1 + 1\napprove\n');
  expect(second.stdout).toMatch(/From before: !note old.*= 2.*Say it again/s);
  expect(project.lines('effects.txt')).toEqual([]);
  await runCommand(project, ['start'], {}, 'approve\n!note new\ncancel that\n');
  expect(project.lines('effects.txt')).toEqual(['old']);
  expect((await runCommand(project, ['start'])).stdout).toBe('');
  expect((await runCommand(project, ['audit'])).stdout).toMatch(/answered.*started.*ended.*cancelled/s);
});

test('wrong usage and wrong configuration exit with 2 and no stack', async () => {
  const project = makeProject();
  const runs = await Promise.all([
    runCommand(project, ['frobnicate']),
    runCommand(project, ['answer', 'nonsense', 'approve']),
    runCommand(project, ['ask', 'hi'], { REDIS_URL: 'localhost' }),
    runCommand(project, ['start'], { SLACK_BOT_TOKEN: 'xoxb-alone' }),
  ]);
  for (const run of runs) expect(run).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(/^.+\n$/) });
});

test('check loads every body, from a registry named in another folder', async () => {
  const project = makeProject({}, moduleSkill('odd', {}, 'runn() {}'));
  const check = () => runJson({ home: tempFolder() }, ['check', '--registry', project.registry]);
  expect(await check()).toMatchObject({
    code: 2,
    problems: [expect.stringContaining('odd/index.ts:1: run must be a function')],
  });
  rmSync(`${project.home}/skills`, { recursive: true });
  expect(await check()).toMatchObject({ code: 0, ready: expect.arrayContaining(['calculator', 'shell_run']) });
});

test('what a skill prints or fails to await is masked, and spoils nothing', async () => {
  const body =
    "async run(_, { secrets }) { console.log(secrets); Promise.reject(new Error(secrets.KEY)); await sleep(10); return 'ok'; }";
  const project = makeProject({}, moduleSkill('stray', { effect: 'pure', access: { secrets: ['KEY'] } }, body));
  const { stdout, stderr } = await runCommand(project, ['ask', '!stray', '--json'], { KEY: 'plain-test-value-81' });
  expect(JSON.parse(stdout).status).toBe('done');
  expect(stderr).toMatch(/KEY: '\[secret\]'.*Error: \[secret\]/s);
});
