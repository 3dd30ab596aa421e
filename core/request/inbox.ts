import { line, type Part, people } from '../content.ts';
import { hasRole } from '../policy/permission.ts';
import { surfaceOf } from '../policy/roles.ts';
import type { Runtime } from '../runtime.ts';
import type { Message } from '../surface.ts';
import { DISMISS, requestKeyOf } from './question.ts';
import { FORMAT, optionsOf, type Question, type Request, type Vote } from './record.ts';
import { create, keyOf, read, update, wake } from './storage.ts';

let lastArrival = 0;

/** Stores a message. Acknowledge the platform only after this resolves. False for a copy of an earlier message. */
export async function receive(runtime: Runtime, message: Message): Promise<boolean> {
  const now = runtime.now();
  // Messages of one millisecond keep their order.
  lastArrival = Math.floor(lastArrival) === now ? lastArrival + 1 / 1024 : now;
  const request: Request = {
    format: FORMAT,
    message,
    receivedAt: lastArrival,
    inLine: true,
    dueAt: now,
    setbacks: 0,
    private: false,
    steps: {},
    questions: [],
    deliveries: {},
  };
  const created = await create(runtime, request);
  if (created) wake(runtime, { key: keyOf(message.id), version: 1, request });
  return created;
}

/** What became of an answer. Unless it was accepted, `notice` tells the one who gave it why not. */
export type Verdict = { kind: 'accepted' } | { kind: 'unknown' | 'closed' | 'invalid' | 'forbidden'; notice: Part };

/** Stores an answer, if this person may give it. Of answers that race, exactly one decides. */
export async function answer(runtime: Runtime, questionId: string, given: Omit<Vote, 'at'>): Promise<Verdict> {
  const gone: Verdict = { kind: 'unknown', notice: 'I have no such question. It may be too old.' };
  const find = (request: Request) => request.questions.find((question) => question.id === questionId);
  const snapshot = /^r\w+\.\d+$/.test(questionId) ? await read(runtime, requestKeyOf(questionId)) : undefined;
  const known = snapshot && find(snapshot.request);
  if (!snapshot || !known) return gone;
  const { user } = given;
  const entitled = surfaceOf(user) === snapshot.request.message.surface && (await hasRole(runtime, user, known.by));

  const [stored, verdict] = await update(runtime, snapshot, (draft, audit): Verdict => {
    const question = find(draft);
    if (!question) return gone;
    if (given.source && question.votes.some((vote) => vote.source === given.source)) return { kind: 'accepted' };
    const vote = { ...given, at: runtime.now() };
    const objection = draft.cancelledBy ? cancelled : objectionTo(vote, question, entitled);
    const entry = { by: user, detail: question.kind === 'form' ? 'form' : `${question.kind}: ${vote.value}` };
    if (objection?.kind === 'forbidden') audit({ ...entry, event: 'turned_away' });
    if (objection) return objection;
    question.votes.push(vote);
    if (vote.value !== 'approve' || question.votes.length >= question.count) question.state = 'answered';
    draft.dueAt = vote.at;
    audit({ ...entry, event: 'answered' });
    return { kind: 'accepted' };
  });
  if (verdict.kind === 'accepted') wake(runtime, stored, { urgent: true });
  return verdict;
}

const cancelled: Verdict = { kind: 'closed', notice: 'That request was cancelled.' };

function objectionTo({ user, value, at }: Vote, question: Question, entitled: boolean): Verdict | undefined {
  const { kind, state, votes, by, expiresAt = Number.POSITIVE_INFINITY } = question;
  if (state === 'answered') {
    const deciders = votes.filter((vote) => vote.value === votes.at(-1)?.value).map((vote) => vote.user);
    const verb = kind !== 'approval' ? 'answered' : votes.at(-1)?.value === 'deny' ? 'denied' : 'approved';
    return { kind: 'closed', notice: line`That was already ${verb} by ${people(deciders)}.` };
  }
  if (state === 'withdrawn') return { kind: 'closed', notice: 'That question was withdrawn.' };
  if (at >= expiresAt || state === 'expired') {
    return { kind: 'closed', notice: 'That has expired. Send the request again if it is still wanted.' };
  }
  if (!entitled) {
    return { kind: 'forbidden', notice: `Only ${by.join(' or ')} may answer this. Your id is ${user}.` };
  }
  const options = optionsOf(question, at);
  if (value === question.later?.option && !options.includes(value)) {
    const notice = line`The first attempt may still be running. Try after ${{ time: question.later.at }}.`;
    return { kind: 'forbidden', notice };
  }
  if (kind !== 'form' && !options.includes(value) && !(kind === 'choice' && value === DISMISS)) {
    return { kind: 'invalid', notice: `Answer with one of: ${options.join(', ')}.` };
  }
  if (user === question.except && value !== 'deny') {
    return { kind: 'forbidden', notice: `You asked for this, so someone else in ${by.join(' or ')} must decide.` };
  }
  if (value === 'approve' && votes.some((vote) => vote.user === user)) {
    return { kind: 'closed', notice: 'Your approval is already counted. It needs another person.' };
  }
  return undefined;
}

/** Asks for a request to be withdrawn or stopped. False if it is over already, or does not exist. */
export async function cancel(runtime: Runtime, requestId: string, by: string): Promise<boolean> {
  const snapshot = await read(runtime, keyOf(requestId));
  if (!snapshot || snapshot.request.outcome) return false;
  const [stored, inTime] = await update(runtime, snapshot, (draft, audit) => {
    if (draft.outcome) return false;
    draft.cancelledBy = by;
    draft.dueAt = runtime.now();
    audit({ event: 'cancelled', by, detail: '' });
    return true;
  });
  wake(runtime, stored, { urgent: true });
  return inTime;
}
