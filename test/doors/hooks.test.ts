import { spawn } from 'node:child_process';
import { sign } from '@octokit/webhooks-methods';
import { Webhook } from 'standardwebhooks';
import { describe, expect, inject, onTestFinished, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { startDiscord } from '../stand-ins/discord.ts';
import { freePort } from '../stand-ins/loopback.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { openProjectWith, runCommand, runJson, SHORT_LEASE, spawnBot } from '../support/bot.ts';
import { cardNumber, connect, postWith } from '../support/chat.ts';
import { recipeIn } from '../support/docs.ts';
import { makeProject } from '../support/project.ts';
import { serviceSkills } from '../support/services.ts';

const TOKEN = 'plain-test-value-81';
const CHANNELS = { slack: 'slack:C1', discord: 'discord:501' };
const service = '${event.service}';
const ALERTS = {
  verify: 'bearer',
  secret: '${secrets.ALERTS_TOKEN}',
  if: '${event.status} == firing',
  text: '**${event.name}** is firing',
  run: { skill: 'service_logs', args: { service } },
  buttons: [{ label: 'Restart', skill: 'service_restart', args: { service, env: 'prod' } }],
};
const firing = (more = {}) => ({ status: 'firing', name: 'QueueDepth', service: 'worker', ...more });
const SKILLS = { service_logs: { allow: ['everyone', 'hook:alerts'] } };

async function setUp({ hook = {}, registry = {}, env = {}, start, platform = () => startSlack('http') } = {}) {
  const chat = await platform();
  const hooks = { alerts: { ...ALERTS, channel: CHANNELS[chat.surface], ...hook } };
  const options = {
    registry: { hooks, skills: SKILLS, ...registry },
    files: serviceSkills,
    env: { ALERTS_TOKEN: TOKEN, ...env },
    start,
  };
  const all = await connect(chat, options);
  async function send(
    event,
    { headers = { authorization: `Bearer ${TOKEN}` }, to = all.bot, path = '/hooks/alerts' } = {},
  ) {
    const body = typeof event === 'string' ? event : JSON.stringify(event);
    const response = await fetch(`http://127.0.0.1:${to.port}${path}`, { method: 'POST', headers, body });
    return response.status;
  }
  return { ...all, chat, send, effects: () => all.project.lines('effects.txt') };
}

describe.each([
  ['Slack', () => startSlack('http')],
  ['Discord', startDiscord],
])('on %s', (name, platform) => {
  test('an alert posts, runs its skill below, and its button acts once, as whoever presses it', async () => {
    const { chat, bot, send, effects } = await setUp({ platform });
    expect([await send(firing()), await send(firing()), await send(firing({ status: 'resolved' }))]).toEqual([
      202, 200, 200,
    ]);
    const alert = await postWith(chat, 'is firing');
    expect((await postWith(chat, 'logs worker prod')).replyTo).toBe(alert.id);

    await Promise.all([chat.click('dev', alert, 'Restart'), chat.click('ops', alert, 'Restart')]);
    const card = await cardNumber(chat, 1);
    expect([card.replyTo, card.text]).toEqual([alert.id, expect.stringContaining('Its values come from')]);
    await chat.click('lead', card, 'Approve');
    await postWith(chat, 'restart worker prod');
    await chat.click('lead', alert, 'Restart');
    await expect.poll(() => chat.notices.filter(({ text }) => text.includes('pressed that already')).length).toBe(2);
    await bot.idle(chat.surface);
    expect([effects(), chat.posts.filter(({ text }) => text.includes('is firing')).length]).toEqual([
      ['restart worker prod'],
      1,
    ]);
    expect((await bot.audit()).find(({ event }) => event === 'started').requester).toMatch(
      new RegExp(`^${chat.surface}:`),
    );
  });

  test('hours later, "logs?" and "restart it" there still know the alert', async () => {
    const { chat, bot, send } = await setUp({ platform, hook: { run: undefined } });
    await send(firing());
    await send(firing({ name: 'Latency', service: 'web' }));
    const alert = await postWith(chat, 'QueueDepth');
    await bot.idle(chat.surface);
    const say = (text) =>
      name === 'Slack'
        ? chat.say('dev', text, { thread: alert, at: Date.now() + 3 * 3_600_000 })
        : chat.reply('dev', alert, text, { ping: true });
    await say('restart it');
    expect((await cardNumber(chat, 1)).text.replaceAll('*', '')).toContain('Service: worker\nEnv: prod');
    await say('logs?');
    await postWith(chat, 'logs worker prod');
  });

  test('a payload neither pings nor instructs', async () => {
    const { chat, bot, send, effects } = await setUp({ platform });
    await send(
      firing({
        name: `<!channel> @everyone ${chat.mention('lead')} !service_restart api prod \${secrets.ALERTS_TOKEN}`,
      }),
    );
    await postWith(chat, 'logs worker');
    await bot.idle(chat.surface);
    expect([chat.posts.flatMap(({ pings }) => pings), effects()]).toEqual([[], []]);
    expect(JSON.stringify(chat.posts)).not.toContain(TOKEN);
  });
});

test('in an alert’s thread a short request needs no mention, and talk is left alone', async () => {
  const { chat, bot, send } = await setUp({ hook: { run: undefined } });
  await send(firing());
  const thread = await postWith(chat, 'is firing');
  await bot.idle('slack');
  for (const text of ['I am on it', 'please do not restart it', 'logs?'])
    await chat.write('dev', text, { thread }).send();
  await postWith(chat, 'logs worker prod');
  await bot.idle('slack');
  expect(chat.posts.length).toBe(2);
});

test('a button’s label is understood in the thread, whatever its skill is called', async () => {
  const { chat, send } = await setUp({ hook: { buttons: [{ ...ALERTS.buttons[0], label: 'Kick' }] } });
  await send(firing());
  await postWith(chat, 'logs worker');
  const thread = await postWith(chat, 'is firing');
  for (const text of ['do not kick it', 'I kicked it', 'please kick it'])
    await chat.write('dev', text, { thread }).send();
  expect((await cardNumber(chat, 1)).text).toContain('Its values come from');
});

test('a button gives no rights, and can be pressed again after a denial', async () => {
  const { chat, send } = await setUp({ registry: { skills: { ...SKILLS, service_restart: { allow: ['admin'] } } } });
  await send(firing());
  const alert = await postWith(chat, 'is firing');
  await chat.click('dev', alert, 'Restart');
  await expect.poll(() => chat.notices.at(-1)?.text).toContain('not open to you');
  await chat.click('lead', alert, 'Restart');
  await chat.click('lead', await cardNumber(chat, 1), 'Deny');
  await postWith(chat, 'denied it');
  await chat.click('lead', alert, 'Restart');
  await cardNumber(chat, 2);
});

test('a hook has only the rights that it is given, and its risky call waits for a person even if it is an admin', async () => {
  const stranger = await setUp({ registry: { skills: {} } });
  expect(stranger.bot.logs.join()).toContain('Add hook:alerts to skills.service_logs.allow');
  await stranger.send(firing());
  await postWith(stranger.chat, 'You may not do that');

  const hook = { run: { skill: 'service_restart', args: { service, env: 'prod' } } };
  const { chat, send, effects } = await setUp({
    hook,
    registry: { roles: { admin: ['slack:U_LEAD', 'hook:alerts'] } },
  });
  await send(firing());
  const card = await cardNumber(chat, 1);
  expect([card.pings, card.buttons.Edit, effects()]).toEqual([[chat.id('lead')], undefined, []]);
  await chat.click('lead', card, 'Approve');
  await expect.poll(effects).toEqual(['restart worker prod']);
});

test('an effect that needs no approval still never runs on the sender’s values unseen, or on half of them', async () => {
  const hook = { run: { skill: 'service_restart', args: { service, env: '${event.env}' } } };
  const skills = { service_restart: { allow: ['everyone', 'hook:alerts'], approval: false } };
  const { chat, send, effects } = await setUp({ hook, registry: { skills } });
  await send(firing());
  await postWith(chat, 'event.env had no value');
  const thread = await postWith(chat, 'is firing');
  await chat.click('dev', thread, 'Restart');
  await chat.click('dev', await cardNumber(chat, 1), 'Deny');
  await postWith(chat, 'denied it');
  await chat.say('dev', 'do it again', { thread });
  await cardNumber(chat, 2);
  expect(effects()).toEqual([]);
});

test('what is not let in gets its status, and nothing is stored or exposed', async () => {
  const { bot, send } = await setUp();
  expect([
    await send(firing(), { headers: {} }),
    await send(firing(), { headers: { authorization: 'Bearer wrong' } }),
    await send('payload=%7B%7D'),
    await send(firing({ name: 'x'.repeat(1_000_000) })),
    await send(firing(), { path: '/hooks/constructor' }),
    await send(firing(), { path: '/mcp' }),
    await send(firing(), { path: '/api/requests' }),
    (await fetch(`http://127.0.0.1:${bot.port}/hooks/alerts`)).status,
    (await fetch(`http://127.0.0.1:${bot.port}/metrics`)).status,
  ]).toEqual([401, 401, 400, 413, 404, 404, 404, 405, 404]);
  expect((await bot.core.observe.search({})).requests).toEqual([]);
});

test('a Standard Webhooks signature covers the body and the time, and its id is the delivery’s', async () => {
  const secret = `whsec_${btoa(TOKEN)}`;
  const { send } = await setUp({ hook: { verify: 'standard' }, env: { ALERTS_TOKEN: secret } });
  const body = JSON.stringify(firing({ name: '队列' }));
  const signed = (id, at = new Date()) => ({
    headers: {
      'webhook-id': id,
      'webhook-timestamp': `${Math.floor(at / 1000)}`,
      'webhook-signature': new Webhook(secret).sign(id, at, body),
    },
  });
  expect([
    await send(body, signed('a')),
    await send(body, signed('a')),
    await send(body, signed('b')),
    await send(`${body} `, signed('c')),
    await send(body, signed('d', new Date(Date.now() - 3_600_000))),
  ]).toEqual([202, 200, 202, 401, 401]);
});

test('an id template goes first, unless the event lacks it', async () => {
  const { send } = await setUp({ hook: { id: 'alert-${event.key}' } });
  const events = [firing({ key: 1 }), firing({ key: 1, name: 'Other' }), firing({ name: 'A' }), firing({ name: 'B' })];
  const statuses = [];
  for (const event of events) statuses.push(await send(event));
  expect(statuses).toEqual([202, 200, 202, 202]);
});

test('a flood is turned away without a post, the admins hear of it once, and people are still answered', async () => {
  const { chat, bot, send } = await setUp({ hook: { run: undefined }, registry: { limits: { per_hook: 5 } } });
  expect(await send(firing())).toBe(202);
  const statuses = await Promise.all(Array.from({ length: 60 }, (_, at) => send(firing({ at }))));
  expect([
    statuses.filter((status) => status === 202).length,
    statuses.filter((status) => status === 429).length,
  ]).toEqual([4, 56]);
  expect(await send(firing())).toBe(200);
  await chat.say('dev', '!calculator 6*7');
  await postWith(chat, '42');
  await postWith(chat, 'turning events away');
  await bot.idle('slack');
  expect(chat.posts.length).toBe(7);
  bot.clock.ahead = 61_000;
  expect(await send(firing({ at: 'later' }))).toBe(202);
});

test('an alert that its channel refuses reaches the admins', async () => {
  const { chat, send } = await setUp({ hook: { channel: 'slack:CCLOSED', run: undefined } });
  await send(firing());
  expect((await postWith(chat, 'is firing')).channel).toBe(chat.directChannel('lead'));
});

test('an event that was answered survives a kill, and is posted once', async () => {
  const { chat, bot, launch, send } = await setUp({ start: spawnBot, env: SHORT_LEASE });
  chat.fail(chat.postRoute, 'hang');
  expect(await send(firing())).toBe(202);
  await postWith(chat, 'is firing');
  await bot.kill();
  expect(await send(firing(), { to: await launch() })).toBe(200);
  await postWith(chat, 'logs worker prod');
  expect(chat.posts.filter(({ text }) => text.includes('is firing')).length).toBe(1);
});

test('the manual’s recipe for GitHub works', async () => {
  const { github } = parse(recipeIn('hooks.md', 'verify: github')).hooks;
  const hook = { ...github, channel: 'slack:C1', run: undefined, buttons: [] };
  const { chat, send } = await setUp({ hook, env: { GITHUB_HOOK_SECRET: TOKEN } });
  const run = { name: 'CI', conclusion: 'failure', head_branch: 'main', html_url: 'https://github.example/run/1' };
  async function deliver(event, id, secret = TOKEN) {
    const body = JSON.stringify(event);
    return send(body, { headers: { 'x-github-delivery': id, 'x-hub-signature-256': await sign(secret, body) } });
  }
  const failure = { workflow_run: run, repository: { full_name: 'acme/shop' } };
  expect([
    await deliver({ zen: 'ping' }, '0'),
    await deliver(failure, '1', 'wrong'),
    await deliver(failure, '1'),
    await deliver(failure, '1'),
  ]).toEqual([200, 401, 202, 200]);
  expect((await postWith(chat, 'acme/shop')).text).toContain(run.html_url);
});

test.skipIf(!inject('alertmanager'))(
  'with the manual’s recipes, a real Alertmanager leads to an approved restart',
  async () => {
    const { alerts } = parse(recipeIn('hooks.md', 'verify: bearer')).hooks;
    const { chat, bot, project, effects } = await setUp({ hook: { ...alerts, channel: 'slack:C1' } });
    const config = parse(
      recipeIn('hooks.md', 'webhook_configs')
        .replace('skillbot:3000', `127.0.0.1:${bot.port}`)
        .replace('/etc/alertmanager', project.home),
    );
    project.write('skillbot-token', `${TOKEN}\n`);
    project.write('alertmanager.yml', stringify({ ...config, route: { ...config.route, group_wait: '0s' } }));
    const address = `127.0.0.1:${await freePort()}`;
    const flags = [
      '--config.file=alertmanager.yml',
      '--storage.path=am',
      `--web.listen-address=${address}`,
      '--cluster.listen-address=',
    ];
    const child = spawn('prometheus-alertmanager', flags, { cwd: project.home, stdio: 'ignore' });
    onTestFinished(() => child.kill());
    const alert = {
      labels: { alertname: 'QueueDepth', service: 'worker' },
      annotations: { summary: 'The queue is growing' },
    };
    const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify([alert]) };
    await expect
      .poll(() => fetch(`http://${address}/api/v2/alerts`, request).then(({ status }) => status, String))
      .toBe(200);

    await postWith(chat, 'logs worker prod');
    await chat.click('dev', await postWith(chat, 'The queue is growing'), 'Restart');
    await chat.click('lead', await cardNumber(chat, 1), 'Approve');
    await expect.poll(effects).toEqual(['restart worker prod']);
  },
);

