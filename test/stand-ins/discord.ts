import { expect, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { commandViolations, discordViolations, modalViolations, specViolations } from './discord-limits.ts';
import { formOf, serve } from './loopback.ts';

const TOKEN = 'discord.test.token';
const [BOT, GUILD, CHANNEL, CLOSED, THREAD, BOT_ROLE, ONCALL] = ['900', '7700', '501', '502', '503', '555', '9912'];
const OTHER = '504';
const USERS = { lead: '101', dev: '102', ops: '103', guest: '104', outsider: '105' };
const EPOCH = 1_420_070_400_000n;

const NAMES = { [CHANNEL]: 'general', [CLOSED]: 'closed', [OTHER]: 'ops' };
const MESSAGE_CONTENT = 1 << 15;
const [VIEW, SEND] = [1n << 10n, 1n << 11n];

const userOf = (id) => ({
  id,
  global_name: Object.keys(USERS).find((name) => USERS[name] === id),
  username: `user${id}`,
  discriminator: '0',
  bot: id === BOT,
});
const roleOf = (id, tags) => ({
  id,
  name: id,
  permissions: id === GUILD ? `${VIEW | SEND}` : '0',
  position: 0,
  colors: { primary_color: 0 },
  tags,
});

/** Discord's REST API and gateway. It has the same face as the Slack stand-in. */
export async function startDiscord() {
  let counter = 0;
  const newId = (at = Date.now()) => `${((BigInt(at) - EPOCH) << 22n) + BigInt(++counter)}`;
  const violations = [];
  const callbacks = new Map();
  const written = [];
  const files = new Map();
  let onCall = [];
  function attachmentOf([filename, text]) {
    const id = newId();
    files.set(id, text);
    return { id, filename, size: text.length, url: `${http.url}/attachments/${id}` };
  }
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
      // An edit notifies nobody, and nor does a mention that is allowed but not written.
      pings: post.pings ?? [
        ...(body.allowed_mentions.users ?? []).flatMap((id) =>
          body.content.includes(`<@${id}>`) ? `discord:${id}` : [],
        ),
        ...(body.allowed_mentions.roles ?? []).flatMap((id) =>
          body.content.includes(`<@&${id}>`) ? `discord:role:${id}` : [],
        ),
      ],
      text: body.content.replace(/(```.*?```)|\\(.)|^-# /gms, '$1$2'),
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

  const barred = [[BOT, CLOSED]];
  const channelOf = (id) => ({
    id,
    guild_id: GUILD,
    type: 0,
    name: NAMES[id],
    permission_overwrites: barred.flatMap(([user, channel]) =>
      channel === id ? { id: user, type: 1, allow: '0', deny: `${SEND}` } : [],
    ),
  });

  const routes = {
    'GET /gateway/bot': () => ({
      json: {
        url: discord.reach(`ws://${http.host}`),
        shards: 1,
        session_start_limit: { total: 1000, remaining: 1000, reset_after: 0, max_concurrency: 1 },
      },
    }),
    'GET /users/@me': () => ({ json: userOf(BOT) }),
    'GET /users/@me/guilds': (_, query) => ({ json: query.get('after') === GUILD ? [] : [{ id: GUILD }] }),
    'GET /guilds/*/roles': () => ({ json: [roleOf(GUILD), roleOf(ONCALL)] }),
    'GET /applications/@me': () => ({ json: { id: BOT, interactions_endpoint_url: discord.endpoint } }),
    'GET /applications/*/commands': () => ({
      json: discord.commands.map((command) => ({ id: '1', type: 1, ...command })),
    }),
    'POST /channels/*/typing'(_, channel) {
      discord.nods.push(channel);
      return { status: 204 };
    },
    'GET /channels/*': (_, id) => ({
      json: id.startsWith('6') ? { id, type: 1, recipients: [userOf(id.slice(1))] } : channelOf(id),
    }),
    'GET /users/*': (_, id) => ({ json: userOf(id) }),
    'GET /guilds/*': () => ({ json: { id: GUILD, owner_id: '1', roles: [roleOf(GUILD), roleOf(ONCALL)] } }),
    'GET /guilds/*/channels': () => ({ json: Object.keys(NAMES).map(channelOf) }),
    'GET /guilds/*/members': () =>
      discord.listsMembers ? { json: Object.values(USERS).map(memberOf) } : refuse(403, 50001, 'Missing Access'),
    'PUT /applications/*/commands'(body) {
      violations.push(
        ...body.flatMap(commandViolations),
        ...(body.filter(({ type = 1 }) => type === 1).length > 100 ? ['over 100 commands'] : []),
      );
      discord.commands = body;
      return { json: body };
    },
    'GET /guilds/*/members/*': (_, guild, user) =>
      guild !== GUILD
        ? refuse(404, 10004, 'Unknown Guild')
        : user === USERS.outsider
          ? refuse(404, 10007, 'Unknown Member')
          : { json: memberOf(user) },
    'POST /users/@me/channels': ({ recipient_id }) => ({
      json: { id: `6${recipient_id}`, type: 1, recipients: [userOf(recipient_id)] },
    }),
    'GET /channels/*/messages'(_, channel, query) {
      const [after, before, limit] = ['after', 'before', 'limit'].map((name) => query.get(name));
      const isWithin = ({ id }) => BigInt(id) > BigInt(after ?? 0) && (!before || BigInt(id) < BigInt(before));
      const found = [
        ...written.filter((each) => each.channel_id === channel && isWithin(each)),
        ...discord.posts.filter((each) => each.channel === channel && isWithin(each)).map(wire),
      ].sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)));
      // Latest first, also where the page is the earliest after a message.
      return { json: (after ? found.slice(0, limit) : found.slice(-limit)).reverse() };
    },
    'GET /channels/*/messages/*'(_, channel, id) {
      const found = written.findLast((each) => each.channel_id === channel && each.id === id);
      return found ? { json: found } : refuse(404, 10008, 'Unknown Message');
    },
    'POST /channels/*/messages'(body, channel) {
      if (channel === discord.closedChannel) return refuse(403, 50013, 'Missing Permissions');
      const twin =
        body.enforce_nonce && discord.honoursNonces && discord.posts.find((post) => post.nonce === body.nonce);
      if (body.file && !discord.takesFiles) return refuse(403, 50013, 'Missing Permissions');
      if (twin) return { json: wire(twin) };
      const post = show(
        { id: newId(), channel, nonce: body.nonce, file: body.file, replyTo: body.message_reference?.message_id },
        body,
      );
      if (post) discord.posts.push(post);
      return post ? { json: wire(post) } : refuse(400, 50035, 'Invalid Form Body');
    },
    'PATCH /channels/*/messages/*'(body, channel, id) {
      discord.edits += 1;
      const post = discord.posts.findLast((each) => each.id === id && each.channel === channel);
      return post && show(post, body) ? { json: wire(post) } : refuse(404, 10008, 'Unknown Message');
    },
    'POST /interactions/*/*/callback'(body, id) {
      const { name, channel, resolve } = callbacks.get(id);
      if (body.type === 4 && body.data.flags === 64 && body.data.content !== 'On it.') {
        discord.notices.push(show({ id: newId(), to: discord.id(name), channel }, body.data));
      }
      if (body.type === 9) {
        violations.push(...modalViolations(body.data));
        const fieldOf = ({ component: { custom_id, value, options, required } }) => [
          custom_id,
          {
            value: value ?? options?.find((each) => each.default)?.value ?? '',
            options: options?.map((each) => each.value),
            required,
          },
        ];
        discord.dialogs.push({
          name,
          channel,
          modal: body.data,
          fields: Object.fromEntries(body.data.components.map(fieldOf)),
        });
      }
      resolve(body);
      return { status: 204 };
    },
  };
  async function bodyOf(request) {
    if (!request.headers['content-type']?.startsWith('multipart'))
      return request.body ? JSON.parse(request.body) : undefined;
    const form = await formOf(request);
    const file = form.get('files[0]');
    return { ...JSON.parse(form.get('payload_json')), file: { name: file.name, text: await file.text() } };
  }
  const http = await serve(async (request) => {
    const { method, headers } = request;
    const path = decodeURIComponent(request.path.replace('/api/v10', ''));
    if (path.startsWith('/attachments/')) return { text: files.get(path.split('/')[2]) };
    const body = await bodyOf(request);
    violations.push(...specViolations(method, path, body));
    if (headers.authorization !== `Bot ${TOKEN}` && !path.startsWith('/interactions'))
      return refuse(401, 0, 'Unauthorized');
    for (const [route, handle] of Object.entries(routes)) {
      const match = new RegExp(`^${route.replaceAll('*', '([^/]+)')}$`).exec(`${method} ${path}`);
      if (match) return handle(body, ...match.slice(1), new URLSearchParams(request.query));
    }
    return refuse(404, 0, 'Not Found');
  });

  const sockets = new WebSocketServer({ server: http.server });
  const dispatch = (socket, t, d) => socket.send(JSON.stringify({ op: 0, s: ++counter, t, d }));
  sockets.on('connection', (socket) => {
    socket.on('error', () => {});
    socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: 45_000 } }));
    socket.on('message', (data) => {
      const { op, d } = JSON.parse(data);
      if (op === 1) socket.send(JSON.stringify({ op: 11 }));
      if (op === 6) socket.send(JSON.stringify({ op: 9, d: false }));
      if (op !== 2) return;
      discord.logins += 1;
      socket.intents = d.intents;
      if (d.intents & MESSAGE_CONTENT && !discord.hasMessageContent) return socket.close(4014);
      if (discord.closesWith) return socket.close(discord.closesWith);
      const session = {
        session_id: 'session',
        resume_gateway_url: `ws://${http.host}`,
        application: { id: BOT, flags: 0 },
      };
      dispatch(socket, 'READY', { ...session, user: userOf(BOT), guilds: [{ id: GUILD, unavailable: true }] });
      dispatch(socket, 'GUILD_CREATE', {
        id: GUILD,
        roles: [roleOf(GUILD), roleOf(ONCALL), roleOf(BOT_ROLE, { bot_id: BOT })],
        members: [memberOf(BOT)],
        channels: [CHANNEL, CLOSED, OTHER].map((id) => ({
          id,
          type: 0,
          name: id,
          last_message_id: written.findLast((each) => each.channel_id === id)?.id,
        })),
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
      callbacks.set(id, { name, channel, resolve });
      setTimeout(resolve, 3000).unref();
    });
  }

  const discord = {
    ...http,
    surface: 'discord',
    env: { DISCORD_API_URL: `${http.url}/api/`, DISCORD_TOKEN: TOKEN },
    posts: [],
    notices: [],
    dialogs: [],
    nods: [],
    commands: [],
    edits: 0,
    logins: 0,
    reach: (address) => address,
    takesFiles: true,
    channel: CHANNEL,
    otherChannel: OTHER,
    sockets,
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
    leave: (name, channel) => barred.push([USERS[name], channel]),
    /** A reply to one of the bot's posts, with its ping on or off. */
    reply(name, post, content, { ping }) {
      const { event } = discord.compose(name, '', { channel: post.channel });
      const reference = {
        message_reference: { channel_id: post.channel, message_id: post.id },
        referenced_message: wire(post),
      };
      return discord.event({ ...event, ...reference, type: 19, content, mentions: ping ? [userOf(BOT)] : [] });
    },
    /** Runs the bot on what `write` gave. */
    shortcut(name, { id }) {
      const message = written.findLast((each) => each.id === id);
      const data = { id: '2', type: 3, name: 'Ask Skillbot', target_id: id, resolved: { messages: { [id]: message } } };
      return interact(name, message.channel_id, { type: 2, data });
    },
    /** Every connected process gets every message. */
    event(event, type = 'MESSAGE_CREATE') {
      const isNamed = [`<@${BOT}>`, `<@&${BOT_ROLE}>`].some((mention) => event.content?.includes(mention));
      const isForBot = !event.guild_id || isNamed || event.mentions?.some(({ id }) => id === BOT);
      const hidden = { ...event, content: '', attachments: [], embeds: [] };
      for (const socket of sockets.clients)
        dispatch(socket, type, isForBot || socket.intents & MESSAGE_CONTENT ? event : hidden);
      return {};
    },
    compose(name, text, { direct = false, thread, channel = thread ? THREAD : CHANNEL, at, attach = {} } = {}) {
      const where = direct
        ? { channel_id: discord.directChannel(name), channel_type: 1, content: text }
        : { channel_id: channel, guild_id: GUILD, member: memberOf(USERS[name]), content: `<@${BOT}> ${text}` };
      const event = {
        id: newId(at),
        type: 0,
        author: userOf(USERS[name]),
        mentions: [],
        attachments: Object.entries(attach).map(attachmentOf),
        ...where,
      };
      return { id: event.id, event, send: async () => discord.event(event) };
    },
    /** A message that is in the history, and was never delivered. */
    miss(...what) {
      const message = discord.compose(...what);
      written.push(message.event);
      return message;
    },
    /** What someone wrote in the thread, and not to the bot. `monitor` is another bot. */
    write(name, text, options) {
      const { id, event } = discord.compose('ops', '', { ...options, channel: THREAD });
      const body =
        name === 'monitor'
          ? { author: { ...userOf('77'), bot: true }, content: '', embeds: [{ description: text }] }
          : { author: userOf(USERS[name]), content: text };
      written.push({ ...event, ...body });
      return { id, send: () => discord.event(written.at(-1)) };
    },
    /** A forward has no words of its own, so the message to the bot replies to it. */
    forward(name, text, forwarded) {
      const snapshot = { message: { type: 0, content: forwarded, embeds: [], attachments: [], mentions: [] } };
      const { id, event } = discord.compose(name, '');
      written.push({
        ...event,
        content: '',
        message_reference: { type: 1, channel_id: CHANNEL, message_id: '1' },
        message_snapshots: [snapshot],
      });
      return discord.event({
        ...discord.compose(name, text).event,
        type: 19,
        message_reference: { channel_id: CHANNEL, message_id: id },
      });
    },
    paste: (name, text, rows) => discord.say(name, `${text}\n${rows.map((row) => row.join('\t')).join('\n')}`),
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
    /** A skill's own command. With `focused`, that option is still being typed. */
    slash(name, command, args = {}, focused = undefined) {
      const declared = discord.commands.find((each) => each.name === command).options;
      const attachments = {};
      const options = Object.entries(args).map(([key, value]) => {
        const { type } = declared.find((option) => option.name === key);
        const file = type === 11 && attachmentOf(value);
        if (file) attachments[file.id] = file;
        return { type, name: key, value: file ? file.id : value, focused: key === focused };
      });
      return interact(name, CHANNEL, {
        type: focused ? 4 : 2,
        data: { id: '1', type: 1, name: command, options, resolved: { attachments } },
      });
    },
    /** Resolves to the errors by field, and the dialog as the person then has it. */
    async submit({ name, channel, modal, fields }, entered) {
      const components = Object.entries(fields).map(([custom_id, field], id) => {
        const value = entered[custom_id] ?? field.value;
        const input = field.options ? { type: 3, values: value ? [value] : [] } : { type: 4, value };
        return { type: 18, id, component: { id: id + 10, custom_id, ...input } };
      });
      const { data } = await interact(name, channel, { type: 5, data: { custom_id: modal.custom_id, components } });
      if (!data?.components?.length) return {};
      const notice = discord.notices.pop();
      await discord.click(name, notice, 'Try again');
      const errors = [...notice.text.matchAll(/\*\*(.+?)\*\*: (.*)/g)].map((match) => match.slice(1));
      return { errors: Object.fromEntries(errors), dialog: discord.dialogs.at(-1) };
    },
    click: (name, post, label) =>
      interact(name, post.channel, {
        type: 3,
        message: wire(post),
        data: { component_type: 2, custom_id: post.buttons[label].custom_id },
      }),
  };
  return discord;
}
