import { fstatSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { TerminalChat } from '../../bots/terminal/chat.ts';
import { hasDoors } from '../../core/skill/doors.ts';
import type { Role } from '../choices.ts';
import { openGuarded } from '../guard.ts';
import type { GlobalOptions } from '../output.ts';
import { startServer } from '../server.ts';

/** What is still running after this is taken up by the next process, as after a crash. */
const DRAIN_MS = 25_000;

export async function start({ role, ...options }: GlobalOptions & { role: Role }): Promise<undefined> {
  // On a large machine V8 lets garbage grow to three times what is in use before it collects.
  setFlagsFromString('--heap-growing-percent=50');
  const server = await startServer(await openGuarded({ ...options, serving: true }), { role });
  const { log, registry } = server.core;

  const { stdin, stdout } = process;
  if (server.platforms.length === 0 && (stdin.isTTY || !hasDoors(registry))) {
    // As under a service manager, where an exit in silence would only start it again.
    if (!stdin.isTTY && fstatSync(0).isCharacterDevice())
      log.warn('No platform has a token, and there is no terminal.');
    const chat = new TerminalChat(server.core, stdin, stdout, Boolean(stdin.isTTY && stdout.isTTY));
    process.on('SIGINT', () => chat.interrupt()).once('SIGTERM', () => chat.close());
    await chat.run();
  } else {
    await new Promise((resolve, reject) => {
      process.once('SIGINT', resolve).once('SIGTERM', resolve);
      server.connected.catch(reject);
    });
    log.info('Stopping');
  }
  await Promise.race([server.stop(), sleep(DRAIN_MS)]);
}
