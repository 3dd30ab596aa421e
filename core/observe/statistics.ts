import type { SkillStatistics, Spread, Statistics } from '../base/trace.ts';
import { keyOf } from '../engine/records.ts';
import { type Bucket, type Buckets, DAY_MS, HOUR_MS, merged } from './buckets.ts';
import type { ObserveDeps } from './deps.ts';
import { SHARE_BINS, type Tally, timeOfBin } from './tally.ts';
import { summaryOf } from './trace.ts';

const MAX_PAIRS = 10;

/** The period that ends with this hour, beside the one before it. */
export async function statistics(deps: ObserveDeps, buckets: Buckets, periodMs: number): Promise<Statistics> {
  await buckets.flush();
  const to = (Math.floor(deps.requests.now() / HOUR_MS) + 1) * HOUR_MS;
  const length = Math.ceil(periodMs / HOUR_MS) * HOUR_MS;
  const from = to - length;
  const [pieces, earlier] = await Promise.all([piecesOf(buckets, from, to), piecesOf(buckets, from - length, from)]);
  const { tally, unmatched } = merged(...pieces);
  const [now, before] = [new Figures(tally), new Figures(merged(...earlier).tally)];
  const names = new Set(
    [now, before].flatMap((each) => [...each.under('calls'), ...each.under('picked')].map(([name]) => name)),
  );
  const skills = [...names].map((skill) => ({ skill, ...now.of(skill), before: before.of(skill) }));
  const confused = [...new Set([...names, ...deps.config.catalog.skills.keys()])].flatMap((chosen) =>
    now.under(`confused/${chosen}`).map(([meant, count]) => ({ chosen, meant, count })),
  );
  return {
    from,
    to,
    requests: tally.requests ?? 0,
    requests_before: before.get('requests'),
    skills: skills.sort((a, b) => b.calls - a.calls),
    series: seriesOf(pieces, length > 2 * DAY_MS ? DAY_MS : HOUR_MS),
    never_chosen: [...deps.config.catalog.skills.keys()].filter(
      (name) => now.get(`calls/${name}`) + now.get(`picked/${name}`) === 0,
    ),
    confused: confused.sort((a, b) => b.count - a.count).slice(0, MAX_PAIRS),
    unmatched: { count: tally.unmatched ?? 0, messages: await messagesOf(deps, unmatched) },
  };
}

type Piece = Bucket & { at: number };

/** Whole days where they fit into a long period, and hours at its ends. */
function piecesOf(buckets: Buckets, from: number, to: number): Promise<Piece[]> {
  const reads: Promise<Piece>[] = [];
  for (let at = from; at < to; ) {
    const start = at;
    const spanMs = to - from > 2 * DAY_MS && at % DAY_MS === 0 && at + DAY_MS <= to ? DAY_MS : HOUR_MS;
    reads.push(buckets.read(spanMs, at).then((bucket) => ({ ...bucket, at: start })));
    at += spanMs;
  }
  return Promise.all(reads);
}

function seriesOf(pieces: Piece[], stepMs: number): Statistics['series'] {
  const points = new Map<number, Statistics['series'][number]>();
  for (const { at: start, tally } of pieces) {
    const at = start - (start % stepMs);
    const { requests = 0, failed = 0 } = points.get(at) ?? {};
    points.set(at, { at, requests: requests + (tally.requests ?? 0), failed: failed + (tally.failed ?? 0) });
  }
  return [...points.values()];
}

async function messagesOf(deps: ObserveDeps, ids: string[]): Promise<Statistics['unmatched']['messages']> {
  const found = await Promise.all(ids.toReversed().map((id) => deps.requests.read(keyOf(id))));
  const messages = found.flatMap((stored) => (stored ? summaryOf(deps, stored.request) : []));
  return messages
    .filter(({ text }, at) => messages.findIndex((other) => other.text === text) === at)
    .map(({ request_id, text }) => ({ request_id, text }));
}

const ratio = (part: number, whole: number) => (whole > 0 ? Number((part / whole).toFixed(4)) : null);

/** A tally, read as figures. */
class Figures {
  readonly #tally: Tally;
  readonly #byParent = new Map<string, [name: string, count: number][]>();

  constructor(tally: Tally) {
    this.#tally = tally;
    for (const [path, count] of Object.entries(tally)) {
      const [parent, name] = [path.slice(0, Math.max(path.lastIndexOf('/'), 0)), path.slice(path.lastIndexOf('/') + 1)];
      this.#byParent.set(parent, [...this.under(parent), [name, count]]);
    }
  }

  get(path: string): number {
    return this.#tally[path] ?? 0;
  }

  under(parent: string): [name: string, count: number][] {
    return this.#byParent.get(parent) ?? [];
  }

  of(skill: string): SkillStatistics {
    const [calls, chosen] = [this.get(`calls/${skill}`), this.get(`chosen/${skill}`)];
    const slowBin = this.#quantile(`time/${skill}`, 0.95);
    return {
      calls,
      failure_rate: ratio(this.get(`failures/${skill}`), calls),
      mean_ms: calls > 0 ? Math.round(this.get(`ms/${skill}`) / calls) : null,
      p95_ms: slowBin === undefined ? null : timeOfBin(slowBin),
      token_share: ratio(this.get(`tokens/${skill}`), this.get('tokens')),
      confidence: this.#spread(`confidence/${skill}`),
      routing_score: this.#spread(`score/${skill}`),
      choice_right: ratio(Math.max(chosen - this.get(`wrong/${skill}`), 0), chosen),
    };
  }

  #spread(histogram: string): Spread | null {
    const at = (share: number) => (this.#quantile(histogram, share) ?? 0) / SHARE_BINS;
    return this.under(histogram).length > 0 ? { p10: at(0.1), p50: at(0.5), p90: at(0.9) } : null;
  }

  #quantile(histogram: string, share: number): number | undefined {
    const bins = this.under(histogram)
      .map(([bin, count]) => ({ bin: Number(bin), count }))
      .sort((a, b) => a.bin - b.bin);
    let left = share * bins.reduce((sum, { count }) => sum + count, 0);
    return bins.find(({ count }) => {
      left -= count;
      return left <= 0;
    })?.bin;
  }
}
