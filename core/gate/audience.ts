import { isClient, isProgram } from '../base/ids.ts';
import type { Approval } from '../policy/rules.ts';
import type { Question } from '../request/record.ts';
import { isReadAlone } from '../request/visibility.ts';
import type { GateStep } from './deps.ts';

const MAX_DIRECT_COPIES = 20;

export interface Audience extends Pick<Question, 'by' | 'except' | 'isOwn' | 'copies' | 'private'> {
  /** Set if no approver would see the card. */
  unseen: boolean;
}

/**
 * A card stands where the request was made, and in the approvals channels. Approvers who would see neither get it by
 * DM, as do those on the other platform when this one has too few.
 */
export async function audienceFor(step: GateStep, skills: string[], approval: Approval): Promise<Audience> {
  const { deps, origin } = step;
  const { roles, approvals } = deps.config.registry;
  const { by, self, count } = approval;
  const isOwn = self && count === 1 && !isProgram(origin.user) && (await deps.directory.hasRole(origin.user, by));
  const audience = { by, except: self ? undefined : origin.user, isOwn, private: step.request.private };
  const hidden = isReadAlone(step.request);
  const platforms = deps.directory.platformsFor(origin);
  if (hidden && isOwn) return { ...audience, copies: [], unseen: false };

  const confidential = skills.some((name) => deps.visibility.isPrivateSkill(name));
  // A client's request has no post of its own, so its channel gets a copy like any other.
  const place = `${origin.surface}:${origin.channel}`;
  const home = isClient(origin.user) ? undefined : place;
  const wanted = !home && origin.channel ? [place] : [];
  const channels = confidential ? [] : [...new Set([...wanted, ...approvals.channels])];
  const enoughHere = roles.canSatisfy(approval, origin.user, [origin.surface]);
  const copies: string[] = [];
  for (const platform of platforms) {
    const here = platform === origin.surface;
    const listed = channels.filter((channel) => channel.startsWith(`${platform}:`));
    const own = listed.filter((channel) => channel !== home);
    copies.push(...own.map((channel) => channel.replace(':', ':channel:')));
    if (own.length === 0 && (here ? hidden : !enoughHere))
      copies.push(...(await deps.directory.membersOf(by, platform)));
  }
  const hasOwn = (copy: string) => roles.areOnePerson(copy, origin.user) && !(self && isProgram(origin.user));
  const others = copies.filter((copy) => !hasOwn(copy)).slice(0, MAX_DIRECT_COPIES);
  return { ...audience, copies: others, unseen: hidden && others.length === 0 };
}
