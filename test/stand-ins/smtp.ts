import { once } from 'node:events';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';
import { serve } from './loopback.ts';

const SMTP_PASSWORD = 'plain-test-value-81';

const TLS = {
  none: { disabledCommands: ['STARTTLS'] },
  'no EHLO': { disabledCommands: ['STARTTLS', 'EHLO'] },
  refused: {},
  starttls: {},
  implicit: { secure: true },
};

/**
 * A real SMTP server. Set `fault` to 'drop-early', 'drop' (take the mail, close before the 250), 'hang' (take it,
 * never answer) or 'refuse'. Those in `next` apply to one mail each. Addresses that begin with "nobody" are rejected.
 * `tls` is a key of TLS, where 'refused' offers STARTTLS and then answers 454. The certificate is self-signed.
 */
export async function startSmtp({ tls = 'none' } = {}) {
  const smtp = { mails: [], signIns: [], fault: undefined, next: [] };
  function drop({ id }) {
    for (const connection of server.connections) if (connection.id === id) connection._socket.destroy();
  }
  const server = new SMTPServer({
    ...TLS[tls],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onConnect(_, done) {
      if (tls === 'refused') for (const connection of server.connections) refuseStartTls(connection);
      done();
    },
    onAuth({ password }, { secure }, done) {
      smtp.signIns.push(secure ? 'encrypted' : 'clear');
      return password === SMTP_PASSWORD ? done(null, { user: 'bot' }) : done(new Error('No'));
    },
    onMailFrom(_, session, done) {
      session.fault = smtp.next.shift() ?? smtp.fault;
      return session.fault === 'drop-early' ? drop(session) : done();
    },
    onRcptTo: ({ address }, _, done) => done(address.startsWith('nobody') ? new Error('No such user') : undefined),
    async onData(stream, session, done) {
      const { envelope, fault } = session;
      const mail = await simpleParser(stream).catch(() => undefined);
      // The sender died in mid-mail.
      if (!mail) return;
      if (fault === 'refuse') return done(Object.assign(new Error('Looks like spam'), { responseCode: 554 }));
      smtp.mails.push(Object.assign(mail, { recipients: envelope.rcptTo.map(({ address }) => address) }));
      if (fault === 'drop') drop(session);
      else if (fault !== 'hang') done();
    },
  });
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  const { port } = server.server.address();
  const urlAt = (host) => `${tls === 'implicit' ? 'smtps' : 'smtp'}://bot:${SMTP_PASSWORD}@${host}`;
  return Object.assign(smtp, {
    env: { SMTP_URL: urlAt(`127.0.0.1:${port}`) },
    urlAt,
    connect: () => connect(port, '127.0.0.1'),
  });
}

function refuseStartTls(connection) {
  connection.handler_STARTTLS = (_, done) => {
    connection.send(454, 'TLS not available');
    done();
  };
}

/** The URL of an HTTP proxy that leads to this server whichever host is asked for, so that it can play a remote one. */
export async function startProxyTo(smtp) {
  const { server, url } = await serve(() => ({ status: 405 }));
  server.on('connect', (_, client) => {
    const upstream = smtp.connect();
    client.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(client, upstream, client, () => {});
  });
  return url;
}
