import { line, type Part, people, type Span, visible } from '../content.ts';
import { digest, mapStrings } from '../json.ts';
import type { Runtime } from '../runtime.ts';
import type { Button, Post } from '../surface.ts';
import { DISMISS, OBJECT } from './question.ts';
import { Outcome, optionsOf, type Question, type Request } from './record.ts';
import { succeeded } from './step.ts';
import { keyOf } from './storage.ts';

const MAX_NAMED_APPROVERS = 5;

const LABELS: Partial<Record<Question['kind'], Record<string, Pick<Button, 'label' | 'tone'>>>> = {
  approval: { approve: { label: 'Approve', tone: 'go' }, deny: { label: 'Deny', tone: 'stop' } },
  unknown: {
    happened: { label: 'It happened' },
    leave: { label: 'Leave it' },
    again: { label: 'Run again', tone: 'stop' },
  },
};

export interface AddressedPost extends Post {
  id: string;
  /** Set when the post is for this person alone. */
  person?: string | undefined;
}

/**
 * All that should stand in chat for this request, in order. Posts are derived from the record, not queued beside it,
 * so a change of state and the words about it cannot come apart.
 */
export function postsOf(runtime: Runtime, request: Request): AddressedPost[] {
  const { message, outcome } = request;
  const say = (id: string, body: Part[], person?: string) => ({ id, body, footer: [], buttons: [], person });
  const alone = request.private ? message.user : undefined;
  const posts: AddressedPost[] = request.questions.flatMap((question) => {
    const card = cardOf(runtime, request, question);
    const original = { ...card, id: question.id, person: question.private ? message.user : undefined };
    return [original, ...question.copies.map((person) => ({ ...card, id: `${question.id}:${person}`, person }))];
  });
  if (outcome?.reply.length) {
    const asked =
      message.unseen && !alone ? [line`${{ person: message.user }} used ${request.skill ?? 'a command'}:`] : [];
    // Someone who saw a card has had their chance to object.
    const unasked = request.questions.every(({ kind }) => kind === 'choice') && outcome.status !== 'cancelled';
    const buttons = unasked ? objection(request, request.skill ? 'Not what I meant' : 'Let me choose') : [];
    posts.push({ ...say('reply', [...asked, ...outcome.reply], alone), buttons });
  }
  for (const [id, body] of lateResults(request)) posts.push(say(id, body, alone));

  const rerouted = posts.filter((post) => wasRefused(request, post)).flatMap((post) => reroute(runtime, request, post));
  return [...posts, ...rerouted].map((post) => ({
    ...post,
    body: mapStrings(runtime.secrets.mask(post.body), visible),
  }));
}

function objection({ guessed, message }: Request, label: string): Button[] {
  return guessed ? [{ question: keyOf(message.id), value: OBJECT, label }] : [];
}

function wasRefused({ deliveries }: Request, post: AddressedPost): boolean {
  return Object.entries(deliveries).some(
    ([id, { abandoned, reference }]) => id.startsWith(`${post.id}#`) && abandoned && !reference,
  );
}

/** What the channel will not take goes to those who need it. What a person's DMs will not take becomes a notice. */
function reroute({ registry }: Runtime, { message, questions }: Request, post: AddressedPost): AddressedPost[] {
  if (post.person) {
    const body = ['My answer is for you alone, but I cannot send you a direct message.'];
    return post.person === message.user ? [{ id: `${post.id}:notice`, body, footer: [], buttons: [] }] : [];
  }
  const { by = [], copies = [] } = questions.find((question) => question.id === post.id) ?? {};
  const readers = new Set([message.user, ...registry.roles.individuals(by, message.surface)]);
  return [...readers]
    .filter((person) => !copies.includes(person))
    .map((person) => ({ ...post, id: `${post.id}:${person}`, person }));
}

function cardOf(runtime: Runtime, request: Request, question: Question): Post {
  const { id, kind, state, body } = question;
  if (state !== 'open') return { body, footer: closingOf(request, question), buttons: [] };
  const values = kind === 'form' ? [] : optionsOf(question, runtime.now());
  const buttons: Button[] = values.map((value) => ({ question: id, value, label: value, ...LABELS[kind]?.[value] }));
  if (kind !== 'unknown')
    buttons.push(...objection(request, kind === 'choice' ? 'Something else' : 'Not what I meant'));
  if (kind === 'choice' || kind === 'form') {
    const dismiss = { question: id, value: DISMISS, label: 'Cancel' };
    const { direct, surface } = request.message;
    const hint = kind === 'form' && !direct && !question.private ? runtime.surface(surface).replyHint : undefined;
    return { body, footer: hint ? [hint] : [], buttons: [...buttons, dismiss] };
  }
  return { body, footer: termsOf(runtime, request, question), buttons };
}

function termsOf({ registry, now }: Runtime, { message }: Request, question: Question): Part[] {
  const { by, except, count, votes, expiresAt, later, kind } = question;
  const named = registry.roles.individuals(by, message.surface).filter((person) => person !== except);
  const roles = by.filter((name) => !named.includes(name)).join(' or ');
  const some: Span[] = [
    ...people(named.slice(0, MAX_NAMED_APPROVERS)),
    named.length > MAX_NAMED_APPROVERS ? ', …' : '',
  ];
  const who = roles && named.length > 0 ? [roles, ' (', ...some, ')'] : [roles, ...some];
  const needs = kind === 'unknown' ? 'an answer' : count > 1 ? `${count} approvals` : 'approval';
  const until: Span[] = expiresAt ? [' by ', { time: expiresAt }] : [];
  return [
    line`Needs ${needs} from ${who}${until}${except ? ', not counting the requester' : ''}.`,
    ...(votes.length > 0 ? [line`Approved so far by ${people(votes.map((vote) => vote.user))}.`] : []),
    ...(later && now() < later.at ? [line`It can be run again after ${{ time: later.at }}.`] : []),
  ];
}

/** What a card turns into. */
function closingOf(request: Request, question: Question): Part[] {
  const { kind, state, votes } = question;
  const last = votes.at(-1);
  if (state === 'expired') return ['Expired.'];
  if (!last || state === 'withdrawn') return [request.cancelledBy ? 'Cancelled.' : 'No longer needed.'];
  if (last.value === DISMISS) return ['Cancelled.'];
  if (kind === 'form') return ['Answered.'];
  const who = { person: last.user };
  if (kind !== 'approval') return [line`${who} chose: ${LABELS[kind]?.[last.value]?.label ?? last.value}.`];
  if (last.value === 'deny') return [line`Denied by ${who}.`];

  return [line`Approved by ${people(votes.map((vote) => vote.user))}. ${fateOf(request, question)}`];
}

/** The result itself is a reply of its own: an edit notifies nobody. */
function fateOf({ questions, steps, outcome }: Request, question: Question): string {
  const next = questions.slice(questions.indexOf(question) + 1).find((each) => each.step === question.step);
  const ended = Outcome.safeParse(steps[question.step]?.result).data ?? outcome;
  if (next?.kind === 'approval') return 'Asked again, because something changed.';
  if (ended) return `Outcome: ${ended.status}.`;
  return next ? 'The outcome is unknown.' : 'Running.';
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
