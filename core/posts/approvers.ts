import { line, type Part, people, type Span } from '../base/content.ts';
import { surfaceOf } from '../base/ids.ts';
import { MAX_NAMED_APPROVERS } from '../gate/answer.ts';
import { awaitedOn, isSpent } from '../gate/awaited.ts';
import type { Question, Request } from '../request/record.ts';
import { isReadAlone, soleReaderOf } from '../request/visibility.ts';
import { type AddressedPost, isChannel, type PostDeps, platformOf, say } from './post.ts';

/** Those who can be named on a surface, and so notified. A group of all its members is too many. */
function namedOn({ config: { registry }, surfaces }: PostDeps, question: Question, surface: string) {
  const { people, groups } = awaitedOn(registry.roles, question, surface);
  const all = [...people, ...groups.filter((group) => surfaces.find(surface)?.ids.team?.test(group))];
  return { named: all.slice(0, MAX_NAMED_APPROVERS), isCut: all.length > MAX_NAMED_APPROVERS };
}

/** Approvers are notified in one place: in the approvals channel if there is one, and else where it was asked. */
function isCalledAt(request: Request, copies: string[], to: string | undefined): boolean {
  const hasChannel = copies.some((copy) => isChannel(copy) && surfaceOf(copy) === request.origin.surface);
  return to !== undefined || !(hasChannel || isReadAlone(request));
}

/** The footer of an open card, and whom it notifies. `to` is the place of a copy. */
export function approvalFooter(deps: PostDeps, request: Request, question: Question, to?: string) {
  const { by, except, count, votes, expiresAt, later, kind, isOwn, copies } = question;
  const { named, isCut } = namedOn(deps, question, platformOf(request, to));
  const roles = by.filter((name) => !named.includes(name) && (!name.includes(':') || named.length === 0)).join(' or ');
  const some: Span[] = [...people(named), isCut ? ', …' : ''];
  const who = roles && named.length > 0 ? [roles, ' (', ...some, ')'] : [roles, ...some];
  const lacking = count - votes.length;
  const approvals = `${lacking}${votes.length > 0 ? ' more' : ''} approval${lacking > 1 ? 's' : ''}`;
  const needs = kind === 'unknown' ? 'an answer' : count > 1 ? approvals : 'approval';
  const until: Span[] = expiresAt ? [' by ', { time: expiresAt }] : [];
  const footer: Part[] = [
    line`Needs ${needs} from ${who}${until}${except ? ', not counting the requester' : ''}.`,
    ...(votes.length > 0 ? [line`Approved so far by ${people(votes.map((vote) => vote.user))}.`] : []),
    ...(later && deps.now() < later.at ? [line`It can be run again after ${{ time: later.at }}.`] : []),
  ];
  const isCalled = isCalledAt(request, copies, to) && (!isOwn || kind === 'unknown');
  return { footer, notify: isCalled ? named : [] };
}

/** Once a card is escalated: one post wherever it notified people, since an edit would notify nobody. */
export function remindersOf(deps: PostDeps, request: Request, question: Question, slot: number): AddressedPost[] {
  const { escalated, title = 'a request', votes } = question;
  if (!escalated) return [];
  const then = { ...question, votes: votes.filter(({ at }) => at < escalated.at) };
  const places = [undefined, ...escalated.copies].filter(
    (to) => isCalledAt(request, escalated.copies, to) && !(to && isSpent(deps.config.registry.roles, then, to)),
  );
  return (places.length > 0 ? places : [undefined]).map((to) => {
    const { named } = namedOn(deps, then, platformOf(request, to));
    const more = escalated.to.length > 0 ? ` Now ${escalated.to.join(' or ')} may decide as well.` : '';
    const words = line`${people(named)}${named.length > 0 ? ': ' : ''}${{ strong: title }} still needs a decision.${more}`;
    return { ...say(`${slot}:reminder:${to ?? ''}`, [words], to ?? soleReaderOf(request)), notify: named };
  });
}
