import { defineSkill, file, SkillError, z } from 'skillbot';
import { addresses, domainOf } from './addresses.ts';
import { freeze } from './attachments.ts';
import { cardFor } from './card.ts';
import settings from './settings.ts';
import { send } from './smtp.ts';

const MAX_RECIPIENTS = 50;

export default defineSkill({
  input: z.object({
    to: addresses(1).describe('the e-mail addresses of the recipients'),
    subject: z
      .string()
      .trim()
      .min(1, 'give a subject')
      .max(300, 'use at most 300 characters')
      .regex(/^[^\r\n]*$/, 'must be one line')
      .describe('a short subject line'),
    body: z
      .string()
      .regex(/\S/, 'give the text of the mail')
      .max(20_000, 'use at most 20,000 characters, and attach the rest')
      .describe('the text of the mail'),
    cc: addresses(0).optional().describe('the e-mail addresses that get a copy'),
    attachments: z.array(file()).max(10, 'attach at most 10 files').optional().describe('the files to attach'),
  }),
  output: z.object({ accepted: z.array(z.string()), rejected: z.array(z.string()) }),
  settings,
  async prepare({ to, cc = [], subject, body, attachments: names = [] }, { settings: { from, domains }, files }) {
    if (!from) throw new SkillError('refused', 'No sender is set. An admin can add settings.from in the registry.');
    const recipients = [...to, ...cc];
    if (recipients.length > MAX_RECIPIENTS)
      throw new SkillError('invalid', `A mail can have at most ${MAX_RECIPIENTS} recipients.`);
    const unlisted = recipients.find((address) => !domains.includes(domainOf(address)));
    if (unlisted) throw new SkillError('refused', `${unlisted} is not in a domain that I may write to.`);
    const mail = { from, to, cc, subject, text: body };
    const attachments = await freeze(names, files);
    return { action: { mail, attachments }, preview: cardFor(mail, attachments) };
  },
  async run({ mail, attachments }, { secrets, signal, files }) {
    const contents = await Promise.all(
      attachments.map(async (each) => ({ filename: each.name, content: await files.bytesOf(each) })),
    );
    const data = await send(secrets.SMTP_URL ?? '', { ...mail, attachments: contents }, signal);
    if (data.rejected.length === 0) return data;
    return { status: 'partial' as const, data, error: `the mail server refused ${data.rejected.join(', ')}.` };
  },
  reply: ({ accepted }) => `Sent to ${accepted.join(', ')}.`,
});
