import { expect, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { discordViolations, specViolations } from './discord-limits.ts';
import { serve } from './loopback.ts';

const TOKEN = 'discord.test.token';
const [BOT, GUILD, CHANNEL, CLOSED, THREAD, BOT_ROLE, ONCALL] = ['900', '7700', '501', '502', '503', '555', '9912'];
const USERS = { lead: '101', dev: '102', ops: '103', guest: '104', outsider: '105' };
const EPOCH = 1_420_070_400_000n;

const userOf = (id) => ({ id, username: `user${id}`, discriminator: '0', bot: id === BOT });
const roleOf = (id, tags) => ({ id, name: id, permissions: '0', position: 0, colors: { primary_color: 0 }, tags });

/** Discord's REST API and gateway. It has the same face as the Slack stand-in. */
export async function startDiscord() {
  let counter = 0;
  const newId = (at = Date.now()) => `${((BigInt(at) - EPOCH) << 22n) + BigInt(++counter)}`;
  const violations = [];
  const callbacks = new Map();
  let onCall = [];
  const memberOf = (id) => ({
    user: userOf(id),
    roles: onCall.includes(id) ? [ONCALL] : [],
    permissions: '0',
    flags: 0,
  });
  const refuse = (status, code, message) => ({ status, json: { code, message } });

  function show(post, body) {
    const faults = [
      ...discordViolations(body),
      ...(body.allowed_mentions?.parse?.length === 0 ? [] : ['mentions are parsed']),
    ];
    violations.push(...faults);
    if (faults.length > 0) return undefined;
    const buttons = (body.components ?? []).flatMap((row) => row.components);
    return Object.assign(post, {
      content: body.content,
      text: body.content.replace(/(```.*?```)|\\(.)/gs, '$1$2'),
      buttons: Object.fromEntries(buttons.map((button) => [button.label, button])),
    });
  }
  const wire = ({ id, channel, content, replyTo }) => ({
    id,
    channel_id: channel,
    content,
    author: userOf(BOT),
    ...(replyTo && { message_reference: { message_id: replyTo } }),
  });

  const routes = {
    'GET /gateway/bot': () => ({
      json: {
        url: `ws://${http.host}`,
        shards: 1,
        session_start_limit: { total: 1000, remaining: 1000, reset_after: 0, max_concurrency: 1 },
      },
    }),
    'PUT /applications/*/commands'(body) {
      discord.commands = body;
      return { json: body };
    },
    'GET /guilds/*/members/*': (_, _guild, user) =>
      user === USERS.outsider ? refuse(404, 10007, 'Unknown Member') : { json: memberOf(user) },
    'POST /users/@me/channels': ({ recipient_id }) => ({
      json: { id: `6${recipient_id}`, type: 1, recipients: [userOf(recipient_id)] },
    }),
    'GET /channels/*/messages': (_, channel) => ({
      json: discord.posts.filter((post) => post.channel === channel).map(wire),
    }),
    'POST /channels/*/messages'(body, channel) {
      if (channel === discord.closedChannel) return refuse(403, 50013, 'Missing Permissions');
      const twin =
        body.enforce_nonce && discord.honoursNonces && discord.posts.find((post) => post.nonce === body.nonce);
      if (twin) return { json: wire(twin) };
      const post = show({ id: newId(), channel, nonce: body.nonce, replyTo: body.message_reference?.message_id }, body);
      if (post) discord.posts.push(post);
      return post ? { json: wire(post) } : refuse(400, 50035, 'Invalid Form Body');
    },
    'PATCH /channels/*/messages/*'(body, channel, id) {
      const post = discord.posts.find((each) => each.id === id && each.channel === channel);
      return post && show(post, body) ? { json: wire(post) } : refuse(404, 10008, 'Unknown Message');
    },
    'POST /interactions/*/*/callback'(body, id) {
      const { to, resolve } = callbacks.get(id);
      if (body.type === 4 && body.data.flags === 64) discord.notices.push(show({ to }, body.data));
      resolve(body);
      return { status: 204 };
    },
  };
  const http = await serve(({ method, path: full, headers, body: text }) => {
    const path = decodeURIComponent(full.replace('/api/v10', ''));
    const body = text ? JSON.parse(text) : undefined;
    violations.push(...specViolations(method, path, body));
    if (headers.authorization !== `Bot ${TOKEN}` && !path.startsWith('/interactions'))
      return refuse(401, 0, 'Unauthorized');
    for (const [route, handle] of Object.entries(routes)) {
      const match = new RegExp(`^${route.replaceAll('*', '([^/]+)')}$`).exec(`${method} ${path}`);
      if (match) return handle(body, ...match.slice(1));
    }
    return refuse(404, 0, 'Not Found');
  });

  const sockets = new WebSocketServer({ server: http.server });
  const dispatch = (socket, t, d) => socket.send(JSON.stringify({ op: 0, s: ++counter, t, d }));
  sockets.on('connection', (socket) => {
    socket.on('error', () => {});
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: 45_000 } }));
    socket.on('message', (data) => {
      const { op } = JSON.parse(data);
      if (op === 1) socket.send(JSON.stringify({ op: 11 }));
      if (op === 6) dispatch(socket, 'RESUMED', {});
      if (op !== 2) return;
      const session = {
        session_id: 'session',
        resume_gateway_url: `ws://${http.host}`,
        application: { id: BOT, flags: 0 },
      };
      dispatch(socket, 'READY', { ...session, user: userOf(BOT), guilds: [{ id: GUILD, unavailable: true }] });
      dispatch(socket, 'GUILD_CREATE', {
        id: GUILD,
        roles: [roleOf(GUILD), roleOf(ONCALL), roleOf(BOT_ROLE, { bot_id: BOT })],
        channels: [CHANNEL, CLOSED].map((id) => ({ id, type: 0, name: id })),
        threads: [{ id: THREAD, type: 11, parent_id: CHANNEL, name: 'thread', thread_metadata: {} }],
      });
    });
  });
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
    expect(violations).toEqual([]);
  });

  /** Resolves to the callback, or to undefined if there is none within Discord's three seconds. */
  function interact(name, channel, fields) {
    const id = newId();
    const who = channel.startsWith('6')
      ? { user: userOf(USERS[name]) }
      : { guild_id: GUILD, member: memberOf(USERS[name]) };
    const common = { id, application_id: BOT, token: 'token', entitlements: [], authorizing_integration_owners: {} };
    const open = [...sockets.clients];
    const place = { channel: { id: channel, type: who.user ? 1 : 0 }, channel_id: channel };
    dispatch(open[callbacks.size % open.length], 'INTERACTION_CREATE', { ...common, ...who, ...place, ...fields });
    return new Promise((resolve) => {
      callbacks.set(id, { to: discord.id(name), resolve });
      setTimeout(resolve, 3000).unref();
    });
  }

  const discord = {
    ...http,
    surface: 'discord',
    env: { DISCORD_API_URL: `${http.url}/api/`, DISCORD_TOKEN: TOKEN },
    posts: [],
    notices: [],
    roles: { everyone: [`discord:server:${GUILD}`] },
    honoursNonces: true,
    closedChannel: CLOSED,
    postRoute: /POST .*\/messages$/,
    rateLimit: {
      status: 429,
      headers: { 'retry-after': '1' },
      json: { message: 'Rate limited', retry_after: 1, global: false },
    },
    id: (name) => `discord:${USERS[name]}`,
    mention: (name) => `<@${USERS[name]}>`,
    directChannel: (name) => `6${USERS[name]}`,
    group(...names) {
      onCall = names.map((name) => USERS[name]);
      return `discord:role:${ONCALL}`;
    },
    route() {},
    /** Every connected process gets every message. */
    event(event) {
      for (const socket of sockets.clients) dispatch(socket, 'MESSAGE_CREATE', event);
      return {};
    },
    compose(name, text, { direct = false, thread, channel = thread ? THREAD : CHANNEL, at } = {}) {
      const where = direct
        ? { channel_id: discord.directChannel(name), channel_type: 1, content: text }
        : { channel_id: channel, guild_id: GUILD, member: memberOf(USERS[name]), content: `<@${BOT}> ${text}` };
      const event = { id: newId(at), type: 0, author: userOf(USERS[name]), mentions: [], ...where };
      return { id: event.id, event, send: async () => discord.event(event) };
    },
    async say(...what) {
      const message = discord.compose(...what);
      await message.send();
      return message;
    },
    command: (name, value, { channel = CHANNEL } = {}) =>
      interact(name, channel, {
        type: 2,
        data: { id: '1', type: 1, name: 'skillbot', options: [{ type: 3, name: 'text', value }] },
      }),
    click: (name, post, label) =>
      interact(name, post.channel, {
        type: 3,
        message: wire(post),
        data: { component_type: 2, custom_id: post.buttons[label].custom_id },
      }),
  };
  return discord;
}
