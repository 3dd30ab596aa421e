import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { ConfigError, reasonOf } from '../core/base/errors.ts';

export interface Listening {
  port: number;
  /** Takes no new connections. */
  pause(): void;
  close(): void;
}

/** `settings` names the variables to change if the address is taken. */
export async function listen(
  listener: RequestListener,
  host: string,
  port: number,
  settings: string,
): Promise<Listening> {
  const server = createServer(listener);
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    throw new ConfigError(`Cannot listen on ${host}:${port}: ${reasonOf(error)}. Change ${settings}.`);
  }
  const address = server.address();
  return {
    port: typeof address === 'object' && address ? address.port : port,
    pause: () => void server.close(),
    close: () => server.close().closeAllConnections(),
  };
}
