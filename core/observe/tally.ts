import { z } from 'zod';
import { askerOf, outcomeIn, type Request, tokensOf } from '../request/record.ts';
import { routingOf } from './trace.ts';

/** Counts under names such as `calls/calculator`. Adding two tallies is adding their counts. */
export const Tally = z.record(z.string(), z.number());
export type Tally = z.infer<typeof Tally>;

/** Each bin of a time is this much wider than the one before, which bounds the error of a percentile. */
const BIN_RATIO = 1.1;
const timeBin = (ms: number) => Math.round(Math.log(ms + 1) / Math.log(BIN_RATIO));
export const timeOfBin = (bin: number) => Math.round(BIN_RATIO ** bin - 1);
export const SHARE_BINS = 20;
const shareBin = (share: number) => Math.round(Math.min(Math.max(share, 0), 1) * SHARE_BINS);

export function addTo(total: Tally, more: Tally): Tally {
  for (const [name, count] of Object.entries(more)) total[name] = (total[name] ?? 0) + count;
  return total;
}

export interface SkillRun {
  skill: string;
  failed: boolean;
  ms: number;
  confidence: number | undefined;
}

/** Each time that a skill ran in the request. One that was refused or denied did not. */
export function runsOf({ steps }: Request): SkillRun[] {
  return Object.values(steps).flatMap(({ frozen, result, ranMs, attempts }) => {
    const outcome = outcomeIn(result);
    if (!frozen || ranMs === undefined) return [];
    const failed = outcome?.status === 'failed' || attempts.some((attempt) => !attempt.outcome);
    return { skill: frozen.skill, failed, ms: ranMs, confidence: outcome?.confidence };
  });
}

/** What one finished request adds to the statistics. */
export function tallyOf(request: Request): Tally {
  const { skill, outcome, basis, cancelledBy, correctedBy, origin, questions } = request;
  const tally: Tally = { requests: 1, tokens: tokensOf(request) };
  const count = (name: string, amount = 1) => {
    tally[name] = (tally[name] ?? 0) + amount;
  };
  if (outcome?.status === 'failed') count('failed');
  if (outcome?.status === 'no_skill') count('unmatched');
  for (const run of runsOf(request)) {
    count(`calls/${run.skill}`);
    count(`failures/${run.skill}`, Number(run.failed));
    count(`ms/${run.skill}`, run.ms);
    count(`time/${run.skill}/${timeBin(run.ms)}`);
    if (run.confidence !== undefined) count(`confidence/${run.skill}/${shareBin(run.confidence)}`);
  }
  const routing = routingOf(request);
  const [best] = routing?.candidates ?? [];
  if (basis?.corrects) count(`wrong/${basis.corrects}`);
  if (!skill) return tally;

  count(`picked/${skill}`);
  count(`tokens/${skill}`, tokensOf(request));
  const wasAsked = questions.some((each) => askerOf(request, each) === 'route');
  const passedOver =
    basis?.corrects ?? (wasAsked && !basis?.rejected && best?.skill !== skill ? best?.skill : undefined);
  if (passedOver) count(`confused/${passedOver}/${skill}`);
  if (!best || wasAsked || routing?.trail[0]?.layer === 'explicit') return tally;
  count(`chosen/${skill}`);
  if (best.score !== undefined) count(`score/${skill}/${shareBin(best.score)}`);
  if (cancelledBy === origin.user && !correctedBy) count(`wrong/${skill}`);
  return tally;
}
