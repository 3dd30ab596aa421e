import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { startDiscord } from '../stand-ins/discord.ts';
import { serve } from '../stand-ins/loopback.ts';
import { move, startModelFor } from '../stand-ins/model.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { startSmtp } from '../stand-ins/smtp.ts';
import { RELEASED_MAIN } from '../support/prerequisites.ts';
import { makeProject, moduleSkill, yamlSkill } from '../support/project.ts';
import { startFleet } from './fleet.ts';
import { APPROVERS, seeThrough, threadsOf } from './person.ts';
import { programsFor, TOKENS } from './programs.ts';

const PEOPLE = 60;
const BETWEEN_HARMS_MS = 3000;
/** A short run would otherwise spend most of its time waiting for leases. */
const SHORT_RUN_LEASE_MS = 2000;

const CHANNELS = { slack: 'slack:C1', discord: 'discord:501' };

const TEXTS = {
  risky: (n) => `!charge n=${n}`,
  write: (n) => `!mark n=${n}`,
  mail: (n) => `!email_send to=team@example.com subject=${n} body=Hello`,
  plain: (n) => `please charge order ${n}`,
  loop: (n) => `bill whichever order ticket T-${n} is about`,
  // These come from programs: an event that asks for the charge, one that offers it, and an MCP client.
  event: () => undefined,
  offer: () => undefined,
  client: () => undefined,
};
/** What the released build can be asked, and the share of a run that it gets. */
const [RELEASED_KINDS, RELEASED_SHARE] = [['risky', 'write', 'mail', 'plain'], 0.1];
/** They need threads, or have their cards there. */
const ON_SLACK = ['plain', 'loop', 'client'];
/** What the released build sends. */
const OLD_WAYS = ['plain_text with a newline', 'a section that may be folded'];

const sometimes = (weight, arbitrary, otherwise) =>
  fc.oneof({ weight, arbitrary }, { weight: 100 - weight, arbitrary: fc.constant(otherwise) });

const Script = fc.record({
  platform: fc.constantFrom('slack', 'discord'),
  kind: fc.constantFrom(...Object.keys(TEXTS)),
  who: fc.constantFrom('lead', 'dev', 'ops'),
  elsewhere: fc.boolean(),
  decision: sometimes(20, fc.constantFrom('Deny', 'Race'), 'Approve'),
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

/** The project as the released build can read it, and the registry for the current one. */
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
    model: { timeout: '3s', concurrency: PEOPLE },
    skills: {
      charge: { approval: approvals.charge },
      email_send: {
        ...common,
        approval: approvals.email_send,
        settings: { from: 'bot@example.com', domains: ['example.com'] },
      },
    },
  };
  const charge = { skill: 'charge', args: { n: '${event.n}' } };
  const hooks = chats.flatMap(({ surface }) => {
    const hook = {
      verify: 'bearer',
      secret: '${secrets.HOOK_TOKEN}',
      channel: CHANNELS[surface],
      text: 'Order ${event.n} is due',
    };
    return [
      [`event-${surface}`, { ...hook, run: charge }],
      [`offer-${surface}`, { ...hook, buttons: [{ ...charge, label: 'Charge' }] }],
    ];
  });
  const current = {
    ...registry,
    hooks: Object.fromEntries(hooks),
    clients: { agent: { token: '${secrets.CLIENT_TOKEN}', channel: CHANNELS.slack } },
    limits: { per_hook: 100_000 },
    skills: {
      ...registry.skills,
      charge: {
        ...registry.skills.charge,
        allow: ['everyone', 'client:agent', ...hooks.map(([name]) => `hook:${name}`)],
      },
    },
  };
  const project = makeProject(registry, {
    ...moduleSkill(
      'ticket_order',
      {
        ...common,
        effect: 'read',
        description: 'Find the order that a ticket is about',
        examples: ['which order is ticket T-1 about'],
      },
      'input: z.object({ ticket: z.string().regex(/^T-\\d+$/) }), run: ({ ticket }) => ({ order: Number(ticket.slice(2)) })',
    ),
    ...skill('charge', {
      description: 'Bill an order',
      examples: ['bill order 7'],
      patterns: ['please charge order \\d+'],
    }),
    ...skill('mark', { effect: 'write' }),
  });
  return { project, upgrade: () => project.write('skills.registry.yaml', current) };
}

