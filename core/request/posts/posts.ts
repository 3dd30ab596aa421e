import { abridge, line, type Part, visible } from '../../content.ts';
import { digest, mapStrings } from '../../json.ts';
import { markdown } from '../../markdown.ts';
import { surfaceOf } from '../../policy/roles.ts';
import type { Runtime } from '../../runtime.ts';
import { ACTIONS } from '../buttons.ts';
import { hasStarted, openQuestions, type Request } from '../record.ts';
import { succeeded } from '../step.ts';
import { cardOf, isRunning, MAX_PROGRESS_LENGTH, objectionButton, requestButton } from './cards.ts';
import { withDetours } from './detours.ts';
import { type AddressedPost, say } from './post.ts';
import { shorten } from './shorten.ts';

const MAX_DRAFT_LENGTH = 3000;

/**
 * All that should stand in chat for this request, in order. Posts are derived from the record, not queued beside it,
 * so a change of state and the words about it cannot come apart.
 *
 * Each question has a numbered slot, and the reply has the next. While work runs, its status stands in the slot that
 * is to come, and so turns into whatever the work leads to. Only a card for approvers is a message of its own, since
 * an edit would notify nobody.
 */
export function postsOf(runtime: Runtime, request: Request): AddressedPost[] {
  const { questions, message } = request;
  const alone = request.private ? message.user : undefined;
  const posts = questions.flatMap((question, slot) => {
    const card = cardOf(runtime, request, question);
    const body = [...(slot === 0 ? prefaceOf(request) : []), ...card.body];
    const copy = cardOf(runtime, { ...request, activity: undefined, guessed: false }, question);
    return [
      ...place(request, slot, { ...card, body, question }, question.private),
      ...question.copies.map((to) => ({ ...copy, id: `${slot}:${to}`, to, question })),
    ];
  });
  posts.splice(
    posts.filter(({ id }) => Number.parseInt(id, 10) < (request.board?.slot ?? 0)).length,
    0,
    ...boardOf(request),
  );
  posts.push(...statusOf(runtime, request), ...replyPosts(runtime, request));
  for (const [id, body] of lateResults(request)) posts.push(...withFiles(say(id, body, alone)));

  const rerouted = posts.flatMap((post) => withDetours(runtime, request, post));
  return rerouted.map((post) => forReaders(runtime, post, surfaceOf(post.to ?? message.user)));
}

/** The whole answer, for a surface that needs neither pages nor files. */
export function wordsOf(runtime: Runtime, request: Request): Part[] {
  const [question] = openQuestions(request);
  const card = question && cardOf(runtime, request, question);
  const words = card
    ? [...card.body, ...card.footer]
    : [...(request.outcome?.reply ?? []), ...lateResults(request).flatMap(([, body]) => body)];
  const isFirst = request.questions.length === (question ? 1 : 0);
  const steps = request.outcome?.status === 'done' ? [] : (request.board?.lines ?? []);
  return mapStrings(runtime.secrets.mask([...(isFirst ? prefaceOf(request) : []), ...steps, ...words]), visible);
}

function prefaceOf({ basis, message }: Request): Part[] {
  const late = message.late ? [line`You sent this while I was offline, ${{ time: message.sentAt }}.`] : [];
  return [...late, ...(basis?.preface ?? [])];
}

/** Whether a status stands in the slot. */
const wasPosted = ({ deliveries, board }: Request, slot: number) => `${slot}#0` in deliveries && board?.slot !== slot;

/** Work of many steps takes the status over for good. */
function boardOf(request: Request): AddressedPost[] {
  const { board, outcome, message, activity } = request;
  const isHidden = request.private && !message.direct;
  if (!board?.lines.length || (isHidden && !(`${board.slot}#0` in request.deliveries))) return [];
  const post = say(`${board.slot}`, [isHidden ? 'I have sent you a direct message.' : board.lines.join('\n')]);
  const progress = isHidden ? undefined : activity?.progress;
  post.footer = [outcome ? `Outcome: ${outcome.status}.` : abridge(progress ?? 'Under way.', MAX_PROGRESS_LENGTH)];
  return [{ ...post, buttons: outcome ? [] : [requestButton(request, ACTIONS.stop, 'Stop')] }];
}

/** A status that stands in the slot of a post that goes elsewhere is not left hanging. */
function place(request: Request, slot: number, post: Omit<AddressedPost, 'id'>, isPrivate: boolean): AddressedPost[] {
  const to = isPrivate && !request.message.direct ? request.message.user : undefined;
  const isCard = post.question?.kind === 'approval' || post.question?.kind === 'unknown';
  if (!to && !isCard && request.board?.slot !== slot) return [{ ...post, id: `${slot}` }];
  const pointer = say(`${slot}`, [to ? 'I have sent you a direct message.' : 'This needs a decision.']);
  return [{ ...post, id: `${slot}:own`, to }, ...(wasPosted(request, slot) ? [pointer] : [])];
}