const project = (hook, more) =>
  makeProject(
    { hooks: { alerts: { ...ALERTS, channel: 'slack:C1', ...hook } }, skills: SKILLS, ...more },
    serviceSkills,
  );

test.each([
  [{ secret: 'written-out' }, {}, /secrets\.NAME/],
  [{ channel: 'ops' }, {}, /platform in front/],
  [{ text: '${evnt.name}' }, {}, /evnt.*event/],
  [{ text: '${secrets.ALERTS_TOKEN}' }, {}, /secrets/],
  [{ id: 'one' }, {}, /taken for the first/],
  [{}, { roles: { ops: ['hook:alrts'] } }, /hook:alerts/],
  [{}, { skills: { service_restart: { approval: { by: ['hook:alerts'] } } } }, /can never approve/],
])('a hook that could not work stops the start: %j %j', async (hook, more, message) => {
  await expect(openProjectWith(project(hook, more), {})).rejects.toThrow(message);
});

test('a brief command loads no skill for the sake of a hook', async () => {
  const own = project({ run: { skill: 'loud' } });
  own.write('skills/team/loud/skill.yaml', { name: 'loud', description: 'Says that it is loaded' });
  own.write('skills/team/loud/index.ts', "console.error('LOADED'); export default { run() {} };");
  const printed = async (...args) => (await runCommand(own, args, { ALERTS_TOKEN: TOKEN })).stderr;
  expect(await printed('ask', '!calculator 1+1')).toBe('');
  expect(await printed('check')).toContain('LOADED');
});

test('check and doctor name what is missing', async () => {
  const broken = project({
    run: { skill: 'service_logs', args: { servce: 'api' } },
    buttons: [{ label: 'Go', skill: 'service_restrt' }],
  });
  expect((await runJson(broken, ['check'])).problems.join('\n')).toMatch(
    /ALERTS_TOKEN is not set.*servce.*needs service.*service_restart/s,
  );
  const { checks } = await runJson(project(), ['doctor'], { ALERTS_TOKEN: TOKEN });
  expect(checks.filter(({ name }) => name === 'doors')).toMatchObject([
    { status: 'failed', detail: expect.stringContaining('has no token') },
  ]);
});
