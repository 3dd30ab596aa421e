import { z } from 'zod';
import { abridge, type Part } from '../../base/content.ts';
import { is, tokensOf } from '../../base/language/lexicon.ts';
import { markdown } from '../../base/markdown.ts';
import { asData, DATA_RULE, fit, sharesOf } from '../../model/budget.ts';
import { askModelFor, type Turn } from '../../model/model.ts';
import { argsOf, type Request } from '../../request/record.ts';
import type { Candidate, Routing } from '../../routing/routing.ts';
import { actsUnasked } from '../../skill/permission.ts';
import type { ConversationStep } from '../deps.ts';
import { PersonMemory } from '../memory/facts.ts';
import { historyOf } from '../memory/summary.ts';
import { replace } from './follow-up.ts';
import { repeat } from './repeat.ts';
import { subjectOf } from './thread.ts';

/** How long a finished request can be revised in free words. */
const FRESH_MS = 15 * 60_000;
const MAX_TURN_LENGTH = 500;

const CLAIM = /\bI(?:['’]ve| have| just)+ (?:\w+ly )?(?:\w+ed|sent|run|done|made|set)\b|\bI(?:['’]ll| will)\b|^done\b/i;

const ANSWER_BRIEFLY = `You are a chat bot for a team. Answer the question in at most three sentences, in its language.
You have no tools here. You cannot do, check or look up anything, so never say that you did or will.
If the answer depends on the team's own systems or on today's events, say that you do not know.`;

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

/** For a question that no skill fits: the model's answer, marked by code as no more than that. Empty if there is none. */
export async function answerQuestion(step: ConversationStep): Promise<Part[]> {
  const { deps, origin, text } = step;
  if (!deps.config.model || !isQuestion(text) || !(await deps.directory.hasRole(origin.user, ['everyone']))) return [];
  const usable = (prose = '') => (/^(?:```\w*\s*)?[[{]/.test(prose) || CLAIM.test(prose) ? '' : prose);
  const { summary, turns } = await historyOf(deps, step.request);
  const memory = await new PersonMemory(deps, origin).recall(text, '');
  const known = [summary, ...memory].join('\n').trim();
  const system = known ? `${ANSWER_BRIEFLY}\n${DATA_RULE}` : ANSWER_BRIEFLY;
  const question = fit(text, sharesOf(deps.config.registry.model.context).result);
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

const Judgement = z.object({ kind: z.enum(['change', 'new']) });

/** "Shorter, and cc ops": words that fit no skill by themselves may revise the sender's last request. */
export async function asRevision(
  step: ConversationStep,
  { verdict, candidates: [best] }: Routing,
): Promise<Candidate | null> {
  const { deps, origin } = step;
  if (!deps.config.model || best?.exact || step.request.basis) return null;
  const earlier = await subjectOf(
    deps,
    step.request,
    (other) => other.origin.user === origin.user && other.skill !== undefined,
  );
  const skill = deps.config.catalog.skills.get(earlier?.request.skill ?? '');
  // The model's reading may lead to a card, but never straight to an effect.
  if (!earlier || !skill || actsUnasked(skill)) return null;
  const { request } = earlier;
  const open = !request.outcome;
  if (!open && deps.requests.now() - request.receivedAt > FRESH_MS) return null;
  const isOwnRequest = async () =>
    (await deps.config.router.interpret([{ skill: best?.skill ?? '', text: step.text }], {})).isComplete;
  if (verdict === 'sure' && !(open && best?.skill === skill.name) && (await isOwnRequest())) return null;

  const prompt = { name: 'follow_up', turns: turnsFor(request, step.text), maxTokens: 20, ...step.urgency('reply') };
  if ((await askModelFor(deps.config.model, Judgement, prompt))?.kind !== 'change') return null;
  return repeat(step, request, step.text, open ? await replace(step, earlier) : []);
}

function turnsFor(earlier: Request, text: string): Turn[] {
  const system = `Decide whether the second message asks for a change to the first request, or is something new.
Answer {"kind": "change"} only if it makes no sense without the first. Otherwise answer {"kind": "new"}.`;
  const request = abridge(`${earlier.skill} ${JSON.stringify(argsOf(earlier) ?? {})}`, MAX_TURN_LENGTH);
  return [
    { role: 'system', content: system },
    { role: 'user', content: `First request: ${request}\nSecond message: ${text}` },
  ];
}
