import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import pidtree from 'pidtree';
import { describe, expect, inject, test } from 'vitest';
import { download } from '../../../core/model/encoder/download.ts';
import { DEFAULT_ENCODERS, KNOWN_ENCODERS } from '../../../core/model/encoder/encoder.ts';
import { localEncoder } from '../../../core/model/encoder/local.ts';
import { dot, withLength } from '../../../core/routing/recall/algebra.ts';
import { serve } from '../../stand-ins/loopback.ts';
import { startBot, WITH_ENCODERS } from '../../support/bot.ts';
import { makeProject, moduleSkill, tempFolder } from '../../support/project.ts';

const files = moduleSkill('pager', { effect: 'pure', examples: ['who is on call tonight'] }, "run: () => 'Paged'");

const isRecall = (pid) => `${spawnSync('ps', ['-o', 'args=', '-p', pid]).stdout}`.includes('recall/process.js');

describe.skipIf(!inject('encoders'))('the default encoders, from their folders', () => {
  // The cosines that PyTorch gives, at full precision.
  test.each([
    [DEFAULT_ENCODERS[0], [0.065, 0.031, 0.072]],
    [DEFAULT_ENCODERS[1], [0.617, 0.59, 0.708]],
  ])('%s agrees with its reference', async (name, expected) => {
    const folder = join(homedir(), '.cache/skillbot/models', name, KNOWN_ENCODERS.get(name).revision);
    const encoder = await localEncoder(folder, { cacheFolder: tempFolder() }, () => {});
    const encode = async (text) => withLength((await encoder.encode([text]))[0], 1);
    const anchor = await encode('why do cats purr');
    for (const [index, text] of ['do bees sleep', 'paint the garden shed red', '我家的猫又把杯子打碎了'].entries()) {
      expect(Math.abs(dot(anchor, await encode(text)) - expected[index])).toBeLessThan(0.03);
    }
    expect(await encode('long '.repeat(3000))).toHaveLength(384);
  });
});

test.skipIf(!inject('encoders'))('if the encoders’ process dies, that is said and words decide', async () => {
  const others = await pidtree(process.pid);
  const bot = await startBot(makeProject({}, files), WITH_ENCODERS);
  expect((await bot.ask('so who is on call tonight')).text).toBe('Paged');
  for (const pid of await pidtree(process.pid))
    if (!others.includes(pid) && isRecall(pid)) process.kill(pid, 'SIGKILL');
  expect((await bot.ask('so who is on call tonight')).text).toBe('Paged');
  await expect.poll(() => bot.logs.join('')).toContain('The encoders stopped (SIGKILL)');
});

test.skipIf(!inject('encoders'))('a skill gets vectors from each encoder that reads the text, or none', async () => {
  const project = makeProject(
    {},
    moduleSkill(
      'near',
      { effect: 'pure', reply: 'ok' },
      `async run(_, { encode }) {
        const likeness = (a, b) => (b ? a.reduce((sum, x, at) => sum + x * b[at], 0) : null);
        const all = await encode(['a small dog', 'a puppy', 'tax law', '小狗'], { background: true });
        return all.map(({ vectors }) => vectors.map((vector) => likeness(vectors[0], vector)));
      }`,
    ),
  );
  const [english, multilingual] = (await (await startBot(project, WITH_ENCODERS)).ask('!near')).data;
  expect(english[0]).toBeCloseTo(1);
  expect(english[1]).toBeGreaterThan(english[2]);
  expect(english[3]).toBeNull();
  expect(multilingual[3]).toBeGreaterThan(multilingual[2]);
  expect((await (await startBot(project)).ask('!near')).data).toEqual([]);
});

test('a download reports its progress, and leaves nothing behind if it breaks off', async () => {
  const hub = await serve(() => ({ headers: { 'content-length': 2_000_000 }, text: 'x'.repeat(2_000_000) }));
  const folder = tempFolder();
  const seen = [];
  const fetchIt = () => download(hub.url, join(folder, 'model'), 'Fetching', (progress) => seen.push(progress));
  hub.fail(/GET/, { status: 200, headers: { 'content-length': 2_000_000, connection: 'close' }, text: 'x' });
  await expect(fetchIt()).rejects.toThrow();
  expect(readdirSync(folder)).toEqual([]);
  expect([await fetchIt(), await fetchIt()]).toEqual([true, true]);
  expect(seen.at(-1)).toEqual({ label: 'Fetching (2 MB)', done: 2_000_000, total: 2_000_000 });
  expect(hub.requests).toHaveLength(2);
});

test('an encoder is fetched only when a message needs it; if it cannot be had, that is said and words decide', async () => {
  const hub = await serve(() => ({ status: 503 }));
  const env = { SKILLBOT_EMBEDDINGS: '', HF_ENDPOINT: hub.url, SKILLBOT_CACHE_DIR: tempFolder() };
  const bot = await startBot(makeProject({}, files), env);
  await bot.ask('what is 1 + 1');
  expect(hub.requests).toEqual([]);
  expect((await bot.ask('so who is on call tonight')).text).toBe('Paged');
  expect(bot.logs.join('')).toMatch(/could not be loaded .*503.*I route by words/);
});

test('an embeddings endpoint can serve; it sees each skill text once, and no secret', async () => {
  const embeddingOf = (text) =>
    /on call|duty/.test(text) ? [1, 0, 0] : [0, Math.sin(text.length), Math.cos(text.length)];
  const server = await serve(({ body }) => ({
    json: { data: JSON.parse(body).input.map((text, index) => ({ index, embedding: embeddingOf(text) })) },
  }));
  const env = {
    SKILLBOT_EMBEDDINGS: 'openai:tiny',
    SKILLBOT_EMBEDDINGS_URL: server.url,
    SKILLBOT_CACHE_DIR: tempFolder(),
  };
  const project = makeProject({}, files);
  const withSecret = { ...env, SMTP_URL: 'smtp://bot:plain-test-value-81@127.0.0.1:1' };
  const first = await startBot(project, withSecret);
  const { routing } = await first.core.dryRun({ text: 'duty plain-test-value-81' });
  expect(routing.candidates[0].skill).toBe('pager');
  expect(JSON.stringify(server.requests)).not.toContain('plain-test-value-81');

  server.requests.length = 0;
  const second = await startBot(project, withSecret);
  await second.ask('something new');
  expect(server.requests.map(({ body }) => JSON.parse(body))).toMatchObject([
    { model: 'tiny', input: ['something new'] },
  ]);

  server.fail(/POST/, { status: 400, json: {} });
  expect((await second.ask('so who is on call tonight')).text).toBe('Paged');
  expect(second.logs.join('')).toContain('I route by words');
});
