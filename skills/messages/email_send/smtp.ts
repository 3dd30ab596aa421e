import { Socket } from 'node:net';
import { SkillError, z } from 'skillbot';
import { openTransport, TLS_FIX, tlsRefusal } from './transport.ts';

export interface Mail {
  from: string;
  to: string[];
  cc: string[];
  subject: string;
  text: string;
  attachments?: { filename: string; content: Buffer }[];
}

const Refusal = z.object({ responseCode: z.number().min(400) });
const AllRejected = z.object({ rejected: z.array(z.string()).min(1) });

/** Throws `unknown` only when the server may have taken the mail. */
export async function send(url: string, mail: Mail, signal: AbortSignal) {
  // Errors look the same in every phase. Only the log shows whether the server had asked for the text (354).
  let handedOver = false;
  const watch = (entry: { tnx?: string }, text: unknown) => {
    handedOver ||= entry.tnx === 'server' && String(text).startsWith('354');
  };
  // Our own socket, so that nothing goes out after a time-out or a cancellation.
  const socket = new Socket().on('connect', () => signal.aborted && socket.destroy());
  signal.addEventListener('abort', () => socket.destroy());
  const transport = openTransport(url, {
    socket,
    transactionLog: true,
    logger: { trace: watch, debug: watch, info: watch, warn: watch, error: watch, fatal: watch },
  });
  try {
    const { accepted, rejected } = await transport.sendMail(mail);
    return { accepted: accepted.map(String), rejected: rejected.map(String) };
  } catch (error) {
    const noTls = tlsRefusal(error);
    if (noTls) throw new SkillError('error', `The mail was not sent: ${noTls}. For an admin: ${TLS_FIX}`);
    const reason = error instanceof Error ? error.message : String(error);
    const rejected = AllRejected.safeParse(error).data?.rejected.join(', ');
    if (rejected && !handedOver) throw new SkillError('invalid', `The mail was not sent to ${rejected}: ${reason}`);
    if (Refusal.safeParse(error).success) throw new SkillError('error', `The mail was not sent: ${reason}`);
    if (!handedOver) throw new SkillError('unavailable', `The mail was not sent: ${reason}`);
    throw new SkillError('unknown', 'The mail server took the text but did not confirm it, so it may have been sent.');
  } finally {
    transport.close();
  }
}
