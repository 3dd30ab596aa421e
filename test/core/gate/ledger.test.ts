import { expect, test } from 'vitest';
import { keyOf } from '../../../core/engine/records.ts';
import { freePort, serve } from '../../stand-ins/loopback.ts';
import { startBot, tamper } from '../../support/bot.ts';
import { makeProject, moduleSkill, noteSkill, yamlSkill } from '../../support/project.ts';

async function withHook(manifest = {}, files = {}) {
  const target = await serve(() => ({ json: { ok: true } }));
  const hook = yamlSkill('hook', { effect: 'write', http: { method: 'POST', url: `${target.url}/hook` }, ...manifest });
  return { target, bot: await startBot(makeProject({}, { ...hook, ...files })) };
}

async function withNote(manifest, andThen) {
  const project = makeProject({}, noteSkill({ effect: 'write', ...manifest }, { andThen }));
  return { project, bot: await startBot(project), effects: () => project.lines('effects.txt') };
}

test.each(['slack:T1:C1:1700000000.000100', '123456'])(
  'a repeat of request %s returns the recorded result',
  async (id) => {
    const { bot, effects } = await withNote();
    const [first, second] = await Promise.all([bot.ask('!note x', { id }), bot.ask('!note x', { id })]);
    expect(second).toEqual(first);
    expect(await bot.ask('!note x', { id })).toMatchObject({ request_id: id, status: 'done', data: 'Noted x' });
    expect(effects()).toEqual(['x']);
  },
);

test.each([
  ['a 503', { status: 503 }],
  ['a dropped connection', 'drop'],
  ['a time-out', 'hang'],
])('%s is unknown, and is neither repeated nor replaced', async (_, fault) => {
  const fallback = { timeout: 'calculator', unavailable: 'calculator' };
  const { bot, target } = await withHook({ timeout: '1s', fallback });
  target.fail(/POST/, fault);
  const asked = await bot.ask('!hook');
  expect(asked).toMatchObject({ status: 'unknown', question: { kind: 'unknown' } });
  expect(await bot.answer(asked, 'leave')).toMatchObject({
    status: 'cancelled',
    text: expect.stringContaining('is unknown'),
  });
  expect(target.requests).toHaveLength(1);
});

test('a refused connection or a 4xx is a plain failure', async () => {
  const down = yamlSkill('down', {
    effect: 'write',
    http: { method: 'POST', url: `http://127.0.0.1:${await freePort()}/` },
  });
  const { bot, target } = await withHook({}, down);
  target.fail(/POST/, { status: 422, json: { error: 'no such service' } });
  expect(await bot.ask('!hook')).toMatchObject({
    status: 'failed',
    data: { status: 422 },
    text: expect.stringContaining('no such service'),
  });
  expect(await bot.ask('!down')).toMatchObject({ status: 'failed', text: expect.stringContaining('ECONNREFUSED') });
});

test('"again" is open only after the deadline, only to approvers, and runs once more under the same key', async () => {
  const { bot, target } = await withHook({ effect: 'risky', allow: ['everyone'] });
  target.fail(/POST/, { status: 500 });
  const asked = await bot.answer(await bot.ask('!hook', { user: 'dev', id: 'r 1' }), 'approve');
  expect(asked.question.options).toEqual(['happened', 'leave']);
  expect((await bot.answer(asked, 'again')).notice).toContain('may still be running');
  bot.clock.ahead = 30_000;
  expect((await bot.status('r 1')).question.options).toEqual(['happened', 'leave', 'again']);
  expect((await bot.answer(asked, 'again', 'dev')).notice).toContain('Only admin');
  expect((await bot.answer(asked, 'again')).status).toBe('done');
  expect((await bot.answer(asked, 'again')).notice).toContain('already answered');
  expect(target.requests.map((request) => request.headers['idempotency-key'])).toEqual(['r%201/run', 'r%201/run']);
});

test('an idempotent skill is repeated by itself, three times at most', async () => {
  const { bot, target } = await withHook({ idempotent: true });
  target.fail(/POST/, 'drop');
  expect((await bot.ask('!hook')).status).toBe('done');
  expect(target.requests).toHaveLength(2);
  for (let count = 0; count < 4; count++) target.fail(/POST/, { status: 500 });
  expect((await bot.ask('!hook')).status).toBe('unknown');
  expect(target.requests).toHaveLength(5);
});

test('a doubt about a read is only a failure, and takes its fallback', async () => {
  const spare = moduleSkill('spare', { effect: 'pure' }, "run: () => 'From the spare'");
  const { bot, target } = await withHook({ effect: 'read', fallback: { not_found: 'spare' } }, spare);
  for (let tries = 0; tries < 3; tries++) target.fail(/POST/, 'drop');
  expect(await bot.ask('!hook')).toMatchObject({ status: 'failed', question: null });
  target.fail(/POST/, { status: 404 });
  expect(await bot.ask('!hook')).toMatchObject({ status: 'done', text: expect.stringMatching(/404.*From the spare/s) });
});

test('a late result answers the open question', async () => {
  const { bot, project } = await withNote({ timeout: '100ms' }, "await until('go');");
  const asked = await bot.ask('!note x');
  expect(asked.status).toBe('unknown');
  project.write('go', '');
  await expect
    .poll(() => bot.status(asked.request_id))
    .toMatchObject({ status: 'done', text: 'Noted x', question: null });
});

