import { z } from 'zod';
import { abridge } from '../../base/content.ts';
import { askModelFor, type Turn } from '../../model/model.ts';
import { argsOf, type Request } from '../../request/record.ts';
import type { Candidate, Routing } from '../../routing/routing.ts';
import { actsUnasked } from '../../skill/permission.ts';
import type { ConversationStep } from '../deps.ts';
import { replace } from './follow-up.ts';
import { repeat } from './repeat.ts';
import { subjectOf } from './thread.ts';

/** How long a finished request can be revised in free words. */
const FRESH_MS = 15 * 60_000;
const MAX_TURN_LENGTH = 500;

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
