import { is, tokensOf } from '../../base/language/lexicon.ts';
import type { Message } from '../../base/surface.ts';
import { argsOf, Outcome } from '../../request/record.ts';
import type { Source } from '../../routing/reading/borrow.ts';
import type { ConversationDeps, ConversationStep } from '../deps.ts';
import { callNamedIn, eventBehind, valuesFrom } from '../events.ts';
import { courtesyIn } from '../manners.ts';
import { cancelRequests } from './cancel.ts';
import { followUp, plainlyFits, takeNext } from './follow-up.ts';
import { intentOf } from './intent.ts';
import { adopt } from './repeat.ts';
import { questionAnswered, replyToQuestion } from './reply.ts';
import { type Arrival, pendingHere, subjectOf } from './thread.ts';

const Settled = Outcome.nullable();

/** How long a follow-up needs no mention: "same for staging", and the looser "and staging?" or "restart it". */
const ATTENTION_MS = { plain: 3_600_000, loose: 600_000 };
const MAX_SEQUEL_LENGTH = 80;

/**
 * Takes a message as part of its thread: an answer, a cancellation or a follow-up. Resolves to an outcome if that is
 * all it was. A follow-up leaves the request's `basis`, and goes on like any other.
 */
export function converse(top: ConversationStep): Promise<Outcome | null> {
  return top.run({ kind: 'conversation', result: Settled }, async (step): Promise<Outcome | null> => {
    const intent = intentOf(step.deps, step.request.input);
    const cancelled = intent?.kind === 'cancel' && intent.tentative ? await cancelRequests(step, intent) : null;
    if (cancelled) return cancelled;
    if (await replyToQuestion(step)) return { status: 'done', reply: [] };
    if ((await takeNext(step)) || (!intent && (await takeEventCall(step)))) return null;
    const courtesy = step.request.input.kind === 'words' ? courtesyIn(step.text) : undefined;
    if (courtesy?.isAll && !step.deps.config.router.hasRuleFor(step.text))
      return { status: 'done', reply: [courtesy.reply] };
    if (!intent) return null;
    switch (intent.kind) {
      case 'cancel':
        return cancelRequests(step, intent);
      case 'decide':
        return { status: 'refused', reply: ['Words do not approve or deny. Use the buttons on an open card.'] };
      default:
        return followUp(step, intent).then(() => null);
    }
  });
}

async function takeEventCall(step: ConversationStep): Promise<boolean> {
  const call = step.request.input.kind === 'words' ? await callNamedIn(step.deps, step.origin, step.text) : undefined;
  if (!call) return false;
  const pick = { skill: call.skill, args: call.args, exact: true, confirm: true, note: valuesFrom(call.hook) };
  adopt(step, step.request, { text: step.text, preface: [], pick });
  return true;
}

/** Whether a message in a thread, which does not mention the bot, is plainly meant for it. */
export async function isMeantForBot(deps: ConversationDeps, { text, ...origin }: Message): Promise<boolean> {
  const arrival: Arrival = { origin, input: { kind: 'words', text } };
  if (await questionAnswered(deps, arrival)) return true;
  const intent = intentOf(deps, arrival.input);
  if (intent?.kind === 'decide' || (intent?.kind === 'cancel' && intent.tentative)) return false;
  if (intent?.kind === 'cancel') return (await pendingHere(deps, arrival)) !== undefined;
  if (!intent && (await callNamedIn(deps, origin, text))) return true;
  const event = intent ? undefined : await eventBehind(deps, origin);
  if (event && (await leansOn(deps, text, [{ args: event.args }, { text: event.text }]))) return true;
  const latest = (await subjectOf(deps, arrival, () => true))?.request;
  if (latest?.origin.user !== origin.user) return false;
  const age = latest.outcome ? deps.requests.now() - latest.receivedAt : 0;
  if (intent && !intent.tentative) return age < ATTENTION_MS.plain;
  if (age > ATTENTION_MS.loose) return false;
  if (intent && (await plainlyFits(deps, arrival, latest, intent.change))) return true;
  return tokensOf(text).some((token) => is(token, 'reference')) && leansOn(deps, text, [{ args: argsOf(latest) }]);
}

/** Whether the words ask for something and nothing else, and lean on what came before: "show me its logs". */
async function leansOn({ config: { router } }: ConversationDeps, text: string, earlier: Source[]): Promise<boolean> {
  if (text.length > MAX_SEQUEL_LENGTH) return false;
  const context = { thread: async () => earlier };
  const {
    verdict,
    candidates: [best],
  } = await router.route(text, context);
  if (verdict !== 'sure' || !best) return false;
  const { picks, borrowed, objection } = await router.interpret([{ skill: best.skill, text }], context);
  return Object.keys(borrowed).length > 0 && !objection && picks.every(({ loose }) => !loose);
}
