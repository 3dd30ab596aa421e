import { stat } from 'node:fs/promises';
import { z } from 'zod';
import { line } from '../base/content.ts';
import { milliseconds } from '../base/duration.ts';
import { digest } from '../base/json.ts';
import { attachmentsOf, Outcome } from '../request/record.ts';
import { SharedValue } from '../storage/shared-value.ts';
import type { Cleared, GateStep } from './deps.ts';

/** `reads` has a digest of each thing that the skill looked at through its context. */
const Entry = z.object({ at: z.number(), outcome: Outcome, reads: z.record(z.string(), z.string()) }).optional();

/**
 * The result of a skill that asks for `cache`. It is kept by the skill's revision and secrets, the action, the person
 * and the place, and holds for as long as the words, the zone, the day and the files that the skill looked at are the same.
 */
export async function cached(
  step: GateStep,
  { skill, frozen }: Cleared,
  run: (reads: Set<string>) => Promise<Outcome>,
): Promise<Outcome> {
  const { deps, origin } = step;
  const reads = new Set<string>();
  if (!skill.manifest.cache) return run(reads);
  const ttlMs = milliseconds(skill.manifest.cache);
  const { request } = step;
  const secrets = deps.secrets.take(skill.secretNames);
  const key = digest([
    frozen.revision,
    frozen.action,
    secrets,
    origin.user,
    origin.channel,
    attachmentsOf(request),
    request.basis?.previous ?? null,
  ]);
  const slot = new SharedValue(deps.store, `cache:${key}`, Entry, ttlMs);

  const entry = await slot.read();
  if (
    entry &&
    step.now() - entry.at < ttlMs &&
    digest(await stateOf(step, Object.keys(entry.reads))) === digest(entry.reads)
  ) {
    step.remark('from the cache');
    return { ...entry.outcome, reply: [...entry.outcome.reply, line`As of ${{ time: entry.at }}.`] };
  }
  const outcome = await run(reads);
  if (outcome.status === 'done' && !reads.has('volatile')) {
    const fresh = { at: step.now(), outcome, reads: await stateOf(step, [...reads]) };
    await slot.change(() => fresh);
  }
  return outcome;
}

async function stateOf(step: GateStep, reads: string[]): Promise<Record<string, string>> {
  async function current(read: string): Promise<unknown> {
    if (read === 'text') return step.text;
    const timeZone = () => step.deps.directory.timeZoneOf(step.origin.user);
    if (read === 'timeZone') return timeZone();
    if (read === 'now') return new Date(step.now()).toLocaleDateString('sv', { timeZone: await timeZone() });
    return stat(read).then(
      ({ ctimeMs, size }) => [ctimeMs, size],
      () => null,
    );
  }
  return Object.fromEntries(await Promise.all(reads.map(async (read) => [read, digest(await current(read))])));
}