test('a late result is still told after "leave"', async () => {
  const { bot, project } = await withNote({ timeout: '100ms' }, "await until('go');");
  const { request_id } = await bot.answer(await bot.ask('!note x'), 'leave');
  project.write('go', '');
  await expect
    .poll(async () => (await bot.status(request_id)).text)
    .toContain('A late result came in for note:\nNoted x');
  expect((await bot.audit()).map((entry) => entry.event)).toEqual(['started', 'in_doubt', 'answered', 'ended']);
});

test('an exception is a failure in one sentence, but a broken connection is a doubt', async () => {
  const { bot } = await withNote({}, "throw Object.assign(new Error('It broke\\n  at stack'), { code: text });");
  expect(await bot.ask('!note ENOENT', { id: 'r1' })).toMatchObject({
    status: 'failed',
    text: '“The note skill (ENOENT)” failed: It broke.\n(request r1)',
  });
  expect((await bot.ask('!note ECONNRESET')).status).toBe('unknown');
});

test('cancelling withdraws a card, and a later approval runs nothing', async () => {
  const { bot, effects } = await withNote({ effect: 'risky' });
  const asked = await bot.ask('!note x');
  expect(await bot.core.cancel(asked.request_id, 'terminal:local')).toBe(true);
  expect(await bot.answer(asked, 'approve')).toMatchObject({
    status: 'cancelled',
    notice: 'That request was cancelled.',
  });
  expect(effects()).toEqual([]);
});

test('cancelling stops a running effect, and says that it may have happened', async () => {
  const { bot, effects } = await withNote({}, 'await sleep(60_000, null, { signal: context.signal });');
  const running = bot.ask('!note x', { id: 'r1' });
  await expect.poll(effects).toEqual(['x']);
  await bot.core.cancel('r1', 'terminal:local');
  expect(await running).toMatchObject({ status: 'cancelled', text: expect.stringContaining('may have taken effect') });
});

test('a record from a newer version is refused, not misread', async () => {
  const { bot } = await withNote();
  await bot.core.store.commit([{ key: keyOf('r1'), version: 0, value: '{"format":3}' }]);
  await expect(bot.status('r1')).rejects.toThrow('newer Skillbot');
});

test('a retry that fails does not clear the doubt about the first attempt', async () => {
  const { bot, target } = await withHook({ idempotent: true, fallback: { unavailable: 'help' } });
  for (const fault of ['drop', { status: 429 }, { status: 429 }]) target.fail(/POST/, fault);
  expect(await bot.ask('!hook')).toMatchObject({ status: 'unknown', text: expect.stringContaining('429') });
});

test('when "again" and the first attempt both succeed, that is said', async () => {
  const first = "if (fs.readFileSync(home('effects.txt'), 'utf8') === 'x\\n') await until('go');";
  const { bot, project } = await withNote({ timeout: '1s' }, first);
  const asked = await bot.ask('!note x');
  bot.clock.ahead = 1000;
  const { request_id } = await bot.answer(asked, 'again');
  project.write('go', '');
  await expect.poll(async () => (await bot.status(request_id)).text).toContain('it has run more than once');
});

test('a result that comes after both its time-out and the loss of its lease is recorded', async () => {
  const project = makeProject({}, noteSkill({ effect: 'write', timeout: '300ms' }, { andThen: "await until('go');" }));
  const bot = await startBot(project);
  const asking = bot.ask('!note late', { id: 'late' });
  await expect.poll(() => project.lines('effects.txt')).toEqual(['late']);
  await tamper(bot.core, 'late', (draft) => {
    draft.lease = { owner: 'another worker', until: 0 };
  });
  expect((await asking).status).toBe('unknown');
  project.write('go', '');
  await expect.poll(async () => (await bot.status('late')).status).toBe('done');
});

test('an effect whose result misses its schema is done, and only its result is unknown', async () => {
  const body = "output: z.object({ id: z.number() }), run: () => ({ id: 'seven' })";
  const bot = await startBot(makeProject({}, moduleSkill('file_it', { effect: 'write' }, body)));
  expect(await bot.ask('!file_it')).toMatchObject({
    status: 'done',
    data: null,
    text: expect.stringContaining('ran, but'),
  });
  expect((await bot.audit()).at(-1)).toMatchObject({ event: 'ended', detail: 'done' });
});

test('a bug in prepare is logged and not shown, and an error that its author wrote is a refusal', async () => {
  const skill = (name, code) => moduleSkill(name, { effect: 'write' }, `prepare(args) { ${code} }, run() {}`);
  const files = { ...skill('buggy', 'return args.a.b;'), ...skill('strict', "throw new Error('Not on Fridays.');") };
  const bot = await startBot(makeProject({}, files));
  expect(await bot.ask('!buggy')).toMatchObject({
    status: 'failed',
    text: expect.stringMatching(/^That skill is broken/),
  });
  expect(bot.logs.join('')).toMatch(/TypeError: Cannot read.*index\.ts/s);
  expect(await bot.ask('!strict')).toMatchObject({ status: 'refused', text: 'Not on Fridays.' });
});
