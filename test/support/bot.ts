import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, inject, onTestFinished } from 'vitest';
import { openProject } from '../../cli/project.ts';
import { startServer } from '../../cli/server.ts';
import { dueIndex, keyOf } from '../../core/engine/records.ts';
import { freePort } from '../stand-ins/loopback.ts';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

/** Nothing of the developer's own environment, which may hold real tokens. */
const baseEnv = { PATH: process.env.PATH, SKILLBOT_EMBEDDINGS: 'off' };

export const WITH_ENCODERS = { SKILLBOT_EMBEDDINGS: '' };

/** For a test that kills a process, and so has to wait for its leases to run out. */
export const SHORT_LEASE = { SKILLBOT_LEASE: '1500ms' };

export const openProjectWith = (project, env, logs = []) =>
  openProject({
    registry: project.registry,
    variables: { ...baseEnv, PORT: '0', ...env },
    logOutput: { write: (line) => logs.push(line) },
  });

/** The whole bot in this process, with a clock that the test can put forward. */
export async function startBot(project, env = {}, clock = { ahead: 0 }) {
  const logs = [];
  const opened = await openProjectWith(project, env, logs);
  const server = await startServer(opened, { now: () => Date.now() + clock.ahead });
  let stopped;
  const stop = () => {
    stopped ??= server.stop();
    return stopped;
  };
  onTestFinished(stop);
  await server.connected;
  const { core } = server;

  return {
    core,
    logs,
    clock,
    stop,
    status: (id) => core.settle(id),
    port: server.port,
    consoleUrl: server.consoleUrl,
    audit: () => core.observe.audit(),
    ask: (text, { user = 'local', id = randomUUID(), ...origin } = {}) =>
      core.ask({ channel: 'test', ...origin, id, user: `terminal:${user}`, text }),
    /** The request as it stands afterwards, with the `notice` if the answer was not taken. */
    async answer(report, value, user = 'local') {
      const verdict = await core.answer(report.question.id, { user: `terminal:${user}`, value });
      return { ...(await core.settle(report.request_id)), notice: verdict.notice };
    },
    /** Resolves when no request of the surface has work or a retry ahead of it, so that counts are final. */
    idle: (surface) => expect.poll(() => core.store.range(dueIndex(surface), { to: core.now() + 120_000 })).toEqual([]),
  };
}

/** Changes a request's stored record behind the bot's back. */
export async function tamper({ store }, id, change) {
  const key = keyOf(id);
  for (let isWritten = false; !isWritten; ) {
    const { value, version } = await store.get(key);
    const record = JSON.parse(value);
    change(record);
    isWritten = await store.commit([{ key, version, value: JSON.stringify(record) }]);
  }
}

/** The built command, as a process of its own. `MAIN` among the variables names another build. */
export function spawnCommand(project, args, { MAIN: main = MAIN, ...env } = {}, isBrief = args[0] !== 'eval') {
  // A process this brief gains nothing from the optimising compiler, which takes a fifth of its time.
  const flags = isBrief ? ['--no-opt'] : [];
  const child = spawn(process.execPath, [...flags, main, ...args], {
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
  const port = env.PORT ?? (await freePort());
  const command = spawnCommand(project, ['start', ...options], { ...env, PORT: `${port}` });
  const status = () =>
    fetch(`http://127.0.0.1:${port}/readyz`).then(
      (response) => response.status,
      () => command.stderr,
    );
  await expect.poll(status).toBe(200);
  return Object.assign(command, { port });
}
