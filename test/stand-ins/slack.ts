import { createHmac, randomUUID } from 'node:crypto';
import { expect, onTestFinished } from 'vitest';
import { WebSocketServer } from 'ws';
import { SCOPES } from '../../bots/slack/manifest.ts';
import { formOf, serve } from './loopback.ts';
import { nodesOf, slackViewViolations, slackViolations } from './slack-limits.ts';
import { pingsIn, readSlack } from './slack-text.ts';

const TEAM = 'T1';
const BOT = 'UBOT';
const TOKEN = 'xoxb-test-token';
const SECRET = 'test-signing-secret';

export const SLACK_OVER_HTTP = { SLACK_BOT_TOKEN: TOKEN, SLACK_SIGNING_SECRET: SECRET };

export function signed(body, secret = SECRET) {
  const timestamp = Math.floor(Date.now() / 1000);
  const signature = createHmac('sha256', secret).update(`v0:${timestamp}:${body}`).digest('hex');
  return { 'x-slack-request-timestamp': timestamp, 'x-slack-signature': `v0=${signature}` };
}

const CHANNELS = { C1: 'general', C2: 'ops', CCLOSED: 'closed', CNEWS: 'news' };
const hasRichText = (blocks) => blocks.some(({ type }) => type === 'rich_text');
const userId = (name) => `U_${name.toUpperCase()}`;

