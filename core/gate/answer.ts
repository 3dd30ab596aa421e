import { line, type Part, people } from '../base/content.ts';
import { isProgram, surfaceOf } from '../base/ids.ts';
import { requestKeyOf } from '../engine/step.ts';
import type { Config } from '../request/config.ts';
import type { Directory } from '../request/directory.ts';
import { optionsOf, type Question, type Request, type Vote } from '../request/record.ts';
import type { Requests, StoredRequest } from '../request/requests.ts';
import { DISMISS } from '../request/step.ts';
import { shownOn } from './awaited.ts';

/** The answer to an approval that changes the arguments. */
export const EDIT = 'edit';

/** Ends the topic of a card on which the requester confirms an approver's edit. That is no approval. */
export const CONFIRMATION = '.edited';
export const MAX_NAMED_APPROVERS = 5;

/** Why an answer was not taken, with what to tell the one who gave it. */
export interface Objection {
  kind: 'unknown' | 'closed' | 'invalid' | 'forbidden';
  notice: Part;
}

export interface AnswerDeps {
  requests: Requests;
  directory: Directory;
  config: Config;
}

export type Verdict = { kind: 'accepted' } | Objection;
export type Given = Omit<Vote, 'at'>;

const GONE: Objection = { kind: 'unknown', notice: 'I have no such question. It may be too old.' };

export async function findQuestion(
  deps: AnswerDeps,
  id: string,
): Promise<{ stored: StoredRequest; question: Question } | Objection> {
  const stored = /^r\w+\.\d+$/.test(id) ? await deps.requests.read(requestKeyOf(id)) : undefined;
  const question = stored?.request.questions.find((each) => each.id === id);
  return stored && question ? { stored, question } : GONE;
}

/** Stores an answer, if this person may give it. Of answers that race, exactly one decides. */
export async function answer(deps: AnswerDeps, questionId: string, given: Given): Promise<Verdict> {
  const found = await findQuestion(deps, questionId);
  if ('notice' in found) return found;
  const entitled = await isEntitled(deps, found.stored.request, found.question, given);

  const [, verdict] = await deps.requests.interrupt(found.stored, (draft, audit): Verdict => {
    const question = draft.questions.find((each) => each.id === questionId);
    if (!question) return GONE;
    if (given.source && question.votes.some((vote) => vote.source === given.source)) return { kind: 'accepted' };
    const vote = { ...given, at: deps.requests.now() };
    const objection = objectionTo(deps, draft, question, vote, entitled);
    const kind = question.topic.endsWith(CONFIRMATION) ? 'confirmation' : question.kind;
    const said = `${kind}: ${vote.value}${vote.reason ? ` (${vote.reason})` : ''}`;
    const skill = draft.steps[question.step]?.frozen?.skill ?? draft.skill;
    const entry = { by: vote.user, skill, step: question.step, detail: question.kind === 'form' ? 'form' : said };
    if (objection?.kind === 'forbidden') audit({ ...entry, event: 'turned_away' });
    if (objection) return objection;
    question.votes.push(vote);
    question.drafts = undefined;
    if (vote.value !== 'approve' || question.votes.length >= question.count) question.state = 'answered';
    draft.dueAt = vote.at;
    audit({ ...entry, event: 'answered' });
    return { kind: 'accepted' };
  });
  return verdict;
}

/** Why this answer would be rejected now, checked before a dialog is opened. */
export async function objectionIfGiven(deps: AnswerDeps, request: Request, question: Question, given: Given) {
  const entitled = await isEntitled(deps, request, question, given);
  return objectionTo(deps, request, question, { ...given, at: deps.requests.now() }, entitled);
}

/** Only on a platform where the question was shown. Whoever asked may edit their own request. */
async function isEntitled(deps: AnswerDeps, request: Request, question: Question, { user, value }: Given) {
  // A program never answers, and what it asked for runs as it was asked or not at all.
  if (isProgram(user) || (value === EDIT && isProgram(request.origin.user))) return false;
  if (value === EDIT && user === request.origin.user) return true;
  return shownOn(request, question).includes(surfaceOf(user)) && (await deps.directory.hasRole(user, question.by));
}

function objectionTo(
  { config }: AnswerDeps,
  request: Request,
  question: Question,
  { user, value, at, args }: Vote,
  entitled: boolean,
): Objection | undefined {
  const { roles } = config.registry;
  const { kind, votes, by, except } = question;
  const closure = request.cancelledBy ? 'That request was cancelled.' : closureOf(question, at);
  if (closure) return { kind: 'closed', notice: closure };
  if (!entitled) {
    const named = roles.individuals(by, surfaceOf(user)).slice(0, MAX_NAMED_APPROVERS);
    const ask = named.length > 0 ? [' Ask ', ...people(named), '.'] : [];
    return { kind: 'forbidden', notice: line`Only ${by.join(' or ')} may answer this.${ask} Your id is ${user}.` };
  }
  if (kind === 'form' || (kind === 'choice' && value === DISMISS)) return undefined;
  if (value === EDIT && question.form && args) return undefined;

  const options = optionsOf(question, at);
  if (value === question.later?.option && !options.includes(value)) {
    const notice = line`The first attempt may still be running. Try after ${{ time: question.later.at }}.`;
    return { kind: 'forbidden', notice };
  }
  if (!options.includes(value)) return { kind: 'invalid', notice: `Answer with one of: ${options.join(', ')}.` };
  if (except && roles.areOnePerson(user, except) && value !== 'deny') {
    return { kind: 'forbidden', notice: `You asked for this, so someone else in ${by.join(' or ')} must decide.` };
  }
  if (value === 'approve' && votes.some((vote) => roles.areOnePerson(vote.user, user))) {
    return { kind: 'closed', notice: 'Your approval is already counted. It needs another person.' };
  }
  return undefined;
}

const VERBS: Record<string, string> = { approve: 'approved', deny: 'denied', [EDIT]: 'edited' };

function closureOf(
  { kind, state, votes, expiresAt = Number.POSITIVE_INFINITY }: Question,
  now: number,
): Part | undefined {
  if (state === 'answered') {
    const decision = votes.at(-1)?.value ?? '';
    const deciders = votes.filter((vote) => vote.value === decision).map((vote) => vote.user);
    return line`That was already ${(kind === 'approval' && VERBS[decision]) || 'answered'} by ${people(deciders)}.`;
  }
  if (state === 'withdrawn') return 'That question was withdrawn.';
  return now >= expiresAt || state === 'expired'
    ? 'That has expired. Send the request again if it is still wanted.'
    : undefined;
}
