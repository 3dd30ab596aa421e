import { createHmac, randomUUID } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { serve } from './loopback.ts';
import { slackViolations } from './slack-limits.ts';

const TEAM = 'T1';
const BOT = 'UBOT';
const TOKEN = 'xoxb-test-token';
const SECRET = 'test-signing-secret';

const decode = (text) => text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
const userId = (name) => `U_${name.toUpperCase()}`;

/** Slack's Web API, with Socket Mode or signed HTTP events. It has the same face as the Discord stand-in. */
export async function startSlack(transport) {
  let counter = 0;
  const newTs = (at = Date.now()) => `${Math.floor(at / 1000)}.${`${++counter}`.padStart(6, '0')}`;
  const violations = [];
  const groups = new Map();
  const ports = [];

  function show(message, fields) {
    const blocks = JSON.parse(fields.blocks ?? '[]');
    const faults = slackViolations({ text: fields.text, blocks });
    violations.push(...faults);
    if (faults.length > 0) return undefined;
    const elements = blocks.flatMap((block) => block.elements ?? [block.text]);
    const buttons = elements.filter((each) => each.type === 'button');
    return Object.assign(message, {
      blocks,
      text: decode(elements.flatMap((each) => (each.type === 'button' ? [] : each.text)).join('\n')),
      buttons: Object.fromEntries(buttons.map((button) => [button.text.text, button])),
    });
  }

  const history = ({ channel, ts }) => ({
    messages: slack.posts
      .filter((post) => post.channel === channel && post.replyTo === ts)
      .map(({ id, blocks }) => ({ ts: id, blocks })),
  });
  const methods = {
    'auth.test': () => ({ user_id: BOT, bot_id: 'B1', team_id: TEAM }),
    'apps.connections.open': () => ({ url: `ws://${http.host}/socket` }),
    'users.info': ({ user }) => ({
      user: { id: user, team_id: user === userId('outsider') ? 'T2' : TEAM, is_restricted: user === userId('guest') },
    }),
    'usergroups.users.list': ({ usergroup }) => ({ users: groups.get(usergroup) ?? [] }),
    'conversations.info': ({ channel }) => ({ channel: { id: channel, is_ext_shared: channel === 'CSHARED' } }),
    'conversations.open': ({ users }) => ({ channel: { id: `D${users}` } }),
    'conversations.replies': history,
    'conversations.history': history,
    'chat.postMessage'(fields) {
      if (fields.channel === slack.closedChannel) return { ok: false, error: 'not_in_channel' };
      const post = show({ id: newTs(), channel: fields.channel, replyTo: fields.thread_ts }, fields);
      if (post) slack.posts.push(post);
      return post ? { ts: post.id, channel: post.channel } : { ok: false, error: 'invalid_blocks' };
    },
    'chat.update'(fields) {
      const post = slack.posts.find(({ id, channel }) => id === fields.ts && channel === fields.channel);
      return post && show(post, fields) ? {} : { ok: false, error: 'message_not_found' };
    },
    'chat.postEphemeral'(fields) {
      slack.notices.push(show({ to: `slack:${fields.user}` }, fields));
      return {};
    },
  };
  const http = await serve(({ path, headers, body }) => {
    const method = methods[path.replace('/api/', '')] ?? (() => ({ ok: false, error: 'unknown_method' }));
    const known = [`Bearer ${TOKEN}`, 'Bearer xapp-test-token'].includes(headers.authorization);
    return {
      json: known
        ? { ok: true, ...method(Object.fromEntries(new URLSearchParams(body))) }
        : { ok: false, error: 'invalid_auth' },
    };
  });

  const sockets = new WebSocketServer({ server: http.server });
  const acks = new Map();
  sockets.on('connection', (socket) => {
    socket.on('error', () => {});
    socket.on('message', (data) => acks.get(JSON.parse(data).envelope_id)?.(JSON.parse(data).payload));
    socket.send(JSON.stringify({ type: 'hello' }));
  });
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
    expect(violations).toEqual([]);
  });

  /** Resolves to the acknowledgement, or to undefined if there is none within Slack's three seconds. */
  async function deliver(type, payload, { retry = 0, secret = SECRET } = {}) {
    counter += 1;
    if (transport === 'socket') {
      const envelope_id = randomUUID();
      const open = [...sockets.clients];
      open[counter % open.length].send(JSON.stringify({ envelope_id, type, payload, retry_attempt: retry }));
      return new Promise((resolve) => {
        acks.set(envelope_id, resolve);
        setTimeout(resolve, 3000).unref();
      });
    }
    const form = new URLSearchParams(type === 'interactive' ? { payload: JSON.stringify(payload) } : payload);
    const body = type === 'events_api' ? JSON.stringify(payload) : `${form}`;
    const timestamp = Math.floor(Date.now() / 1000);
    const response = await fetch(`http://127.0.0.1:${ports[counter % ports.length]}/slack/events`, {
      method: 'POST',
      body,
      headers: {
        'content-type': type === 'events_api' ? 'application/json' : 'application/x-www-form-urlencoded',
        'x-slack-request-timestamp': timestamp,
        'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex')}`,
        ...(retry > 0 && { 'x-slack-retry-num': retry }),
      },
    });
    return response.ok ? { text: await response.text() } : undefined;
  }

  const slack = {
    ...http,
    surface: 'slack',
    env: {
      SLACK_API_URL: `${http.url}/api/`,
      SLACK_BOT_TOKEN: TOKEN,
      ...(transport === 'socket' ? { SLACK_APP_TOKEN: 'xapp-test-token' } : { SLACK_SIGNING_SECRET: SECRET }),
    },
    posts: [],
    notices: [],
    roles: {},
    closedChannel: 'CCLOSED',
    postRoute: /chat\.postMessage/,
    rateLimit: { status: 429, headers: { 'retry-after': '1' }, json: { ok: false, error: 'ratelimited' } },
    sockets,
    id: (name) => `slack:${userId(name)}`,
    mention: (name) => `<@${userId(name)}>`,
    directChannel: (name) => `D${userId(name)}`,
    group(...names) {
      groups.set('S0ONCALL', names.map(userId));
      return 'slack:group:S0ONCALL';
    },
    /** Sends HTTP events to these bots from now on. */
    route: (...bots) => ports.splice(0, ports.length, ...bots.map((bot) => bot.port)),
    event(event, options = {}) {
      const is_ext_shared_channel = event.channel === 'CSHARED';
      const envelope = { type: 'event_callback', team_id: TEAM, event_id: randomUUID(), is_ext_shared_channel, event };
      return deliver('events_api', envelope, options);
    },
    /** A message that has not been delivered yet. */
    compose(name, text, { direct = false, channel = 'C1', thread, at } = {}) {
      const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
      const where = direct
        ? { type: 'message', channel_type: 'im', channel: slack.directChannel(name), text: escaped }
        : { type: 'app_mention', channel, text: `<@${BOT}> ${escaped}`, thread_ts: thread?.id };
      const event = { user: userId(name), ts: newTs(at), ...where };
      return { id: event.ts, event, send: (retry) => slack.event(event, { retry }) };
    },
    async say(...what) {
      const message = slack.compose(...what);
      expect(await message.send()).toBeDefined();
      return message;
    },
    command: (name, text, { channel = 'C1', command = '/skillbot' } = {}) =>
      deliver('slash_commands', {
        command,
        text,
        user_id: userId(name),
        channel_id: channel,
        team_id: TEAM,
        trigger_id: randomUUID(),
      }),
    click: (name, post, label) =>
      deliver('interactive', {
        type: 'block_actions',
        team: { id: TEAM },
        user: { id: userId(name), team_id: TEAM },
        channel: { id: post.channel },
        message: { ts: post.id, thread_ts: post.replyTo },
        actions: [post.buttons[label]],
      }),
  };
  return slack;
}
