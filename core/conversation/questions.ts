import type { Part } from '../base/content.ts';
import { isObject } from '../base/json.ts';
import { is, tokensOf } from '../base/language/lexicon.ts';
import { markdown } from '../base/markdown.ts';
import { asData, DATA_RULE, fit, sharesOf, tokensIn } from '../model/budget.ts';
import { Stop } from '../request/step.ts';
import { contextOf } from './context.ts';
import type { ConversationStep } from './deps.ts';
import { PersonMemory } from './memory/facts.ts';
import { historyOf } from './memory/summary.ts';

const DOCUMENTS = 'doc_search';

const CLAIM = /\bI(?:['’]ve| have| just)+ (?:\w+ly )?(?:\w+ed|sent|run|done|made|set)\b|\bI(?:['’]ll| will)\b|^done\b/i;

const ANSWER_BRIEFLY = `You are a chat bot for a team. Answer the question in at most three sentences, in its language.
You have no tools here. You cannot do, check or look up anything, so never say that you did or will.
If the answer depends on the team's own systems, rules or on today's events, and the data does not give it, say that you do not know.`;

/** "Can you restart it?" is a request with a question mark. */
function isQuestion(text: string): boolean {
  const tokens = tokensOf(text).filter((token) => !is(token, 'greeting', 'filler') && token.key !== ',');
  const lead = tokens.find((token) => !is(token, 'polite'));
  if (is(lead, 'interrogative', 'explain') || is(tokensOf(text)[0], 'greeting')) return true;
  return (
    !is(tokens[0], 'polite') &&
    (is(lead, 'auxiliary') || tokens.some((token) => token.key === '?' || is(token, 'questionMark')))
  );
}

/** Ends the request with what the team's documents say, if it is a question and they say anything. */
export async function consultDocuments(step: ConversationStep): Promise<void> {
  const { deps, origin, text } = step;
  const skill = deps.config.catalog.skills.get(DOCUMENTS);
  // Nobody asked for this skill, so it must not raise a card or a refusal, nor move the request to a DM.
  if (!skill || skill.manifest.approval || !isQuestion(text)) return;
  if ((await deps.directory.offeredTo(origin, [skill])).length === 0) return;
  if (await deps.visibility.needsPrivacy(step.request, skill, skill.allow)) return;
  const call = { skill: DOCUMENTS, args: { question: text } };
  const outcome = await deps.gate.call(step, 'documents', call);
  const passages = isObject(outcome.data) ? outcome.data.passages : undefined;
  if (!Array.isArray(passages) || passages.length === 0) return;
  step.set(call);
  throw Stop.with(outcome);
}

/** For a question that no skill fits: the model's answer, marked by code as no more than that. Empty if there is none. */
export async function answerQuestion(step: ConversationStep): Promise<Part[]> {
  const { deps, origin, text } = step;
  if (!deps.config.model || !isQuestion(text) || !(await deps.directory.hasRole(origin.user, ['everyone']))) return [];
  const usable = (prose = '') => (/^(?:```\w*\s*)?[[{]/.test(prose) || CLAIM.test(prose) ? '' : prose);
  const { summary, turns } = await historyOf(deps, step.request);
  const memory = await new PersonMemory(deps, origin).recall(text, '');
  const shares = sharesOf(deps.config.registry.model.context);
  const known = [summary, ...memory, ...(await saidInThread(step, shares.result))].join('\n').trim();
  const system = known ? `${ANSWER_BRIEFLY}\n${DATA_RULE}` : ANSWER_BRIEFLY;
  const question = fit(text, shares.notes);
  const answer = await deps.config.model.complete({
    name: 'answer',
    turns: [
      { role: 'system', content: system },
      ...turns,
      { role: 'user', content: known ? `${asData(known)}\n${question}` : question },
    ],
    maxTokens: 300,
    ...step.urgency('reply'),
    onText: (soFar) => step.report({ draft: usable(soFar) }),
  });
  const prose = usable(answer?.text);
  return prose ? [...markdown(prose), 'That is the model’s own answer. No skill ran.'] : [];
}

/** Oldest first. Where not all of it fits, the message that started the thread and the latest ones are kept. */
async function saidInThread({ deps, request }: ConversationStep, tokens: number): Promise<string[]> {
  const said = (await contextOf(deps, request).said()).map((text) => fit(text, Math.floor(tokens / 2)));
  const [first = '', ...rest] = said;
  while (tokensIn(first + rest.join('\n')) > tokens) rest.shift();
  return [first, ...rest];
}
