import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, inject, onTestFinished } from 'vitest';
import { reportOf } from '../../bots/terminal/report.ts';
import { settle } from '../../bots/terminal/settle.ts';
import { terminalMessage } from '../../bots/terminal/surface.ts';
import { openProject } from '../../cli/project.ts';
import { startServer } from '../../cli/server.ts';
import { plainText } from '../../core/content.ts';
import { answer } from '../../core/request/answer.ts';
import { readAudit } from '../../core/request/audit.ts';
import { receive } from '../../core/request/inbox.ts';
import { indexes } from '../../core/request/storage.ts';
import { freePort } from '../stand-ins/loopback.ts';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Nothing of the developer's own environment, which may hold real tokens. */
const baseEnv = { PATH: process.env.PATH, SKILLBOT_EMBEDDINGS: 'off' };

export const WITH_ENCODERS = { SKILLBOT_EMBEDDINGS: '' };

/** The whole bot in this process, with a clock that the test can put forward. */
export async function startBot(project, env = {}, clock = { ahead: 0 }) {
  const logs = [];
  const variables = { ...baseEnv, PORT: '0', ...env };
  const opened = await openProject({
    registry: project.registry,
    variables,
    logOutput: { write: (line) => logs.push(line) },
  });
  const server = await startServer(opened, { now: () => Date.now() + clock.ahead });
  let stopped;
  const stop = () => {
    stopped ??= server.stop();
    return stopped;
  };
  onTestFinished(stop);
  await server.connected;
  const { runtime } = server;
  const status = async (id) => reportOf(runtime, await settle(runtime, id));

  return {
    runtime,
    logs,
    clock,
    stop,
    status,
    port: server.port,
    consoleUrl: server.consoleUrl,
    audit: () => readAudit(runtime.store),
    async ask(text, { user = 'local', id = randomUUID(), thread = id, sentAt = runtime.now() } = {}) {
      await receive(runtime, terminalMessage({ id, user: `terminal:${user}`, channel: 'test', thread, text, sentAt }));
      return status(id);
    },
    /** The request as it stands afterwards, with the `notice` if the answer was not taken. */
    async answer(report, value, user = 'local') {
      const verdict = await answer(runtime, report.question.id, { user: `terminal:${user}`, value });
      return { ...(await status(report.request_id)), notice: verdict.notice && plainText([verdict.notice]) };
    },
    /** Resolves when no request of the surface has work or a retry ahead of it, so that counts are final. */
    idle: (surface) =>
      expect.poll(() => runtime.store.range(indexes.due(surface), { to: runtime.now() + 120_000 })).toEqual([]),
  };
}

/** The built command, as a process of its own. */
export function spawnCommand(project, args, env = {}, isBrief = args[0] !== 'eval') {
  // A process this brief gains nothing from the optimising compiler, which takes a fifth of its time.
  const flags = isBrief ? ['--no-opt'] : [];
  const child = spawn(process.execPath, [...flags, MAIN, ...args], {
    cwd: project.home,
    env: { ...baseEnv, NODE_COMPILE_CACHE: join(inject('compiled'), 'node'), ...env },
  });
  const closed = once(child, 'close');
  const command = {
    child,
    stdout: '',
    stderr: '',
    ended: closed.then(([code]) => ({ code, stdout: command.stdout, stderr: command.stderr })),
    kill(signal = 'SIGKILL') {
      child.kill(signal);
      return command.ended;
    },
  };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].on('data', (text) => {
      command[stream] += text;
    });
  }
  onTestFinished(() => command.kill());
  return command;
}

export function runCommand(project, args, env = {}, input = '') {
  const command = spawnCommand(project, args, env);
  command.child.stdin.end(input);
  return command.ended;
}

export async function runJson(project, args, env = {}) {
  const { code, stdout } = await runCommand(project, [...args, '--json'], env);
  return { code, ...JSON.parse(stdout) };
}

/** `skillbot start` as a process, once it is ready. */
export async function spawnBot(project, env, ...options) {
  const port = await freePort();
  const command = spawnCommand(project, ['start', ...options], { ...env, PORT: `${port}` });
  const status = () =>
    fetch(`http://127.0.0.1:${port}/readyz`).then(
      (response) => response.status,
      () => command.stderr,
    );
  await expect.poll(status).toBe(200);
  return Object.assign(command, { port });
}
