import { describe, expect, test } from 'vitest';
import { startDiscord } from '../stand-ins/discord.ts';
import { serve } from '../stand-ins/loopback.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { cardNumber, connect, current, dialogOf, postWith, withoutStatus } from '../support/chat.ts';
import { moduleSkill, noteSkill, restartSkill, yamlSkill } from '../support/project.ts';

const MINUTE = 60_000;
const title = 'Restart ${input.service} in ${input.env}';

describe.each([
  ['Slack', () => startSlack('http')],
  ['Discord', startDiscord],
])('a team on %s', (_, start) => {
  async function setUp(optionsFor = () => ({})) {
    const chat = await start();
    const { bot, project, launch } = await connect(chat, { files: restartSkill({ title }), ...optionsFor(chat) });
    const idle = () => bot.idle(chat.surface);
    const pings = () => chat.posts.flatMap((post) => post.pings);
    return { chat, bot, project, launch, idle, pings, effects: () => project.lines('effects.txt') };
  }

  test('a card leads with its title and fields, and pings those who can decide, and nothing else pings', async () => {
    const { chat, pings, idle } = await setUp((chat) => ({
      registry: {
        roles: { oncall: [chat.id('dev'), chat.id('lead'), chat.group('ops')] },
        skills: { restart: { approval: { by: ['oncall'], self: false } } },
      },
    }));
    await chat.say('dev', 'restart api in prod');
    const card = await cardNumber(chat, 1);
    expect(card.text.replaceAll('*', '')).toMatch(
      /^Restart api in prod\nService: api\nEnv: prod\n.* asks to run `restart`:\n```\napi in prod\n```/,
    );
    await chat.click('lead', card, 'Deny');
    await postWith(chat, `${chat.mention('lead')} denied it`);
    await idle();
    expect(pings()).toEqual([chat.id('lead'), chat.group('ops')]);
  });

  test('nobody is called to a card that its requester can approve', async () => {
    const { chat } = await setUp((chat) => ({ registry: { roles: { admin: [chat.id('lead'), chat.id('ops')] } } }));
    await chat.say('lead', 'restart api in prod');
    expect((await cardNumber(chat, 1)).pings).toEqual([]);
  });

  const escalating = (chat) => ({
    registry: {
      roles: { finance: [chat.id('ops')] },
      skills: { restart: { approval: { by: ['finance'], expires: '2h', escalate: { after: '30m', to: ['admin'] } } } },
    },
  });

  test('a card that nobody answers is escalated once, through a restart, and others may then decide', async () => {
    const { chat, bot, launch, effects } = await setUp(escalating);
    await chat.say('dev', 'restart api in prod');
    const card = await cardNumber(chat, 1);
    await chat.click('lead', card, 'Approve');
    await expect.poll(() => chat.notices[0]?.text).toContain('Only finance');
    await bot.stop();

    const later = await launch({ ahead: 31 * MINUTE });
    expect((await postWith(chat, 'still needs a decision')).pings).toEqual([chat.id('ops'), chat.id('lead')]);
    later.clock.ahead += 40 * MINUTE;
    await chat.click('lead', card, 'Approve');
    await postWith(chat, 'Restarted');
    await later.idle(chat.surface);
    expect([effects(), chat.posts.filter(({ text }) => text.includes('still needs')).length]).toEqual([
      ['api prod'],
      1,
    ]);
    expect((await later.audit()).filter(({ event }) => event === 'escalated')).toHaveLength(1);
  });

  test('one that was asked in a DM reaches those to whom it is escalated', async () => {
    const { chat, bot, idle } = await setUp(escalating);
    await chat.say('dev', 'restart api in prod', { direct: true });
    await cardNumber(chat, 2);
    await idle();
    bot.clock.ahead += 31 * MINUTE;
    const copy = await cardNumber(chat, 3);
    expect([copy.channel, (await postWith(chat, 'still needs')).channel]).toEqual(
      ['lead', 'ops'].map(chat.directChannel),
    );
    await chat.click('lead', copy, 'Approve');
    await postWith(chat, 'Restarted');
  });

  test('"what’s waiting for me?" lists what this person can decide, and only counts what is elsewhere', async () => {
    const { chat, idle } = await setUp((chat) => ({
      registry: {
        roles: { admin: [chat.id('lead'), chat.id('ops')] },
        skills: { restart: { approval: { count: 2 } } },
      },
    }));
    async function waiting(name, options) {
      const before = chat.posts.length;
      await chat.say(name, 'what’s waiting for me?', options);
      await expect.poll(() => chat.posts.length).toBeGreaterThan(before);
      await idle();
      return chat.posts.at(-1);
    }
    await chat.say('dev', 'restart api in prod');
    const card = await cardNumber(chat, 1);
    await chat.say('dev', 'restart billing in prod', { channel: chat.otherChannel });
    await cardNumber(chat, 2);
    await chat.click('ops', card, 'Approve');
    await idle();

    const here = await waiting('lead');
    expect([here.text, here.pings]).toEqual([
      expect.stringMatching(/^• Approve or deny: Restart api in prod.*\n1 more is waiting/),
      [],
    ]);
    expect(here.text).not.toContain('billing');
    expect(here.content ?? JSON.stringify(here.blocks)).toContain(card.id.replace('.', ''));
    expect((await waiting('dev')).text).toMatch(
      /^Nothing is waiting for you.\n.*others to approve:\n• Restart api in prod/,
    );
    expect((await waiting('ops', { direct: true })).text).toMatch(/^• Approve or deny: Restart billing in prod[^\n]*$/);
  });

  test('a form that runs out is edited, and can be asked again', async () => {
    const { chat, bot, idle } = await setUp();
    await chat.say('dev', '!restart');
    const form = await postWith(chat, 'Fill in');
    await idle();
    bot.clock.ahead += 16 * MINUTE;
    await expect.poll(() => current(chat, form).text).toMatch(/Expired\.$/);
    await idle();
    expect(withoutStatus(chat)).toHaveLength(1);
    await chat.click('dev', current(chat, form), 'Ask again');
    await postWith(chat, 'Fill in');
  });

  test('a schedule posts in another channel for as long as its owner and the bot may', async () => {
    const files = moduleSkill('disk', { effect: 'pure', examples: ['show disk usage'] }, "run: () => '41% full'");
    const { chat, bot, idle, launch } = await setUp(() => ({ files }));
    await chat.say('dev', 'every day at 9 in #closed !disk');
    await postWith(chat, 'I cannot post in #closed');
    chat.leave('ops', chat.otherChannel);
    await chat.say('ops', 'every day at 9 !disk in #ops');
    await postWith(chat, 'I cannot post in #ops');
    await chat.say('dev', 'every day at 9 in #ops !disk');
    await postWith(chat, 'in #ops (');
    await chat.say('lead', "what's scheduled?", { channel: chat.otherChannel });
    await postWith(chat, 'The disk skill, in #ops');

    await idle();
    bot.clock.ahead += 24 * 60 * MINUTE;
    expect(await postWith(chat, '41% full')).toMatchObject({
      channel: chat.otherChannel,
      replyTo: undefined,
      pings: [],
    });
    await idle();
    await bot.stop();
    chat.leave('dev', chat.otherChannel);
    await launch({ ahead: 48 * 60 * MINUTE });
    expect((await postWith(chat, 'may no longer post in #ops')).channel).toBe(chat.directChannel('dev'));
    expect(chat.posts.filter(({ text }) => text.includes('41% full'))).toHaveLength(1);
  });

  test('a reminder can be for a channel', async () => {
    const { chat, bot, idle } = await setUp();
    await chat.say('dev', 'remind #ops in 5 minutes to go home');
    await postWith(chat, 'I will remind #ops');
    await idle();
    bot.clock.ahead += 6 * MINUTE;
    expect(await postWith(chat, 'A reminder from')).toMatchObject({ channel: chat.otherChannel, pings: [] });
  });

  test('the bot is run on any message, which gives values, and whose own orders are confirmed', async () => {
    const files = {
      ...restartSkill({
        title,
        examples: [{ text: 'restart web in staging', args: { service: 'web', env: 'staging' } }],
      }),
      ...noteSkill({ effect: 'write', allow: ['everyone'], patterns: ['jot (?<text>.+)'] }),
    };
    const { chat, effects } = await setUp(() => ({ files }));
    async function run(message, request) {
      await chat.submit(await dialogOf(chat, () => chat.shortcut('dev', message)), { request });
    }
    const alert = chat.write('monitor', 'ALERT: web is down in prod');
    await run(alert, 'restart web');
    expect(await cardNumber(chat, 1)).toMatchObject({
      replyTo: alert.id,
      text: expect.stringContaining('Restart web in prod'),
    });

    await run(chat.write('ops', 'jot milk'), '');
    const card = await cardNumber(chat, 2);
    expect(effects()).toEqual([]);
    await chat.click('dev', card, 'Approve');
    await postWith(chat, 'Noted milk');
  });

  test('a result with no template reads as fields and a table, with no envelope', async () => {
    const body = {
      total: 2,
      owner: { displayName: 'Ada' },
      open: true,
      items: [{ id: 1, tags: ['a', 'b'] }, { id: 2 }],
    };
    const api = await serve(({ method }) => ({ json: method === 'GET' ? body : { ok: true } }));
    const files = {
      ...yamlSkill('orders', { effect: 'read', http: { url: api.url } }),
      ...yamlSkill('purge', {
        effect: 'write',
        description: 'Purge the cache. It refills.',
        http: { method: 'POST', url: api.url },
      }),
    };
    const { chat, idle } = await setUp(() => ({ files }));
    await chat.say('lead', '!orders');
    expect((await postWith(chat, 'Ada')).text.replaceAll('*', '')).toMatch(
      /^Total: 2\nOwner › Display name: Ada\nOpen: yes\nItems:\n.*ID\W+Tags.*1\W+a, b/s,
    );
    await chat.say('lead', '!purge');
    expect((await postWith(chat, 'Done')).text.replaceAll('*', '')).toBe('Done: Purge the cache');
    await idle();
  });

  test('help is short, has the team’s skills first, and narrows to a topic', async () => {
    const names = ['deploy', 'rollback', 'scale', 'logs', 'status', 'flags', 'pager', 'tickets', 'refund'];
    const skill = (name, at) =>
      yamlSkill(name, { effect: 'pure', command: ['true'], examples: [`${name} it`] }, at < 5 ? 'services' : 'support');
    const { chat } = await setUp(() => ({ files: Object.assign({}, ...names.map(skill)) }));
    await chat.say('dev', 'help');
    const lines = (await postWith(chat, 'plain words')).text.split('\n');
    expect([lines.length, lines[1]]).toEqual([5, expect.stringMatching(/Services.*“deploy it”/)]);
    await chat.say('dev', 'help with deploys');
    expect((await postWith(chat, '!deploy')).text.split('\n')).toHaveLength(1);
    await chat.say('dev', 'help with beekeeping');
    await postWith(chat, 'I found no skill for “beekeeping”');
  });
});

test('App Home shows what waits for a person, their schedules and what they may run', async () => {
  const chat = await startSlack('socket');
  await connect(chat, { files: restartSkill({ title, allow: ['slack:U_DEV', 'admin'] }) });
  await chat.say('dev', 'restart api in prod');
  await cardNumber(chat, 1);
  await chat.say('lead', 'remind me in 2 hours to stretch');
  await postWith(chat, 'I will remind you');
  expect((await chat.openHome('lead')).text).toMatch(
    /Waiting for you\*\n• Restart api in prod, from <@U_DEV>.*Your schedules\*\n• stretch, next .*What you may run\*\n• \*Team\*\s+The restart skill \(needs approval\)/s,
  );
  expect((await chat.openHome('ops')).text).not.toMatch(/restart|stretch/i);
});