/** A card that is open or running speaks for the request by itself. */
function statusOf(runtime: Runtime, request: Request): AddressedPost[] {
  const { activity, outcome, questions, message } = request;
  if (
    !activity ||
    outcome ||
    request.board ||
    questions.some((each) => each.state === 'open' || isRunning(request, each))
  )
    return [];
  const { progress, draft = '' } = request.private ? {} : runtime.secrets.mask(activity);
  const status = say(`${questions.length}`, []);
  status.buttons = [requestButton(request, ACTIONS.stop, 'Stop')];
  status.footer = [progress ? abridge(progress, MAX_PROGRESS_LENGTH) : 'Working on it…'];
  // One page, since what takes its place may have no more.
  for (let limit = MAX_DRAFT_LENGTH; draft; limit = Math.floor(limit * 0.8)) {
    status.body = mapStrings(markdown(abridge(draft, limit)), visible);
    if (runtime.surface(message.surface).render(status).length <= 1) break;
  }
  return [status];
}

function replyPosts({ catalog }: Runtime, request: Request): AddressedPost[] {
  const { outcome, message, questions } = request;
  const slot = questions.length;
  // The request that took this one's place says all there is to say.
  const replaced = outcome?.status === 'cancelled' && request.correctedBy && !hasStarted(request);
  if (!outcome?.reply.length || replaced)
    return outcome && wasPosted(request, slot) ? [say(`${slot}`, ['Got it.'])] : [];
  const asked =
    message.unseen && !request.private ? [line`${{ person: message.user }} used ${request.skill ?? 'a command'}:`] : [];
  // Someone who saw a card has had their chance to object.
  const unasked = questions.every(({ kind }) => kind === 'choice') && outcome.status !== 'cancelled';
  const next = outcome.status === 'done' ? catalog.skills.get(request.skill ?? '')?.manifest.next : undefined;
  const buttons = [
    ...(next && catalog.skills.has(next.skill) ? [requestButton(request, ACTIONS.next, next.label)] : []),
    ...(outcome.status === 'expired' ? [requestButton(request, ACTIONS.again, 'Ask again')] : []),
    ...(unasked ? objectionButton(request, request.skill ? 'Not what I meant' : 'Let me choose') : []),
  ];
  const notify = message.scheduled?.isReminder && succeeded(outcome) ? message.user : undefined;
  const body = [...asked, ...(slot === 0 ? prefaceOf(request) : []), ...outcome.reply];
  return place(request, slot, { body, footer: [], buttons, notify }, request.private).flatMap(withFiles);
}

function withFiles(post: AddressedPost): AddressedPost[] {
  const { preview, files } = shorten(post.body);
  const uploads = files.map((file, index) => ({ ...say(`${post.id}:file${index}`, [file.name], post.to), file }));
  return [{ ...post, body: preview }, ...uploads];
}

/** Masked, with nothing invisible, and with people named as this platform knows them. */
function forReaders({ secrets, registry }: Runtime, post: AddressedPost, surface: string): AddressedPost {
  const introduce = (part: Part): Part => {
    if (typeof part === 'string' || !('line' in part)) return part;
    return {
      line: part.line.map((span) => {
        if (typeof span === 'string' || !('person' in span)) return span;
        const person = registry.roles.knownAs(span.person, surface);
        return person.startsWith(`${surface}:`) ? { person } : person;
      }),
    };
  };
  const safe = (parts: Part[]) => mapStrings(secrets.mask(parts), visible).map(introduce);
  return { ...post, body: safe(post.body), footer: safe(post.footer) };
}

/** What attempts gave beside the result that their step ended with. */
function lateResults({ steps }: Request): [id: string, body: Part[]][] {
  return Object.entries(steps).flatMap(([path, { attempts, result, frozen }]) => {
    if (result === undefined || !attempts.some((each) => each.doubt)) return [];
    const told = attempts.findLastIndex(({ outcome }) => outcome && digest(outcome) === digest(result));
    const twice = attempts.filter(({ outcome }) => outcome && succeeded(outcome)).length > 1;
    return attempts.flatMap(({ doubt, outcome }, index): [string, Part[]][] => {
      if (!outcome || index === told || !(doubt || succeeded(outcome))) return [];
      const heading = `A late result came in for ${frozen?.skill}${twice ? ', so it has run more than once' : ''}:`;
      return [[`late:${path}:${index}`, [heading, ...outcome.reply]]];
    });
  });
}
