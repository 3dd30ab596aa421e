import { surfaceOf } from '../base/ids.ts';
import type { Roles } from '../policy/roles.ts';
import type { Question, Request } from '../request/record.ts';

/** Whether it can still be answered. A cancellation or an expiry may not have been worked through yet. */
export const isLive = ({ cancelledBy }: Request, { state, expiresAt }: Question, now: number) =>
  state === 'open' && !cancelledBy && now < (expiresAt ?? Number.POSITIVE_INFINITY);

/** The surfaces on which it was shown, which are those that it can be answered on. */
export const shownOn = ({ origin }: Request, { copies }: Question) => [
  ...new Set([origin.surface, ...copies.map(surfaceOf)]),
];

/** Whether this person has asked for it and may not decide, or has given their answer. */
export const isSpent = (roles: Roles, { except, votes }: Question, user: string) =>
  [...(except ? [except] : []), ...votes.map((vote) => vote.user)].some((other) => roles.areOnePerson(user, other));

/** The people and the groups on a surface whose answer would count. */
export function awaitedOn(roles: Roles, question: Question, surface: string): { people: string[]; groups: string[] } {
  return {
    people: roles.individuals(question.by, surface).filter((person) => !isSpent(roles, question, person)),
    groups: roles.groups(question.by, surface),
  };
}
