import { defineSkill, z } from 'skillbot';
import { addressesIn, knownAmong, withoutInvented } from './addresses.ts';

const INSTRUCTIONS = `You draft e-mails. The input is JSON: a "request", the "addresses" that the person gave, and perhaps an
earlier "draft" with a "change". If there is a draft, make that change and keep all the rest.
Write plain text with no Markdown, in the language of the request, and keep it brief.
State only facts that you were given. Do not make up names, dates or a signature.
"to" and "cc" list the recipients, taken from "addresses" alone. Use an empty list where there are none.`;

const Draft = z.object({
  to: z.array(z.string()).optional(),
  cc: z.array(z.string()).optional(),
  subject: z.string().trim().min(1).max(300),
  body: z.string().trim().min(1),
});

export default defineSkill({
  input: z.object({
    request: z
      .string()
      .trim()
      .min(1, 'say what the mail is about')
      .max(8000, 'use at most 8,000 characters')
      .describe('whom the mail is for and what it should say, in the person’s own words'),
  }),
  output: Draft,
  async run({ request }, { model, previous, text }) {
    const draft = Draft.safeParse(previous?.data).data;
    // Outside an explicit call a model may have filled in `request`, so its addresses prove nothing.
    const typed = !previous && /^[/!]email_draft\b/i.test(text) ? request : text;
    const sources = [typed, previous?.change, draft?.to, draft?.cc, draft?.subject, draft?.body];
    const addresses = [...new Set(addressesIn(sources.flat().join('\n')))];

    const written = await model.json(Draft, {
      instructions: INSTRUCTIONS,
      input: JSON.stringify({ request, addresses, draft, change: previous?.change || undefined }),
      maxTokens: 1500,
    });
    const to = knownAmong(addresses, written.to ?? draft?.to ?? []);
    const cc = knownAmong(addresses, written.cc ?? draft?.cc ?? []).filter((address) => !to.includes(address));
    return {
      ...(to.length > 0 && { to }),
      ...(cc.length > 0 && { cc }),
      subject: withoutInvented(addresses, written.subject).replace(/\s+/g, ' '),
      body: withoutInvented(addresses, written.body),
    };
  },
  reply({ to, cc, subject, body }) {
    const headers = [`To: ${to?.join(', ') ?? '(no address yet)'}`, ...(cc ? [`Cc: ${cc.join(', ')}`] : [])];
    return [
      { code: [...headers, `Subject: ${subject}`, '', body].join('\n') },
      'This is a draft, and nothing was sent. Tell me what to change.',
    ];
  },
});
