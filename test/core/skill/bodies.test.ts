import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { serve } from '../../stand-ins/loopback.ts';
import { startModel } from '../../stand-ins/model.ts';
import { startBot } from '../../support/bot.ts';
import { makeProject, moduleSkill, yamlSkill } from '../../support/project.ts';

const TOKEN = 'plain-test-value-81';
const input = { type: 'object', required: ['a'], properties: { a: { type: 'string' }, n: { type: 'integer' } } };

async function withHttp(http, manifest = {}, env = {}) {
  const target = await serve(({ headers }) => ({ json: { release: 7, echo: headers.authorization } }));
  const skill = {
    effect: 'write',
    input,
    access: { secrets: ['TOKEN'] },
    ...manifest,
    http: { ...http, url: target.url + http.url },
  };
  return { target, bot: await startBot(makeProject({}, yamlSkill('call', skill)), { TOKEN, ...env }) };
}

const withCommand = (command, manifest, env) =>
  startBot(makeProject({}, yamlSkill('cmd', { effect: 'read', input, command, ...manifest })), env);

test('an http body keeps types, drops what is absent, encodes the URL and expands once', async () => {
  const http = {
    method: 'POST',
    url: '/x/${input.a}?n=${input.n}&v=1',
    body: { a: '${input.a}', n: '${input.n}', t: '$${input.a}' },
  };
  const { bot, target } = await withHttp(http, { reply: 'Release ${output.body.release} of ${input.a}.' });
  expect((await bot.ask('!call a="../b?c ${secrets.TOKEN}"')).text).toBe('Release 7 of ../b?c ${secrets.TOKEN}.');
  await bot.ask('!call a=b n=5');
  const [first, second] = target.requests;
  expect(first).toMatchObject({ path: '/x/..%2Fb%3Fc%20%24%7Bsecrets.TOKEN%7D', query: '?v=1' });
  expect(JSON.parse(first.body)).toEqual({ a: '../b?c ${secrets.TOKEN}', t: '${input.a}' });
  expect([second.query, JSON.parse(second.body).n]).toEqual(['?n=5&v=1', 5]);
});

test.each(['..', '.', '""', '"x\r\nX-Evil: 1"'])('an http body refuses %j in a path or a header', async (value) => {
  const { bot, target } = await withHttp({ url: '/x/${input.a}/y', headers: { 'X-Name': '${input.a}' } });
  expect((await bot.ask(`!call a=${value}`)).status).toBe('refused');
  expect(target.requests).toEqual([]);
});

test('a secret reaches the server, and not the card, the result, the store, a prompt or the log', async () => {
  const model = await startModel({ group: 'none' });
  const http = { method: 'POST', url: '/x', headers: { Authorization: 'Bearer ${secrets.TOKEN}' } };
  const { bot, target } = await withHttp(http, { effect: 'risky' }, { ...model.env, LOG_LEVEL: 'debug' });
  const asked = await bot.ask('!call b');
  expect(asked.text).toContain('Authorization: Bearer [secret]');
  const done = await bot.answer(asked, 'approve');
  expect(target.requests[0].headers.authorization).toBe(`Bearer ${TOKEN}`);
  expect(done.data.body.echo).toBe('Bearer [secret]');
  await bot.ask(`is the token ${TOKEN}?`);
  bot.core.log.error({ err: new Error(TOKEN) }, TOKEN);
  const record = await bot.core.store.get(asked.question.id.split('.')[0]);
  expect(JSON.stringify([done, record.value, await bot.audit(), model.calls[0].prompt, bot.logs])).not.toContain(TOKEN);
});

test('a command’s values stay one argument each, and cannot begin an option', async () => {
  const bot = await withCommand(['printf', '[%s]', '${input.a}', '${input.n}']);
  expect((await bot.ask('!cmd a="b; echo $(id) *"')).data).toEqual({
    exit_code: 0,
    stdout: '[b; echo $(id) *]',
    stderr: '',
  });
  expect((await bot.ask('!cmd a=--help')).status).toBe('refused');
});

test('a command gets a minimal environment, with only the secrets that it declares', async () => {
  const bot = await withCommand(['env'], { access: { secrets: ['TOKEN'] } }, { TOKEN, OTHER: 'other-value' });
  const lines = (await bot.ask('!cmd x')).data.stdout.trim().split('\n');
  expect(lines.toSorted().filter((line) => !/^(PATH|PWD|HOME|TMPDIR)=/.test(line))).toEqual(['TOKEN=[secret]']);
});

