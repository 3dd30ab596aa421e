import { defineSkill, SkillError, z } from 'skillbot';
import settings from './settings.ts';
import { send } from './smtp.ts';

export default defineSkill({
  input: z.object({
    to: z.array(z.email()).min(1).max(50).describe('the e-mail addresses of the recipients'),
    subject: z
      .string()
      .min(1)
      .max(300)
      .regex(/^[^\r\n]*$/, 'must be one line')
      .describe('a short subject line'),
    body: z.string().min(1).describe('the text of the mail'),
  }),
  output: z.object({ accepted: z.array(z.string()), rejected: z.array(z.string()) }),
  settings,
  prepare({ to, subject, body }, { settings: { from, domains } }) {
    if (!from) throw new SkillError('refused', 'No sender is set. An admin can add settings.from in the registry.');
    const outside = to.find((address) => !domains.includes(address.split('@')[1]?.toLowerCase() ?? ''));
    if (outside) throw new SkillError('refused', `${outside} is not in a domain that I may write to.`);
    const preview = `From: ${from}\nTo: ${to.join(', ')}\nSubject: ${subject}\n\n${body}`;
    return { action: { from, to, subject, text: body }, preview };
  },
  async run(mail, { secrets, signal }) {
    const data = await send(secrets.SMTP_URL ?? '', mail, signal);
    if (data.rejected.length === 0) return data;
    return { status: 'partial' as const, data, error: `the mail server refused ${data.rejected.join(', ')}.` };
  },
  reply: ({ accepted }) => `Sent to ${accepted.join(', ')}.`,
});
