import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { Agent, createServer, request } from 'node:http';
import { text as textOf } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { freePort } from '../stand-ins/loopback.ts';
import { SLACK_OVER_HTTP, signed } from '../stand-ins/slack.ts';

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

const STATUS = /^(Working on it|Waiting for its turn)/;

/** A Slack that checks and keeps nothing, so that as little as possible of the machine goes to it. */
export async function startLoad() {
  const waiting = new Map();
  const agent = new Agent({ keepAlive: true, timeout: 4000 });
  let count = 0;
  let onPost;
  const server = createServer(async (incoming, outgoing) => {
    const fields = new URLSearchParams(await textOf(incoming));
    const words = fields.get('text') ?? fields.get('markdown_text');
    if (words) waiting.get(fields.get('thread_ts') ?? fields.get('ts'))?.(words);
    if (words) onPost?.(words);
    const user = { id: fields.get('user'), name: 'user', team_id: 'T1', profile: {} };
    const identity = { user_id: 'UBOT', bot_id: 'B1', team_id: 'T1' };
    outgoing.writeHead(200, { 'content-type': 'application/json' });
    // A post takes its thread's ts, so that an edit of it is known too.
    outgoing.end(
      JSON.stringify({
        ok: true,
        ...identity,
        user,
        ts: fields.get('thread_ts') ?? `1.${++count}`,
        channel: { id: 'C1' },
      }),
    );
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const env = { ...SLACK_OVER_HTTP, SLACK_API_URL: `http://127.0.0.1:${server.address().port}/api/` };

  /** Resolves, once "pong" is posted or with `text` any answer, to how long the acknowledgement took. */
  async function mention(port, user = 0, text = undefined) {
    const ts = `${Math.floor(Date.now() / 1000)}.${`${++count}`.padStart(6, '0')}`;
    const event = {
      type: 'app_mention',
      user: `U${user}`,
      channel: 'C1',
      text: `<@UBOT> ${text?.(count) ?? 'ping'}`,
      ts,
    };
    const envelope = { type: 'event_callback', team_id: 'T1', event_id: ts, is_ext_shared_channel: false, event };
    const body = JSON.stringify(envelope);
    const replied = new Promise((resolve) =>
      waiting.set(ts, (words) => (text ? !STATUS.test(words) : words === 'pong') && resolve()),
    );
    const sentAt = performance.now();
    const headers = { 'content-type': 'application/json', ...signed(body) };
    const sent = request({ host: '127.0.0.1', port, path: '/slack/events', method: 'POST', headers, agent }).end(body);
    const [response] = await once(sent, 'response');
    const ackMs = performance.now() - sentAt;
    if (response.resume().statusCode !== 200) throw new Error(`HTTP ${response.statusCode}`);
    await replied;
    waiting.delete(ts);
    return ackMs;
  }

  return {
    /** Resolves once so many posts have had this text. */
    next: (text, posts = 1) =>
      new Promise((resolve) => {
        onPost = (words) => words.includes(text) && --posts === 0 && resolve();
      }),
    /** Starts a Node program, and resolves when it has answered a first message or, with `listens: false`, has a port. */
    async start(args, { cwd, listens = true, ...variables } = {}) {
      const port = await freePort();
      const own = { PATH: process.env.PATH, SKILLBOT_EMBEDDINGS: 'off', ...env, ...variables, PORT: port };
      const startedAt = performance.now();
      const child = spawn(process.execPath, args, {
        cwd,
        env: own,
        stdio: 'ignore',
      });
      const stop = () => child.kill('SIGKILL');
      onTestFinished(stop);
      const ready = async () => (await fetch(`http://127.0.0.1:${port}/readyz`)).ok || Promise.reject();
      while (
        await (listens ? mention(port, 0, () => '!help') : ready()).then(
          () => false,
          () => true,
        )
      ) {
        if (child.exitCode !== null) throw new Error(`${args} has exited`);
        await sleep(10);
      }
      const residentMb = () => Math.round(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${child.pid}/status`))[1] / 1024);
      return { port, child, stop, residentMb, firstReplyMs: Math.round(performance.now() - startedAt) };
    },
    /** `people` each send a message, wait for its reply, and send the next. */
    async run({ port, text }, messages, people = 50) {
      const acks = [];
      let left = messages;
      const startedAt = performance.now();
      await Promise.all(
        Array.from({ length: people }, async (_, user) => {
          while (left-- > 0) acks.push(await mention(port, user, text));
        }),
      );
      return { perSecond: (1000 * messages) / (performance.now() - startedAt), acks };
    },
  };
}
