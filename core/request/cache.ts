import { stat } from 'node:fs/promises';
import { z } from 'zod';
import { line } from '../content.ts';
import { milliseconds } from '../duration.ts';
import { digest } from '../json.ts';
import { SharedValue } from '../storage/shared-value.ts';
import { timeZoneOf } from '../time-zone.ts';
import type { Cleared } from './authorize.ts';
import { attachmentsOf, Outcome } from './record.ts';
import type { Step } from './step.ts';

/** `reads` has a digest of each thing that the skill looked at through its context. */
const Entry = z.object({ at: z.number(), outcome: Outcome, reads: z.record(z.string(), z.string()) }).optional();

/**
 * The result of a skill that asks for `cache`. It is kept by the skill's revision and secrets, the action, the person
 * and the place, and holds for as long as the words, the zone, the day and the files that the skill looked at are the same.
 */
export async function cached(
  step: Step,
  { skill, frozen }: Cleared,
  run: (reads: Set<string>) => Promise<Outcome>,
): Promise<Outcome> {
  const { runtime, message, lease } = step;
  const reads = new Set<string>();
  if (!skill.manifest.cache) return run(reads);
  const ttlMs = milliseconds(skill.manifest.cache);
  const { request } = lease;
  const secrets = runtime.secrets.take(skill.secretNames);
  const key = digest([
    frozen.revision,
    frozen.action,
    secrets,
    message.user,
    message.channel,
    attachmentsOf(request),
    request.basis?.previous ?? null,
  ]);
  const slot = new SharedValue(runtime.store, `cache:${key}`, Entry, ttlMs);

  const entry = await slot.read();
  if (
    entry &&
    runtime.now() - entry.at < ttlMs &&
    digest(await stateOf(step, Object.keys(entry.reads))) === digest(entry.reads)
  ) {
    step.remark('from the cache');
    return { ...entry.outcome, reply: [...entry.outcome.reply, line`As of ${{ time: entry.at }}.`] };
  }
  const outcome = await run(reads);
  if (outcome.status === 'done' && !reads.has('volatile')) {
    const fresh = { at: runtime.now(), outcome, reads: await stateOf(step, [...reads]) };
    await slot.change(() => fresh);
  }
  return outcome;
}

async function stateOf(step: Step, reads: string[]): Promise<Record<string, string>> {
  async function current(read: string): Promise<unknown> {
    if (read === 'text') return step.text;
    const timeZone = () => timeZoneOf(step.runtime, step.message.user);
    if (read === 'timeZone') return timeZone();
    if (read === 'now') return new Date(step.runtime.now()).toLocaleDateString('sv', { timeZone: await timeZone() });
    return stat(read).then(
      ({ ctimeMs, size }) => [ctimeMs, size],
      () => null,
    );
  }
  return Object.fromEntries(await Promise.all(reads.map(async (read) => [read, digest(await current(read))])));
}
