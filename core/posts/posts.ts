import { abridge, line, mapPeople, note, type Part, visible } from '../base/content.ts';
import { isClient, isProgram } from '../base/ids.ts';
import { digest, mapStrings } from '../base/json.ts';
import { markdown } from '../base/markdown.ts';
import { openQuestions } from '../engine/record.ts';
import {
  EVENT_POST,
  hasStarted,
  headingFor,
  mainCallOf,
  type Request,
  scheduleOf,
  succeeded,
} from '../request/record.ts';
import { activityShownOf, goesByDm, needsIntroduction, soleReaderOf } from '../request/visibility.ts';
import { remindersOf } from './approvers.ts';
import { ACTIONS, offerButton } from './buttons.ts';
import { cardOf, correctionButton, hasLapsed, isRunning, MAX_PROGRESS_LENGTH, requestButton } from './cards.ts';
import { type AddressedPost, type PostDeps, platformOf, say } from './post.ts';
import { withRedirects } from './redirect.ts';
import { shorten } from './shorten.ts';
import { isWorthShowing, listedSteps } from './step-list.ts';

const MAX_DRAFT_LENGTH = 3000;

/**
 * Every post that this request should have in chat, in order. Posts are derived from the record, not queued beside it,
 * so they always match its state.
 *
 * Each question has a numbered slot, and the reply has the next. While work runs, a status message takes the next
 * slot, and is later edited into the form or the reply. Only a card for approvers is a message of its own, since
 * an edit would notify nobody.
 */
export function postsOf(deps: PostDeps, request: Request): AddressedPost[] {
  const { questions, origin } = request;
  const alone = soleReaderOf(request);
  const posts = questions.flatMap((question, slot) => {
    const card = cardOf(deps, request, question);
    const body = [...(slot === 0 ? prefaceOf(request) : []), ...card.body];
    const copy = (to: string) => cardOf(deps, { ...request, activity: undefined, guessed: false }, question, to);
    return [
      ...place(request, slot, { ...card, body, question }, question.private),
      ...question.copies.map((to) => ({ ...copy(to), id: `${slot}:${to}`, to, question })),
      ...remindersOf(deps, request, question, slot),
    ];
  });
  posts.splice(
    posts.filter(({ id }) => Number.parseInt(id, 10) < (request.board?.slot ?? 0)).length,
    0,
    ...boardOf(request),
  );
  posts.push(...statusOf(deps, request), ...replyPosts(deps, request));
  for (const [id, body] of lateResults(request)) posts.push(...withFiles(say(id, body, alone)));

  // A client fetches its own answers, so only the copies for approvers are posted.
  const isRead = ({ to }: AddressedPost) => (to ? !isProgram(to) : !isClient(origin.user));
  const rerouted = [...eventPosts(request), ...posts]
    .filter(isRead)
    .flatMap((post) => withRedirects(deps, request, post));
  return rerouted.map((post) => {
    const surface = platformOf(request, post.to);
    return { ...post, body: readable(deps, post.body, surface), footer: readable(deps, post.footer, surface) };
  });
}

/** The whole answer, for a surface that needs neither pages nor files. */
export function wordsOf(deps: PostDeps, request: Request): Part[] {
  const [question] = openQuestions(request);
  const card = question && cardOf(deps, request, question);
  const words = card
    ? [...card.body, ...card.footer]
    : [...notesOf(request), ...(request.outcome?.reply ?? []), ...lateResults(request).flatMap(([, body]) => body)];
  const isFirst = request.questions.length === (question ? 1 : 0);
  const steps = request.outcome?.status === 'done' ? [] : listedSteps(request);
  const list = steps.length > 0 && isWorthShowing(request, steps) ? [{ steps }] : [];
  return readable(deps, [...(isFirst ? prefaceOf(request) : []), ...list, ...words], request.origin.surface);
}

function eventPosts(request: Request): AddressedPost[] {
  const { input } = request;
  if (input.kind !== 'event') return [];
  const buttons = input.buttons.map(({ label }, at) => requestButton(request, offerButton(at), label));
  return withFiles({ ...say(EVENT_POST, input.body), buttons });
}

function prefaceOf(request: Request): Part[] {
  const { basis, origin } = request;
  const late = origin.late ? [line`You sent this while I was offline, ${{ time: origin.sentAt }}.`] : [];
  return [...late, ...(scheduleOf(request)?.preface ?? []), ...(basis?.preface ?? [])];
}

/** For the answer, unless a card has shown them. */
const notesOf = ({ notes = [], questions }: Request) =>
  questions.some(({ kind }) => kind === 'approval') ? [] : notes;

const elsewhere = ({ origin }: Request) =>
  isProgram(origin.user) ? 'That is private, so it is not shown here.' : 'I have sent you a direct message.';

/** Whether a status stands in the slot. */
const wasPosted = ({ deliveries, board }: Request, slot: number) => `${slot}#0` in deliveries && board?.slot !== slot;

