import { hasRole } from '../policy/permission.ts';
import type { Approval } from '../policy/rules.ts';
import type { Runtime } from '../runtime.ts';
import { findSkill } from '../skill/skill.ts';
import type { Question } from './record.ts';
import type { Step } from './step.ts';

const MAX_DIRECT_COPIES = 20;

export interface Audience extends Pick<Question, 'by' | 'except' | 'copies' | 'private'> {
  /** Set if no approver would see the card. */
  unseen: boolean;
}

/**
 * A card stands where the request was made, and in the approvals channels. Approvers who would see neither get it by
 * DM, as do those on the other platform when this one has too few.
 */
export async function audienceFor(step: Step, skills: string[], approval: Approval): Promise<Audience> {
  const { runtime, message, lease } = step;
  const { roles, approvals } = runtime.registry;
  const { by, self, count } = approval;
  const audience = { by, except: self ? undefined : message.user, private: lease.request.private };
  const hidden = lease.request.private || message.direct;
  const platforms = platformsFor(step);
  if (hidden && self && count === 1 && (await hasRole(runtime, message.user, by))) {
    return { ...audience, copies: [], unseen: false };
  }

  const confidential = skills.some((name) => findSkill(runtime.catalog.skills, name)?.manifest.private);
  const channels = confidential ? [] : approvals.channels;
  const enoughHere = roles.canSatisfy(approval, message.user, [message.surface]);
  const copies: string[] = [];
  for (const platform of platforms) {
    const here = platform === message.surface;
    const listed = channels.filter((channel) => channel.startsWith(`${platform}:`));
    const own = listed.filter((channel) => channel !== `${platform}:${message.channel}`);
    copies.push(...own.map((channel) => channel.replace(':', ':channel:')));
    if (own.length === 0 && (here ? hidden : !enoughHere)) copies.push(...(await approversOn(runtime, platform, by)));
  }
  const others = copies.filter((copy) => !roles.areOnePerson(copy, message.user)).slice(0, MAX_DIRECT_COPIES);
  return { ...audience, copies: others, unseen: Boolean(hidden) && others.length === 0 };
}

/** Where this request's approvers may be. The terminal's identities and the platforms' do not mix. */
export function platformsFor({ runtime, message }: Step): string[] {
  return runtime.platforms.includes(message.surface) ? runtime.platforms : [message.surface];
}

async function approversOn(runtime: Runtime, platform: string, by: string[]): Promise<string[]> {
  const { roles } = runtime.registry;
  const members = await Promise.all(
    roles.groups(by, platform).map((group) => runtime.surface(platform).membersOf(group)),
  );
  return [...new Set([...roles.individuals(by, platform), ...members.flat()])];
}