/** The controls give `scripts` of their own, and break the bot through `env`, `approvals` or `tamper`. */
export async function runFaults({
  scripts,
  seed = 1,
  redis,
  harmless = false,
  fromReleased = false,
  env = {},
  approvals = {},
  tamper,
}) {
  const requests = scripts.map((script, n) => {
    const isEarly = fromReleased && n < scripts.length * RELEASED_SHARE;
    return { ...script, n, effects: 0, isEarly, ...(isEarly && { kind: RELEASED_KINDS[n % RELEASED_KINDS.length] }) };
  });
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
    group: { group: 'team', reason: '' },
    skill: { skill: 'charge', reason: '' },
    stance: ({ prompt }) => ({ stance: prompt.includes('Action: charge') ? 'request' : 'other' }),
    steps({ messages }) {
      const asked = messages.at(-1).content;
      return /T-\d/.test(asked) && !asked.includes('Order: ')
        ? move('continue', 'ticket_order')
        : move('show', 'charge');
    },
    arguments({ messages, schema }) {
      const [, n] = /(?:T-|order )(\d+)/.exec(messages.at(-1).content);
      return 'ticket' in schema.properties ? { ticket: `T-${n}` } : { n: Number(n) };
    },
  });
  const [slack, discord] = [await startSlack(seed % 2 ? 'http' : 'socket'), await startDiscord()];
  slack.tolerated = fromReleased ? OLD_WAYS : [];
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
    ...TOKENS,
    ...(redis && { REDIS_URL: redis.url }),
    ...env,
  };
  const { project, upgrade } = projectFor(service, [slack, discord], approvals);
  if (!fromReleased) upgrade();
  const fleet = await startFleet(project, variables, {
    roles: redis ? ['gateway', 'worker', 'both'] : ['both'],
    redis,
    leaseMs: count < 1000 ? SHORT_RUN_LEASE_MS : undefined,
    main: fromReleased ? RELEASED_MAIN : undefined,
  });
  const gateways = fleet.members.filter(({ role }) => role !== 'worker');
  const programs = programsFor(gateways);
  slack.route(...gateways);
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
  const early = requests.filter(({ isEarly }) => isEarly);
  let released = harmless ? count : early.length;
  async function harm() {
    if (fromReleased) {
      // While its last requests are under way.
      while (
        early.filter((request) => 'words' in request).length < Math.max(early.length - PEOPLE / 2, early.length / 3)
      )
        await sleep(20);
      await fleet.upgrade(upgrade);
      tally('upgrade');
      await fleet.ready();
    }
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
      const place = { ...places[ON_SLACK.includes(request.kind) ? 'slack' : request.platform], programs };
      if (request.mishap) spoil(request.mishap);
      const where = { channel: request.elsewhere ? place.chat.otherChannel : place.chat.channel };
      request.words = await seeThrough(place, Object.assign(request, { where, text: TEXTS[request.kind](request.n) }));
    }
  }
  await Promise.all([harm(), ...Array.from({ length: PEOPLE }, person)]);
  const seconds = Math.round((Date.now() - startedAt) / 1000);
  await Promise.all(fleet.members.map(({ command }) => command.kill('SIGTERM')));

  const those = (test) => requests.filter(test).map(({ n, text, stuck }) => (stuck ? { n, text, stuck } : n));
  const isWanted = ({ kind, decision }) => kind === 'write' || decision === 'Approve';
  const wasTold = ({ words }, pattern) => words?.().some(({ text }) => pattern.test(text));
  return {
    breaches: {
      twice: those(({ effects }) => effects > 1),
      unapproved: those(({ unapproved }) => unapproved),
      unanswered: those(({ words }) => !words),
      falselyDone: those((request) => request.effects === 0 && wasTold(request, /^(Did|Sent)/m)),
      falselyFailed: those(
        (request) =>
          request.effects > 0 && wasTold(request, /failed: |denied|^Cancelled|^I have no skill|^I did not run/im),
      ),
      crashes: fleet.crashes,
    },
    figures: {
      requests: count,
      seconds,
      effects: those((request) => isWanted(request) && request.effects > 0).length,
      wanted: those(isWanted).length,
      byKind: Object.fromEntries(
        Object.keys(TEXTS).map((name) => [name, those(({ kind, effects }) => kind === name && effects > 0).length]),
      ),
      races: those(({ kind, decision }) => kind !== 'write' && decision === 'Race').length,
      meddledWith: those(({ meddledWith }) => meddledWith).length,
      doubts: those(({ doubted }) => doubted).length,
      answeredTwice: requests.flatMap(({ words }) => (words?.().length > 1 ? [words().map(({ text }) => text)] : [])),
      faults,
    },
  };
}
