import type { Attachment } from 'skillbot';
import { domainOf } from './addresses.ts';
import type { Mail } from './smtp.ts';

/** The body comes last, so that it cannot pose as one of the other lines. */
export function cardFor({ from, to, cc, subject, text }: Mail, attachments: Attachment[]): string {
  const home = domainOf(from);
  const flagged = (addresses: string[]) =>
    addresses.map((address) => (domainOf(address) === home ? address : `${address} (outside ${home})`)).join(', ');
  return [
    `From: ${from}`,
    `To: ${flagged(to)}`,
    ...(cc.length > 0 ? [`Cc: ${flagged(cc)}`] : []),
    `Subject: ${subject}`,
    ...attachments.map(
      ({ name, size, source }) => `Attachment: ${name} (${size.toLocaleString('en')} bytes, ${source})`,
    ),
    '',
    text,
  ].join('\n');
}
