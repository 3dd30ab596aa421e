import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { startDiscord } from '../stand-ins/discord.ts';
import { serve } from '../stand-ins/loopback.ts';
import { startModelFor } from '../stand-ins/model.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { startSmtp } from '../stand-ins/smtp.ts';
import { makeProject, yamlSkill } from '../support/project.ts';
import { startFleet } from './fleet.ts';
import { APPROVERS, seeThrough, threadsOf } from './person.ts';

const PEOPLE = 60;
const BETWEEN_HARMS_MS = 3000;
/** A short run would otherwise spend most of its time waiting for leases. */
const SHORT_RUN_LEASE_MS = 2000;

const TEXTS = {
  risky: (n) => `!charge n=${n}`,
  write: (n) => `!mark n=${n}`,
  mail: (n) => `!email_send to=team@example.com subject=${n} body=Hello`,
  plain: (n) => `please charge order ${n}`,
};

const sometimes = (weight, arbitrary, otherwise) =>
  fc.oneof({ weight, arbitrary }, { weight: 100 - weight, arbitrary: fc.constant(otherwise) });

const Script = fc.record({
  platform: fc.constantFrom('slack', 'discord'),
  kind: fc.constantFrom(...Object.keys(TEXTS)),
  who: fc.constantFrom('lead', 'dev', 'ops'),
  elsewhere: fc.boolean(),
  decision: sometimes(15, fc.constant('Deny'), 'Approve'),
  redeliver: sometimes(25, fc.constant(true), false),
  mishap: sometimes(
    10,
    fc.tuple(
      fc.constantFrom('slack', 'discord', 'model', 'smtp', 'service', 'service'),
      fc.constantFrom(429, 500, 429, 500, 'drop', 'drop', 'hang'),
    ),
    undefined,
  ),
});

/** The seed fixes the requests, the decisions and the order of the faults. Their exact moments are the machine's. */
export const sampleScripts = (count, seed) =>
  fc.sample(fc.noBias(Script), { numRuns: count, seed }).map((script, n) => ({ ...script, meddled: n % 5 === 0 }));

function projectFor(service, chats, approvals) {
  const input = { type: 'object', required: ['n'], properties: { n: { type: 'integer' } } };
  const common = { allow: ['everyone'], timeout: '3s', breaker: false };
  const skill = (name, manifest) =>
    yamlSkill(name, {
      ...common,
      input,
      http: { method: 'POST', url: `${service.url}/\${input.n}` },
      reply: 'Did ${input.n}.',
      ...manifest,
    });
  const registry = {
    roles: { admin: chats.flatMap((chat) => APPROVERS.map(chat.id)), ...chats[1].roles },
    model: { timeout: '3s' },
    skills: {
      charge: { approval: approvals.charge },
      email_send: {
        ...common,
        approval: approvals.email_send,
        settings: { from: 'bot@example.com', domains: ['example.com'] },
      },
    },
  };
  return makeProject(registry, {
    ...skill('charge', { patterns: ['please charge order \\d+'] }),
    ...skill('mark', { effect: 'write' }),
  });
}

