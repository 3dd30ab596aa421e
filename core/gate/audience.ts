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
  const isOwn = self && count === 1 && (await deps.directory.hasRole(origin.user, by));
  const audience = { by, except: self ? undefined : origin.user, isOwn, private: step.request.private };
  const hidden = isReadAlone(step.request);
  const platforms = deps.directory.platformsFor(origin);
  if (hidden && isOwn) return { ...audience, copies: [], unseen: false };

  const confidential = skills.some((name) => deps.visibility.isPrivateSkill(name));
  const channels = confidential ? [] : approvals.channels;
  const enoughHere = roles.canSatisfy(approval, origin.user, [origin.surface]);
  const copies: string[] = [];
  for (const platform of platforms) {
    const here = platform === origin.surface;
    const listed = channels.filter((channel) => channel.startsWith(`${platform}:`));
    const own = listed.filter((channel) => channel !== `${platform}:${origin.channel}`);
    copies.push(...own.map((channel) => channel.replace(':', ':channel:')));
    if (own.length === 0 && (here ? hidden : !enoughHere))
      copies.push(...(await deps.directory.membersOf(by, platform)));
  }
  const others = copies.filter((copy) => !roles.areOnePerson(copy, origin.user)).slice(0, MAX_DIRECT_COPIES);
  return { ...audience, copies: others, unseen: hidden && others.length === 0 };
}
