import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { DEFAULT_LEASE_MS } from '../../core/resources.ts';
import { freePort } from '../stand-ins/loopback.ts';
import { spawnCommand } from '../support/bot.ts';

/** Processes that are started again whenever they end, as under systemd, and the harm that can be done to them. */
export async function startFleet(project, env, { roles, redis, leaseMs = DEFAULT_LEASE_MS, main }) {
  let over = false;
  const members = [];
  const fleet = { members, crashes: [], harms: {} };
  let halt;
  for (const role of roles) members.push({ role, port: await freePort() });
  for (const member of members) {
    void (async () => {
      while (!over) {
        await halt;
        member.command = spawnCommand(
          project,
          ['start', '--role', member.role],
          { ...env, MAIN: main, PORT: `${member.port}`, SKILLBOT_LEASE: `${leaseMs}ms` },
          false,
        );
        const { code, stderr } = await member.command.ended;
        const { signalCode } = member.command.child;
        const wasMeant =
          code === 0 ||
          ['SIGKILL', 'SIGTERM'].includes(signalCode) ||
          /Cannot use Redis|Stream isn't writeable|Connection is closed/.test(stderr.slice(-300));
        if (!wasMeant) fleet.crashes.push({ code, signalCode, stderr: stderr.slice(-2000) });
      }
    })();
  }
  onTestFinished(() => {
    over = true;
    return Promise.all(members.map(({ command }) => command.kill()));
  });

  const isReady = ({ port }) =>
    fetch(`http://127.0.0.1:${port}/readyz`).then(
      ({ ok }) => ok,
      () => false,
    );
  fleet.ready = async () => {
    for (const member of members) while (!(await isReady(member))) await sleep(100);
  };
  /** As the changelog says: all processes stop before the first of the new version starts. */
  fleet.upgrade = async (between) => {
    halt = Promise.all(members.map(({ command }, at) => command.kill(at % 2 ? 'SIGTERM' : 'SIGKILL'))).then(between);
    main = undefined;
    await halt;
  };
  fleet.harms = {
    kill: ({ command }) => command.kill('SIGKILL'),
    terminate: ({ command }) => command.kill('SIGTERM'),
    async freeze({ command: { child } }) {
      child.kill('SIGSTOP');
      await sleep(leaseMs * 1.25);
      child.kill('SIGCONT');
    },
    ...(redis && {
      restartRedis: () => redis.stop().then(() => redis.start()),
      cutRedis: () => redis.cli('client', 'kill', 'type', 'normal'),
    }),
  };
  return fleet;
}