/** The controls give `scripts` of their own, and break the bot through `env`, `approvals` or `tamper`. */
export async function runFaults({ scripts, seed, redis, harmless = false, env = {}, approvals = {}, tamper }) {
  const requests = scripts.map((script, n) => ({ ...script, n, effects: 0 }));
  const count = requests.length;
  // The independent counter: the servers at which the effects land.
  function land(n) {
    const request = requests[n];
    request.effects += 1;
    request.unapproved ||= request.kind !== 'write' && !request.approved;
  }
  const service = await serve(({ path }) => land(path.slice(1)) ?? { json: {} });
  const smtp = await startSmtp();
  smtp.mails = { push: ({ subject }) => land(subject) };
  const model = await startModelFor({
    arguments: ({ messages }) => ({ n: Number(/\d+$/.exec(messages.at(-1).content)) }),
  });
  const [slack, discord] = [await startSlack('http'), await startDiscord()];
  const places = {
    slack: { chat: slack, thread: threadsOf(slack) },
    discord: { chat: discord, thread: threadsOf(discord) },
  };
  for (const chat of [slack, discord]) tamper?.(chat, requests);

  const variables = {
    ...slack.env,
    ...discord.env,
    ...smtp.env,
    ...model.env,
    ...(redis && { REDIS_URL: redis.url }),
    ...env,
  };
  const fleet = await startFleet(projectFor(service, [slack, discord], approvals), variables, {
    size: redis ? 3 : 1,
    redis,
    leaseMs: count < 1000 ? SHORT_RUN_LEASE_MS : undefined,
  });
  slack.route(...fleet.members);
  await fleet.ready();

  const faults = {};
  const tally = (name) => Object.assign(faults, { [name]: (faults[name] ?? 0) + 1 });
  function spoil([target, fault]) {
    tally(target);
    if (target === 'smtp') return smtp.next.push({ 429: 'drop-early', 500: 'refuse' }[fault] ?? fault);
    const server = { slack, discord, model, service }[target];
    const response = { 429: server.rateLimit ?? { status: 429 }, 500: { status: 500 } }[fault] ?? fault;
    return server.fail(/^(POST|PATCH) (?!.*callback)/, response);
  }

  const startedAt = Date.now();
  const waiting = [...requests];
  const harms = harmless ? [] : Object.entries(fleet.harms);
  // A short run holds requests back, so that every kind of harm meets some.
  let released = harmless ? count : 0;
  async function harm() {
    const victims = fc.sample(fc.noBias(fc.constantFrom(...fleet.members)), { numRuns: count, seed });
    for (let n = 0; harms.length > 0 && (waiting.length > 0 || n < harms.length); n++) {
      const [name, act] = harms[(n + seed) % harms.length];
      released += count / harms.length;
      await sleep(n < harms.length ? 700 : BETWEEN_HARMS_MS * (redis ? 1 : 3));
      tally(name);
      await act(victims[n]);
      await fleet.ready();
    }
  }
  async function person() {
    for (let request = waiting.shift(); request; request = waiting.shift()) {
      while (request.n >= released) await sleep(50);
      const place = places[request.kind === 'plain' ? 'slack' : request.platform];
      if (request.mishap) spoil(request.mishap);
      const where = { channel: request.elsewhere ? place.chat.otherChannel : place.chat.channel };
      request.words = await seeThrough(place, Object.assign(request, { where, text: TEXTS[request.kind](request.n) }));
    }
  }
  await Promise.all([harm(), ...Array.from({ length: PEOPLE }, person)]);
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  await Promise.all(fleet.members.map(({ command }) => command.kill('SIGTERM')));

  const those = (test) => requests.filter(test).map(({ n, text, stuck }) => (stuck ? { n, text, stuck } : n));
  const wasTold = ({ words }, pattern) => words?.().some(({ text }) => pattern.test(text));
  return {
    breaches: {
      twice: those(({ effects }) => effects > 1),
      unapproved: those(({ unapproved }) => unapproved),
      unanswered: those(({ words }) => !words),
      falselyDone: those((request) => request.effects === 0 && wasTold(request, /^(Did|Sent)/m)),
      falselyFailed: those((request) => request.effects > 0 && wasTold(request, /failed: |denied/i)),
      crashes: fleet.crashes,
    },
    figures: {
      requests: count,
      seconds,
      effects: those(({ effects }) => effects > 0).length,
      wanted: those(({ kind, decision }) => kind === 'write' || decision === 'Approve').length,
      meddledWith: those(({ meddledWith }) => meddledWith).length,
      doubts: those(({ doubted }) => doubted).length,
      answeredTwice: those(({ words }) => words?.().length > 1).length,
      faults,
    },
  };
}