/** For work of many steps, the list of steps replaces the status message. */
function boardOf(request: Request): AddressedPost[] {
  const { board, outcome, activity } = request;
  const isHidden = goesByDm(request);
  if (!board?.shown || (isHidden && !(`${board.slot}#0` in request.deliveries))) return [];
  const post = say(`${board.slot}`, [isHidden ? elsewhere(request) : { steps: board.shown }]);
  const progress = isHidden ? undefined : activity?.progress;
  const state = outcome ? `Outcome: ${outcome.status}.` : abridge(progress ?? 'Under way.', MAX_PROGRESS_LENGTH);
  post.footer = outcome?.status === 'done' ? [] : [state];
  return [{ ...post, buttons: outcome ? [] : [requestButton(request, ACTIONS.stop, 'Stop')] }];
}

/** If a post goes elsewhere, the status message in its slot is edited to say so. */
function place(request: Request, slot: number, post: Omit<AddressedPost, 'id'>, isPrivate: boolean): AddressedPost[] {
  const to = goesByDm(request, isPrivate) ? request.origin.user : undefined;
  const isCard = post.question?.kind === 'approval' || post.question?.kind === 'unknown';
  if (!to && !isCard && request.board?.slot !== slot) return [{ ...post, id: `${slot}` }];
  const pointer = say(`${slot}`, [to ? elsewhere(request) : 'This needs a decision.']);
  return [{ ...post, id: `${slot}:own`, to }, ...(wasPosted(request, slot) || (to && isProgram(to)) ? [pointer] : [])];
}

/** No status is posted while a card is open or running, because the card shows it. */
function statusOf(deps: PostDeps, request: Request): AddressedPost[] {
  const { activity, outcome, questions, origin } = request;
  if (
    !activity ||
    outcome ||
    request.board ||
    questions.some((each) => each.state === 'open' || isRunning(request, each))
  )
    return [];
  const { progress, draft = '' } = activityShownOf(request);
  const status = say(`${questions.length}`, []);
  status.buttons = [requestButton(request, ACTIONS.stop, 'Stop')];
  status.footer = [progress ? abridge(progress, MAX_PROGRESS_LENGTH) : 'Working on it…'];
  // Keep it to one page, because the post that replaces it may have only one.
  for (let limit = MAX_DRAFT_LENGTH; draft; limit = Math.floor(limit * 0.8)) {
    status.body = mapStrings(markdown(abridge(draft, limit)), visible);
    if (deps.surfaces.get(origin.surface).render(status).length <= 1) break;
  }
  return [status];
}

function replyPosts({ config: { catalog } }: PostDeps, request: Request): AddressedPost[] {
  const { outcome, origin, questions } = request;
  const slot = questions.length;
  // A request that was replaced by a correction posts no reply of its own.
  const replaced = outcome?.status === 'cancelled' && request.correctedBy && !hasStarted(request);
  if (hasLapsed(request)) return wasPosted(request, slot) ? [say(`${slot}`, ['Expired.'])] : [];
  if (!outcome?.reply.length || replaced)
    return outcome && wasPosted(request, slot) ? [say(`${slot}`, ['Got it.'])] : [];
  const frozen = mainCallOf(request)?.frozen;
  const asked = needsIntroduction(request)
    ? [note`${{ person: origin.user }} used ${frozen ? `“${headingFor(frozen).title}”` : 'a command'}:`]
    : [];
  // "Not what I meant" is not offered after a card, which could have been denied.
  const unasked = questions.every(({ kind }) => kind === 'choice') && outcome.status !== 'cancelled';
  const next = outcome.status === 'done' ? catalog.skills.get(request.skill ?? '')?.manifest.next : undefined;
  const buttons = [
    ...(next && catalog.skills.has(next.skill) ? [requestButton(request, ACTIONS.next, next.label)] : []),
    ...(outcome.status === 'expired' ? [requestButton(request, ACTIONS.again, 'Ask again')] : []),
    ...(unasked ? correctionButton(request, request.skill ? 'Not what I meant' : 'Let me choose') : []),
  ];
  const isOwnReminder = request.input.kind === 'reminder' && !request.input.scheduled.to;
  const notify = isOwnReminder && succeeded(outcome) ? [origin.user] : [];
  const body = [...asked, ...(slot === 0 ? prefaceOf(request) : []), ...notesOf(request), ...outcome.reply];
  return place(
    request,
    slot,
    { body, footer: [], buttons: isProgram(origin.user) ? [] : buttons, notify },
    request.private,
  ).flatMap(withFiles);
}

function withFiles(post: AddressedPost): AddressedPost[] {
  const { preview, files } = shorten(post.body);
  const uploads = files.map((file, index) => ({ ...say(`${post.id}:file${index}`, [file.name], post.to), file }));
  return [{ ...post, body: preview }, ...uploads];
}

/** Masked, with nothing invisible, and with people as this surface knows them. */
export function readable({ secrets, config: { registry } }: PostDeps, parts: Part[], surface: string): Part[] {
  if (parts.length === 0) return parts;
  return mapPeople(mapStrings(secrets.mask(parts), visible), (span) => {
    const person = registry.roles.knownAs(span.person, surface);
    return person.includes(':') ? { person } : person;
  });
}

/** Results of earlier attempts that arrived after their step had ended. */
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
