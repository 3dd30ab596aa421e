// npm run bench -- words

import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import pidtree from 'pidtree';
import { expect, test } from 'vitest';
import { MAIN, WITH_ENCODERS } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';
import { hotel, hotelSkills } from '../support/team.ts';
import { quantile, startLoad } from './load.ts';
import { print } from './setup.ts';

/** The cards stay open, so with few people most messages would be refused at their limit. */
const [MESSAGES, PEOPLE] = [1000, 100];
const registry = { roles: { admin: ['slack:ULEAD'] } };
/** Each is said once, so that no cache helps. */
const sentences = hotel.conversations.plain.map(({ say }) => say);
const inWords = (n) =>
  sentences[n % sentences.length].replace(/\b[1-6]\d\d\b|(?<=BK-)\d{5}/, (id) => `${Number(id) + (n % 89)}`) +
  ' '.repeat(n % 2) +
  '.'.repeat(n % 5);

/** The same skills in the same order, so that the cards cost the same. */
function explicitly(n) {
  const [name] = Object.keys(hotel.conversations.plain[n % sentences.length].calls[0]);
  const [{ args }] = hotel.skills.find((skill) => skill.name === name).examples;
  return [`!${name}`, ...Object.entries(args).map(([key, value]) => `${key}="${value}"`)].join(' ');
}

/** Of the bot and the process that holds its encoders. */
async function usageOf(pid) {
  const each = (await pidtree(pid, { root: true })).map((id) => {
    const fields = readFileSync(`/proc/${id}/stat`, 'utf8').split(') ')[1].split(' ');
    const resident = /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${id}/status`, 'utf8'))[1];
    return { cpuMs: 10 * (Number(fields[11]) + Number(fields[12])), mb: Math.round(resident / 1024) };
  });
  return { cpuMs: each.reduce((sum, { cpuMs }) => sum + cpuMs, 0), mb: each.map(({ mb }) => mb) };
}

test('the processor time and memory of plain words, beside an explicit call', async () => {
  const load = await startLoad();
  const bot = await load.start([MAIN, 'start'], {
    cwd: makeProject(registry, hotelSkills).home,
    ...WITH_ENCODERS,
    listens: false,
  });
  await sleep(5000);
  const cost = async (text) => {
    const before = await usageOf(bot.child.pid);
    await load.run({ ...bot, text }, MESSAGES, PEOPLE);
    const { cpuMs, mb } = await usageOf(bot.child.pid);
    return { ms: (cpuMs - before.cpuMs) / MESSAGES, mb };
  };
  print({ resident_mb: (await cost(inWords)).mb });
  await cost(explicitly);
  const [call, words] = [await cost(explicitly), await cost(inWords)];
  print({ call_ms: call.ms, words_ms: words.ms, ratio: +(words.ms / call.ms).toFixed(1) });
});

test('`skillbot ask` in plain words, beside a call by pattern', () => {
  const { home } = makeProject({}, hotelSkills);
  const time = (text) => {
    const startedAt = performance.now();
    expect(spawnSync(process.execPath, [MAIN, 'ask', text], { cwd: home }).status).toBe(0);
    return performance.now() - startedAt;
  };
  const rounds = Array.from({ length: 8 }, () => [time('what is 2+2'), time('how much does 318 still owe us?')]).slice(
    1,
  );
  const [pattern, words] = [0, 1].map((at) =>
    Math.round(
      quantile(
        rounds.map((round) => round[at]),
        0.5,
      ),
    ),
  );
  print({ pattern_ms: pattern, words_ms: words, ratio: +(words / pattern).toFixed(1) });
});
