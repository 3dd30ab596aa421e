import { z } from 'zod';
import { surfaceOf } from './policy/roles.ts';
import type { Runtime } from './runtime.ts';

export const TimeZone = z.string().refine((timeZone) => {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}, 'expected a time zone such as Europe/Berlin');

/** The registry's word on this person, else their profile's, else the registry's default, else the server's. */
export async function timeZoneOf({ registry, surface }: Runtime, user: string): Promise<string> {
  const own = Object.entries(registry.time_zones).find(([account]) => registry.roles.areOnePerson(account, user));
  return (
    own?.[1] ??
    (await surface(surfaceOf(user)).timeZoneOf(user)) ??
    registry.time_zones.default ??
    new Intl.DateTimeFormat().resolvedOptions().timeZone
  );
}
