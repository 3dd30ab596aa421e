import { setTimeout as sleep } from 'node:timers/promises';
import { type Part, visible } from '../content.ts';
import { reasonOf } from '../errors.ts';
import { digest, mapStrings } from '../json.ts';
import type { Runtime } from '../runtime.ts';
import { SkillError } from '../skill/result.ts';
import { RateLimited, Undeliverable } from '../surface.ts';
import { idOf, surfaceOf } from './roles.ts';

const MAX_RATE_LIMIT_WAIT_MS = 10_000;

export interface Chat {
  /** Refuses a channel outside the skill's `access.channels`, one that cannot be reached, or more than one message. */
  check(channel: string, parts: Part[]): void;
  /** Posts one message to a channel such as `slack:C0OPS`. It pings nobody. */
  post(channel: string, parts: Part[]): Promise<void>;
}

export function guardChat(runtime: Runtime, channels: string[], stepKey: string): Chat {
  function pageFor(channel: string, parts: Part[]): unknown {
    const platform = surfaceOf(channel);
    if (!channels.includes(channel))
      throw new SkillError('refused', `${channel} is not among the channels that this skill may post to.`);
    if (!runtime.platforms.includes(platform))
      throw new SkillError('refused', `This process is not connected to ${platform}.`);
    const body = mapStrings(runtime.secrets.mask(parts), visible);
    const [page, more] = runtime.surface(platform).render({ body, footer: [], buttons: [] });
    if (more) throw new SkillError('invalid', `That is too long for one message on ${platform}.`);
    return page;
  }

  async function post(channel: string, parts: Part[]): Promise<void> {
    const page = pageFor(channel, parts);
    const surface = runtime.surface(surfaceOf(channel));
    const address = { channel: idOf(channel), key: digest([stepKey, channel, page]).slice(0, 24) };
    const triedAt = runtime.now();
    try {
      await surface.send(address, page);
    } catch (error) {
      if (error instanceof Undeliverable)
        throw new SkillError('permission', `${error.message}. Is the bot in that channel?`);
      if (error instanceof RateLimited) {
        if (error.waitMs > MAX_RATE_LIMIT_WAIT_MS)
          throw new SkillError('unavailable', 'The platform is taking no posts just now.');
        return sleep(error.waitMs).then(() => post(channel, parts));
      }
      if (await surface.find(address, page, triedAt).catch(() => undefined)) return;
      throw new SkillError('unknown', `The platform did not confirm the post (${reasonOf(error)}).`);
    }
  }

  return { check: (channel, parts) => void pageFor(channel, parts), post };
}