test('a command that fails shows its code and its words', async () => {
  const bot = await withCommand(['sh', '-c', 'echo no such pod >&2; exit 3']);
  expect(await bot.ask('!cmd x')).toMatchObject({
    status: 'failed',
    data: { exit_code: 3 },
    text: expect.stringMatching(/code 3.*no such pod/s),
  });
});

test('a time-out ends the command and what it started', async () => {
  const project = makeProject(
    {},
    yamlSkill('cmd', {
      effect: 'read',
      timeout: '1s',
      command: ['sh', '-c', 'sleep 60 & echo $! > ../../../pid; wait'],
    }),
  );
  const bot = await startBot(project);
  expect((await bot.ask('!cmd')).text).toContain('did not finish within 1 s');
  await expect.poll(() => isRunning(project.lines('pid')[0])).toBe(false);
});

test('results are validated, undeclared fields are dropped, and a skill can say "partial"', async () => {
  const output = { type: 'object', required: ['n'], properties: { n: { type: 'integer' } } };
  const echo = (name, manifest, schema) =>
    moduleSkill(
      name,
      { effect: 'pure', ...manifest },
      `input: z.object({ json: z.string() }), ${schema} run: ({ json }) => JSON.parse(json)`,
    );
  const files = { ...echo('in_zod', {}, 'output: z.object({ n: z.int() }),'), ...echo('in_yaml', { output }, '') };
  const bot = await startBot(makeProject({}, files));
  for (const name of ['in_zod', 'in_yaml']) {
    expect(await bot.ask(`!${name} {"n":1,"hidden":2}`)).toMatchObject({
      status: 'done',
      data: { n: 1 },
      text: 'N: 1',
    });
    expect(await bot.ask(`!${name} {"n":"one"}`)).toMatchObject({ status: 'failed', data: null });
    const partial = await bot.ask(`!${name} {"status":"partial","data":{"n":2},"error":"one host was down"}`);
    expect(partial).toMatchObject({ status: 'partial', text: 'N: 2\nOnly partly done: one host was down' });
  }
});

test('an action that would not survive being stored is the author’s error', async () => {
  const bot = await startBot(
    makeProject({}, moduleSkill('when', {}, 'prepare: () => ({ action: { at: new Date() } }), run() {}')),
  );
  expect((await bot.ask('!when')).status).toBe('failed');
  expect(bot.logs.join('')).toContain('must be plain JSON');
});

/** An orphan that nobody has reaped yet counts as ended. */
function isRunning(pid) {
  return /^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', `${Number(pid)}`], { encoding: 'utf8' }).stdout);
}

test('a very long reply is cut and says so, while the data stays whole', async () => {
  const bot = await startBot(
    makeProject({}, moduleSkill('long', { effect: 'pure' }, "run: () => 'x'.repeat(1_004_000)")),
  );
  const { text, data } = await bot.ask('!long');
  expect([text, data.length]).toEqual([`${'x'.repeat(1_000_000)}\n[cut: 4000 more characters]`, 1_004_000]);
});

test('numbers keep their digits: in a command, an argument and a response', async () => {
  const id = '1234567890123456789';
  const target = await serve(() => ({
    headers: { 'content-type': 'application/json' },
    text: `{"id":${id},"n":[1.5,"${id} \\" 2"]}`,
  }));
  const bot = await startBot(
    makeProject(
      {},
      {
        'skills/team/cmd/skill.yaml':
          'name: cmd\ndescription: x\nversion: 1.10\neffect: read\ncommand: [echo, 0755, 1.10, true]',
        ...yamlSkill('get', { effect: 'read', input, http: { url: `${target.url}/\${input.a}?n=\${input.n}` } }),
      },
    ),
  );
  expect((await bot.ask('!cmd')).text).toBe('0755 1.10 true');
  expect((await bot.ask(`!get a=x n=${id}`)).status).toBe('needs_input');
  expect((await bot.ask('!get x')).data.body).toEqual({ id, n: [1.5, `${id} " 2`] });
});

test('a reply function that throws does not turn a success into a failure', async () => {
  const bot = await startBot(
    makeProject({}, moduleSkill('odd', { effect: 'write' }, "run: () => 'ran', reply: (data) => data.a.b")),
  );
  expect(await bot.ask('!odd')).toMatchObject({ status: 'done', text: 'ran' });
});