/** Slack's Web API, with Socket Mode or signed HTTP events. It has the same face as the Discord stand-in. */
export async function startSlack(transport) {
  let counter = 0;
  const newTs = (at = Date.now()) => `${Math.floor(at / 1000)}.${`${++counter}`.padStart(6, '0')}`;
  const violations = [];
  const groups = new Map();
  const ports = [];
  const written = [];
  const files = new Map();
  const triggers = new Map();

  function show(message, fields) {
    const blocks = JSON.parse(fields.blocks ?? '[]');
    const faults = slackViolations({ text: fields.text ?? message.file?.name, blocks }).filter(
      (fault) => !slack.tolerated.includes(fault),
    );
    violations.push(...faults);
    if (faults.length > 0) return undefined;
    const buttons = [...nodesOf(blocks)].filter((each) => each.type === 'button');
    const payload = { text: fields.text, blocks };
    return Object.assign(message, {
      blocks,
      metadata: JSON.parse(fields.metadata ?? 'null'),
      text: readSlack(payload),
      // An edit notifies nobody.
      pings: message.pings ?? pingsIn(payload).map((id) => `slack:${id.startsWith('S') ? 'group:' : ''}${id}`),
      buttons: Object.fromEntries(buttons.map((button) => [button.text.text, button])),
    });
  }
  const isRefused = (blocks = '[]') => JSON.parse(blocks).some(({ type }) => slack.refusedBlocks.includes(type));

  /** In one pass, since a fault run has tens of thousands of messages. */
  function history({ channel, ts, oldest = 0, include_all_metadata }) {
    const [messages, latestReplies] = [[], new Map()];
    const isWanted = (id, thread) => id === ts || (thread === ts && Number(id) >= Number(oldest));
    for (const each of written) {
      if (each.channel !== channel) continue;
      latestReplies.set(each.thread_ts, each.ts);
      if (isWanted(each.ts, each.thread_ts)) messages.push(each);
    }
    for (const { id, channel: where, replyTo, blocks, metadata } of slack.posts) {
      if (where !== channel) continue;
      latestReplies.set(replyTo, id);
      if (isWanted(id, replyTo))
        messages.push({ ts: id, channel, thread_ts: replyTo, blocks, ...(include_all_metadata && { metadata }) });
    }
    return {
      messages: messages.map((each) => ({ ...each, type: 'message', latest_reply: latestReplies.get(each.ts) })),
    };
  }
  function trigger(name) {
    const id = randomUUID();
    triggers.set(id, { name, until: Date.now() + 3000 });
    return id;
  }
  const methods = {
    'auth.test': () => ({ user_id: BOT, bot_id: 'B1', team_id: TEAM, url: 'https://team.example/' }),
    'apps.connections.open': () => ({ url: slack.reach(`ws://${http.host}/socket`) }),
    'users.info': ({ user }) => ({
      user: {
        id: user,
        profile: { display_name: user.slice(2).toLowerCase() },
        tz: slack.zones[user],
        team_id: user === userId('outsider') ? 'T2' : TEAM,
        is_restricted: user === userId('guest'),
      },
    }),
    'usergroups.users.list': ({ usergroup }) => ({ users: groups.get(usergroup) ?? [] }),
    'conversations.info': ({ channel }) => ({
      channel: { id: channel, is_member: channel !== slack.closedChannel, is_ext_shared: channel === 'CSHARED' },
    }),
    'conversations.open': ({ users }) => ({ channel: { id: `D${users}` } }),
    'users.conversations'({ user, types }) {
      if (types.includes('mpim') && !slack.scopes.includes('mpim:read')) return { ok: false, error: 'missing_scope' };
      const restricted = { properties: { posting_restricted_to: { type: ['admin'], user: [userId('lead')] } } };
      const joined = Object.entries(CHANNELS)
        .filter(([id]) => (user === BOT ? id !== slack.closedChannel : !slack.absences.has(`${user} ${id}`)))
        .map(([id, name]) => ({ id, name, ...(id === 'CNEWS' && restricted) }));
      const active = [...new Set(written.map(({ channel }) => channel))].map((id) => ({
        id,
        is_im: id.startsWith('D'),
      }));
      return { channels: user ? joined : active };
    },
    'blocks.validate'({ blocks, view }) {
      const faults = view
        ? slackViewViolations(JSON.parse(view))
        : slackViolations({ text: '-', blocks: JSON.parse(blocks) });
      const errors = [...faults, ...(isRefused(blocks) ? ['unsupported type'] : [])].map((message) => ({
        message,
        pointer: '/0',
      }));
      return errors.length > 0 ? { ok: false, error: 'invalid_blocks', errors } : {};
    },
    'views.publish'({ user_id, view }) {
      const { blocks } = JSON.parse(view);
      slack.homes[user_id] = show({}, { text: '-', blocks: JSON.stringify(blocks) });
    },
    'reactions.add': ({ timestamp }) => void slack.nods.push(timestamp),
    'files.info': ({ file }) => ({ file: { url_private_download: `${http.url}/files/${file}` } }),
    'files.getUploadURLExternal'({ filename }) {
      if (!slack.scopes.includes('files:write')) return { ok: false, error: 'missing_scope' };
      const id = `F${++counter}`;
      files.set(id, { name: filename });
      return { file_id: id, upload_url: `${http.url}/upload/${id}` };
    },
    'files.completeUploadExternal'(fields) {
      const file = files.get(JSON.parse(fields.files)[0].id);
      slack.posts.push(show({ id: newTs(), channel: fields.channel_id, replyTo: fields.thread_ts, file }, fields));
    },
    'views.open'(fields) {
      const { name, until = 0 } = triggers.get(fields.trigger_id) ?? {};
      triggers.delete(fields.trigger_id);
      if (Date.now() > until) return { ok: false, error: 'expired_trigger_id' };
      const view = JSON.parse(fields.view);
      violations.push(...slackViewViolations(view));
      const fieldOf = ({ block_id, element, optional }) => [
        block_id,
        {
          value: element.initial_value ?? element.initial_option?.value ?? '',
          options: element.options?.map(({ value }) => value),
          required: !optional,
        },
      ];
      slack.dialogs.push({
        name,
        view,
        fields: Object.fromEntries(view.blocks.filter((block) => block.element).map(fieldOf)),
      });
    },
    'conversations.replies': history,
    'conversations.history': history,
    'chat.postMessage'(fields) {
      if (fields.channel === slack.closedChannel) return { ok: false, error: 'not_in_channel' };
      if (isRefused(fields.blocks)) return { ok: false, error: 'invalid_blocks' };
      const post = show({ id: newTs(), channel: fields.channel, replyTo: fields.thread_ts }, fields);
      if (post) slack.posts.push(post);
      return post ? { ts: post.id, channel: post.channel } : { ok: false, error: 'invalid_blocks' };
    },
    'chat.update'(fields) {
      slack.edits += 1;
      const post = slack.posts.findLast(({ id, channel }) => id === fields.ts && channel === fields.channel);
      const blocks = JSON.parse(fields.blocks);
      if (Buffer.byteLength(fields.text) > 4000) return { ok: false, error: 'msg_too_long' };
      if (isRefused(fields.blocks)) return { ok: false, error: 'invalid_blocks' };
      if (post && hasRichText(post.blocks) && blocks.length > 0 && !hasRichText(blocks))
        return { ok: false, error: 'block_mismatch' };
      return post && show(post, fields) ? {} : { ok: false, error: 'message_not_found' };
    },
    'chat.postEphemeral'(fields) {
      slack.notices.push(show({ to: `slack:${fields.user}` }, fields));
      return {};
    },
  };
  const http = await serve(async (request) => {
    const { path, headers, body } = request;
    const [, area, id] = path.split('/');
    const redirect = (location) => ({ status: 302, headers: { location } });
    if (area === '') return { text: 'Sign in to Slack' };
    if (area === 'files' || area === 'files-origin') {
      if (headers.authorization !== `Bearer ${TOKEN}` || !slack.scopes.includes('files:read'))
        return redirect('/?redir=file');
      return slack.isGrid && area === 'files' ? redirect(`/files-origin/${id}`) : { text: files.get(id).text };
    }
    if (area === 'upload') {
      files.get(id).text = await (await formOf(request)).get('body').text();
      return { text: 'OK' };
    }
    const method = methods[path.replace('/api/', '')] ?? (() => ({ ok: false, error: 'unknown_method' }));
    const known = [`Bearer ${TOKEN}`, 'Bearer xapp-test-token'].includes(headers.authorization);
    return {
      headers: { 'x-oauth-scopes': slack.scopes.join(',') },
      json: known
        ? { ok: true, ...method(Object.fromEntries(new URLSearchParams(body))) }
        : { ok: false, error: 'invalid_auth' },
    };
  });

  const sockets = new WebSocketServer({ server: http.server, autoPong: false });
  const acks = new Map();
  sockets.on('connection', (socket) => {
    socket.on('error', () => {});
    socket.on('message', (data) => acks.get(JSON.parse(data).envelope_id)?.(JSON.parse(data).payload ?? {}));
    socket.on('ping', (data) => socket.deaf || socket.pong(data));
    socket.send(JSON.stringify({ type: 'hello', num_connections: sockets.clients.size + slack.otherConnections }));
  });
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
    expect(violations).toEqual([]);
  });

  /** Resolves to the acknowledgement, or to undefined if there is none within Slack's three seconds. */
  async function deliver(type, payload, { retry = 0, secret } = {}) {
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
    const response = await fetch(`http://127.0.0.1:${ports[counter % ports.length]}/slack/events`, {
      method: 'POST',
      body,
      headers: {
        'content-type': type === 'events_api' ? 'application/json' : 'application/x-www-form-urlencoded',
        ...signed(body, secret),
        ...(retry > 0 && { 'x-slack-retry-num': retry }),
      },
    });
    const text = await response.text();
    return response.ok ? (text.startsWith('{') ? JSON.parse(text) : { text }) : undefined;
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
    dialogs: [],
    nods: [],
    zones: {},
    reach: (address) => address,
    homes: {},
    tolerated: [],
    refusedBlocks: [],
    absences: new Set(),
    isGrid: false,
    edits: 0,
    scopes: Object.keys(SCOPES),
    otherConnections: 0,
    channel: 'C1',
    otherChannel: 'C2',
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
    leave: (name, channel) => slack.absences.add(`${userId(name)} ${channel}`),
    /** Resolves to App Home as the person then sees it. */
    async openHome(name) {
      const user = userId(name);
      slack.homes[user] = undefined;
      await slack.event({ type: 'app_home_opened', user, channel: slack.directChannel(name), tab: 'home' });
      await expect.poll(() => slack.homes[user]).toBeDefined();
      return slack.homes[user];
    },
    /** Runs the bot on what `write` gave. */
    shortcut(name, { id }) {
      const { channel, ...message } = written.find(({ ts }) => ts === id);
      const user = { id: userId(name), team_id: TEAM };
      const where = { team: { id: TEAM }, user, channel: { id: channel }, message };
      return deliver('interactive', {
        type: 'message_action',
        callback_id: 'skillbot',
        trigger_id: trigger(name),
        ...where,
      });
    },
    /** Sends HTTP events to these bots from now on. */
    route: (...bots) => ports.splice(0, ports.length, ...bots.map((bot) => bot.port)),
    event(event, options = {}) {
      const is_ext_shared_channel = event.channel === 'CSHARED';
      const envelope = { type: 'event_callback', team_id: TEAM, event_id: randomUUID(), is_ext_shared_channel, event };
      return deliver('events_api', envelope, options);
    },
    /** A message that has not been delivered yet. */
    compose(name, text, { direct = false, channel = 'C1', thread, at, attach = {} } = {}) {
      const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
      const where = direct
        ? { type: 'message', channel_type: 'im', channel: slack.directChannel(name), text: escaped }
        : { type: 'app_mention', channel, text: `<@${BOT}> ${escaped}`, thread_ts: thread?.id };
      const attached = Object.entries(attach).map(([name, text]) => {
        const id = `F${++counter}`;
        files.set(id, { name, text });
        return { id, name, size: text.length, url_private_download: `${http.url}/files/${id}` };
      });
      const event = {
        user: userId(name),
        ts: newTs(at),
        ...where,
        ...(attached.length > 0 && { subtype: 'file_share', files: attached }),
      };
      return { id: event.ts, event, send: (retry) => slack.event(event, { retry }) };
    },
    /** A message that is in the history, and was never delivered. */
    miss: (...what) => written.push(slack.compose(...what).event),
    /** What someone wrote in a channel or a thread, and not to the bot. `monitor` is another bot. */
    write(name, text, options) {
      const { id, event } = slack.compose(name, '', options);
      const body =
        name === 'monitor' ? { user: undefined, bot_id: 'BMON', text: '', attachments: [{ text }] } : { text };
      written.push({ ...event, type: 'message', ...body });
      return { id, send: () => slack.event(written.at(-1)) };
    },
    /** A message to the bot that forwards someone else's. */
    forward(name, text, forwarded) {
      return slack.event({ ...slack.compose(name, text).event, attachments: [{ is_share: true, text: forwarded }] });
    },
    paste(name, text, rows) {
      const table = { type: 'table', rows: rows.map((row) => row.map((text) => ({ type: 'raw_text', text }))) };
      return slack.event({ ...slack.compose(name, text).event, attachments: [{ blocks: [table] }] });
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
        trigger_id: trigger(name),
      }),
    /** A skill's own command. */
    slash: (name, command, args = {}) =>
      slack.command(
        name,
        Object.entries(args)
          .map(([key, value]) => `${key}=${JSON.stringify(`${value}`)}`)
          .join(' '),
        { command: `/${command}` },
      ),
    /** Resolves to the errors by field, and the dialog as the person then has it. */
    async submit(dialog, entered) {
      const fields = Object.entries(dialog.fields).map(([key, field]) => [
        key,
        { ...field, value: entered[key] ?? field.value },
      ]);
      const input = ({ value, options }) =>
        options ? { selected_option: value ? { value } : null } : { value: value || null };
      const values = Object.fromEntries(fields.map(([key, field]) => [key, { value: input(field) }]));
      const { errors, view } = await deliver('interactive', {
        type: 'view_submission',
        team: { id: TEAM },
        user: { id: userId(dialog.name), team_id: TEAM },
        view: { ...dialog.view, id: 'V1', state: { values } },
      });
      if (view) slack.notices.push({ to: slack.id(dialog.name), text: view.blocks[0].text.text });
      return { errors, dialog: { ...dialog, fields: Object.fromEntries(fields) } };
    },
    click: (name, post, label) =>
      deliver('interactive', {
        type: 'block_actions',
        trigger_id: trigger(name),
        team: { id: TEAM },
        user: { id: userId(name), team_id: TEAM },
        channel: { id: post.channel },
        message: { ts: post.id, thread_ts: post.replyTo },
        actions: [post.buttons[label]],
      }),
  };
  return slack;
}
