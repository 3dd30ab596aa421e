import { once } from 'node:events';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { onTestFinished } from 'vitest';

export const SMTP_PASSWORD = 'plain-test-value-81';

/**
 * A real SMTP server. Set `fault` to 'drop-early', 'drop' (take the mail, close before the 250), 'hang' (take it,
 * never answer) or 'refuse'. Addresses that begin with "nobody" are rejected.
 */
export async function startSmtp() {
  const smtp = { mails: [], fault: undefined };
  const dropAll = () => {
    for (const connection of server.connections) connection._socket.destroy();
  };
  const server = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth: ({ password }, _, done) =>
      password === SMTP_PASSWORD ? done(null, { user: 'bot' }) : done(new Error('No')),
    onMailFrom: (_address, _session, done) => (smtp.fault === 'drop-early' ? dropAll() : done()),
    onRcptTo: ({ address }, _, done) => done(address.startsWith('nobody') ? new Error('No such user') : undefined),
    async onData(stream, { envelope }, done) {
      const mail = await simpleParser(stream);
      if (smtp.fault === 'refuse') return done(Object.assign(new Error('Looks like spam'), { responseCode: 554 }));
      smtp.mails.push(Object.assign(mail, { recipients: envelope.rcptTo.map(({ address }) => address) }));
      if (smtp.fault === 'drop') dropAll();
      else if (smtp.fault !== 'hang') done();
    },
  });
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => new Promise((resolve) => server.close(resolve)));
  const SMTP_URL = `smtp://bot:${SMTP_PASSWORD}@127.0.0.1:${server.server.address().port}`;
  return Object.assign(smtp, { env: { SMTP_URL } });
}
