import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { createServer } from 'node:tls';
import { onTestFinished } from 'vitest';
import { certificateIn } from '../support/certificate.ts';
import { tempFolder } from '../support/project.ts';
import { serve } from './loopback.ts';

export const BEHIND_PROXY = 'service.test';

/**
 * A proxy that is the only way to `https://service.test:PORT`, which is the loopback server on that port behind TLS.
 * That name resolves nowhere.
 */
export async function startProxy(credentials) {
  const { key, cert } = certificateIn(tempFolder(), BEHIND_PROXY);
  const { server, host } = await serve(() => ({ status: 403 }));
  const sockets = [];
  server.on('connect', ({ url, headers }, socket) => {
    const [name, port] = url.split(':');
    sockets.push(socket.on('error', () => {}));
    if (name !== BEHIND_PROXY || headers['proxy-authorization'] !== `Basic ${btoa(credentials)}`)
      return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (secure) => {
      const target = connect(port, '127.0.0.1');
      for (const end of [secure, target]) end.on('error', () => {});
      secure.pipe(target).pipe(secure);
    }).emit('connection', socket);
  });
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
  });
  return {
    url: `http://${credentials}@${host}`,
    cert,
    /** An address of a loopback server as it is reached from behind the proxy. */
    behind: (address) => address.replace('://127.0.0.1', `s://${BEHIND_PROXY}`),
  };
}
