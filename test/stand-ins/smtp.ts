import { once } from 'node:events';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';

const SMTP_PASSWORD = 'plain-test-value-81';

/**
 * A real SMTP server. Set `fault` to 'drop-early', 'drop' (take the mail, close before the 250), 'hang' (take it,
 * never answer) or 'refuse'. Those in `next` apply to one mail each. Addresses that begin with "nobody" are rejected.
 */
export async function startSmtp() {
  const smtp = { mails: [], fault: undefined, next: [] };
  function drop({ id }) {
    for (const connection of server.connections) if (connection.id === id) connection._socket.destroy();
  }
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: ({ password }, _, done) =>
      password === SMTP_PASSWORD ? done(null, { user: 'bot' }) : done(new Error('No')),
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
  const SMTP_URL = `smtp://bot:${SMTP_PASSWORD}@127.0.0.1:${server.server.address().port}`;
  return Object.assign(smtp, { env: { SMTP_URL } });
}
