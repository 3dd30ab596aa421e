// `skillbot doctor` connects through this file too.
import { BlockList, isIP, Socket } from 'node:net';
import { createTransport, type SMTPTransportOptions } from 'nodemailer';

const CONNECT_TIMEOUT_MS = 10_000;

export const TLS_FIX = 'Turn on STARTTLS at the mail server, or use smtps:// and its TLS port in SMTP_URL.';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

const isLoopback = (host = '') =>
  host.toLowerCase() === 'localhost' || LOOPBACK.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4');

/** A transport for one connection, which signs in without TLS only on loopback. */
export function openTransport(url: string, given: SMTPTransportOptions = {}) {
  // A pool resends after a dropped connection, and another logger would replace the caller's.
  const server = new URL(url);
  for (const option of ['pool', 'logger', 'transactionLog']) server.searchParams.delete(option);
  const options = {
    url: server.href,
    // Given no socket, nodemailer connects to whatever DNS says `localhost` is.
    socket: new Socket(),
    connectionTimeout: CONNECT_TIMEOUT_MS,
    greetingTimeout: CONNECT_TIMEOUT_MS,
    ...given,
  };
  // Go by nodemailer's own reading of the URL: `service` replaces the host, and a proxy has its own loopback.
  const transport = createTransport(options);
  const { auth, host, proxy } = transport.options;
  if (!auth || (isLoopback(host) && !proxy)) return transport;
  // These take precedence over the URL's query.
  return createTransport({ ...options, requireTLS: true, ignoreTLS: false, opportunisticTLS: false });
}

/** The cause in plain words, if the server refused STARTTLS or the EHLO that must come before it. */
export function tlsRefusal(error: unknown): string | undefined {
  if (!(error instanceof Error && 'command' in error && 'response' in error)) return undefined;
  const refused = error.command === 'STARTTLS' || (error.command === 'EHLO' && error.message.includes('STARTTLS'));
  return refused ? `the mail server would not start TLS (${error.response}), so no password was sent` : undefined;
}
