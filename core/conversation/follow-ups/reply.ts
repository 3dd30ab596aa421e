import { z } from 'zod';
import { parseJson } from '../../base/json.ts';
import { openQuestions } from '../../engine/record.ts';
import { answer } from '../../gate/answer.ts';
import { type Question, spelledOut } from '../../request/record.ts';
import type { StoredRequest } from '../../request/requests.ts';
import { contextOf } from '../context.ts';
import type { ConversationDeps, ConversationStep } from '../deps.ts';
import { courtesyIn } from '../manners.ts';
import { intentOf, says } from './intent.ts';
import { type Arrival, before, isAtPostsOf, predates } from './thread.ts';

/** The options that a plain yes or no picks. */
const MEANT_BY = { yes: ['accept', 'again'], no: ['discard', 'leave'] };

const Reply = z.object({ request: z.string(), question: z.string(), value: z.string() }).nullable();

/** A message answers its sender's open form or choice in the thread, unless it plainly asks for something else. */
export async function replyToQuestion(step: ConversationStep): Promise<boolean> {
  const { deps, origin } = step;
  if (step.request.input.kind === 'button') return false;
  const reply = await step.run({ kind: 'other', id: 'reply', result: Reply }, async () => {
    const open = await questionsHere(deps, step.request);
    return (await answerTo(open, deps, step.request, true)) ?? (courtesyIn(step.text) ? null : passOver(open, deps));
  });
  if (!reply) return false;
  // Once given, the answer closes the question: the link must be stored first, or a crash would make this a new request.
  step.set({ answers: reply.request });
  await step.flush();
  const { user, id: source, attachments } = origin;
  const verdict = await answer(deps, reply.question, { user, value: reply.value, source, attachments });
  if (verdict.kind === 'accepted') return true;
  step.set({ answers: undefined });
  return false;
}

type Open = { stored: StoredRequest; question: Question }[];

async function questionsHere(deps: ConversationDeps, arrival: Arrival): Promise<Open> {
  const open: Open = [];
  for await (const stored of before(deps, arrival, 'open')) {
    const question = openQuestions(stored.request).find(({ kind }) => kind === 'form' || kind === 'choice');
    if (!question || predates(arrival.origin, question.askedAt)) continue;
    if (isAtPostsOf(stored.request, arrival.origin)) open.push({ stored, question });
  }
  return open;
}

/** For a message that need not be for the bot at all. */
export async function questionAnswered(deps: ConversationDeps, arrival: Arrival): Promise<z.infer<typeof Reply>> {
  return answerTo(await questionsHere(deps, arrival), deps, arrival, false);
}

async function answerTo(
  open: Open,
  deps: ConversationDeps,
  arrival: Arrival,
  isForBot: boolean,
): Promise<z.infer<typeof Reply>> {
  if (arrival.input.kind !== 'words') return null;
  const { text } = arrival.input;
  for (const { stored, question } of open) {
    const isOpenForm = question.kind === 'form' && !question.passedOver;
    const value =
      plainAnswer(question, text) ??
      (isOpenForm && (await fillsIn(question, deps, arrival, isForBot)) ? text : undefined);
    if (value !== undefined) return { request: stored.request.origin.id, question: question.id, value };
  }
  return null;
}

/** Whether a message is meant for the form, and is no order, courtesy or request of its own. */
async function fillsIn(
  { form, options }: Question,
  deps: ConversationDeps,
  arrival: Arrival,
  isForBot: boolean,
): Promise<boolean> {
  const { router } = deps.config;
  const text = spelledOut(arrival.input);
  if (!text) return Boolean(arrival.origin.attachments?.length);
  const intent = intentOf(deps, arrival.input);
  if ((intent && !intent.tentative && intent.kind !== 'decide') || router.isCall(text) || courtesyIn(text))
    return false;

  const [understanding, context] = [await router.understanding(), contextOf(deps, arrival)];
  const read = await understanding.valuesIn(text, form?.skill ?? '', options, context);
  const answers = read && options.some((name) => name in read.args || name in read.doubts);
  if (answers && read.isWhole && read.isSure && (isForBot || !read.obstacle)) return true;
  const takesAnyWords = understanding.reader.takesAnyWords(form?.skill ?? '', options);
  if (takesAnyWords && read?.isRequest) return false;
  if (!isForBot) return takesAnyWords;

  const {
    verdict,
    candidates: [best],
  } = await router.route(text, context);
  if (verdict !== 'sure' || !best || best.skill === form?.skill) return true;
  // Free text may well be about what another skill does: "the logs are too noisy".
  const { picks } = await router.interpret([{ skill: best.skill, text }], context);
  return takesAnyWords && !text.endsWith('?') && picks.some(({ loose }) => loose);
}

/** What can only be meant as an answer: one of the options, a field by its name, or JSON for the only field. */
function plainAnswer({ kind, options, form }: Question, text: string): string | undefined {
  if (kind === 'form' && options.some((field) => text.startsWith(`${field}=`))) return text;
  if (kind === 'form' && options.length === 1 && /^[[{]/.test(text) && parseJson(text) !== undefined) return text;
  const offered = kind === 'choice' ? options : (form?.choices ?? []);
  const isOnly = kind === 'choice' && options.length === 1 ? options : [];
  const meant = [
    text.toLowerCase(),
    ...(says(text, 'yes') ? [...MEANT_BY.yes, ...isOnly] : []),
    ...(says(text, 'no') ? MEANT_BY.no : []),
  ];
  return offered.find((option) => meant.includes(option.toLowerCase()));
}

/** The person has moved on, so their next words are no longer taken for a value. */
async function passOver(open: Open, deps: ConversationDeps): Promise<null> {
  for (const { stored, question } of open) {
    if (question.kind !== 'form' || question.passedOver) continue;
    await deps.requests.update(stored, (draft) => {
      for (const each of draft.questions) if (each.id === question.id) each.passedOver = true;
    });
  }
  return null;
}
