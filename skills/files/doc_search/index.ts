import { defineSkill, request, z } from 'skillbot';
import { answerFrom } from './answer.ts';
import { excerptOf } from './excerpt.ts';
import { search } from './search.ts';

/** Whatever follows is a pasted text, and no longer the question. */
const MAX_QUESTION_LENGTH = 1000;
const MAX_NAMED_FILES = 3;

const Passage = z.object({
  file: z.string(),
  heading: z.string().optional(),
  page: z.int().optional(),
  text: z.string(),
});

const Output = z.object({
  passages: z.array(Passage),
  answer: z.string().optional(),
  unreadable: z.int(),
  unreadable_examples: z.array(z.string()),
  pending: z.int(),
});

export default defineSkill({
  input: z.object({ question: request().describe('the question, as it was asked') }),
  output: Output,
  async run(args, context) {
    const question = args.question.slice(0, MAX_QUESTION_LENGTH).toWellFormed();
    const { entries, unread, unreadable, pending } = await search(question, context);
    const { answer, sources } = await answerFrom(question, entries, context);
    const passages = sources.map(({ file, heading, page, text }) => ({
      file: file.name,
      heading,
      page,
      text: excerptOf(text, question),
    }));
    const examples = unreadable.slice(0, MAX_NAMED_FILES);
    const data = { passages, answer, unreadable: unreadable.length, unreadable_examples: examples, pending };
    return unread > 0 ? { status: 'partial', data, error: `${unread} of the documents are not read yet.` } : data;
  },
  reply(data) {
    const { passages, answer } = data;
    if (passages.length === 0) return ['The documents do not say.', ...gapsOf(data)];
    if (answer) return [`The model’s answer: ${answer}`, `From ${[...new Set(passages.map(placeOf))].join('; ')}`];
    return passages.map((passage) => `${placeOf(passage)}:\n${passage.text}`);
  },
});

function placeOf({ file, heading, page }: z.infer<typeof Passage>): string {
  return [file, heading, page && `page ${page}`].filter(Boolean).join(', ');
}

/** Why an answer may have been missed. */
function gapsOf({ unreadable, unreadable_examples: names, pending }: z.infer<typeof Output>): string[] {
  const more = unreadable > names.length ? ` and ${unreadable - names.length} more` : '';
  return [
    unreadable > 0 ? `I could not read ${names.join(', ')}${more}.` : '',
    pending > 0 ? `I am still indexing, and can find ${pending} of the passages only by their words.` : '',
  ].filter(Boolean);
}
