import type { Registry as Metrics } from 'prom-client';
import type { Filters, Found, Pending, Statistics, Trace } from '../base/trace.ts';
import { type AuditEntry, readAudit } from '../request/audit.ts';
import type { Request } from '../request/record.ts';
import { indexes } from '../request/requests.ts';
import type { Bounds } from '../storage/store.ts';
import { Buckets } from './buckets.ts';
import type { ObserveDeps } from './deps.ts';
import { pending } from './pending.ts';
import { search, threadOf } from './search.ts';
import { statistics } from './statistics.ts';
import { traceOf } from './trace.ts';

/** What happened, and why. Nothing here changes a request. */
export class Observer {
  readonly #deps: ObserveDeps;
  readonly #buckets: Buckets;
  readonly #counters: ((request: Request) => void)[];

  constructor(deps: ObserveDeps) {
    this.#deps = deps;
    this.#buckets = new Buckets(deps.requests.store);
    this.#counters = [(request) => this.#buckets.add(request, deps.requests.now())];
  }

  /** Adds a request that has ended to the statistics and the metrics. */
  count(request: Request): void {
    for (const counter of this.#counters) counter(request);
  }

  /** The stored record, unmasked. */
  record(requestId: string): Promise<Request | undefined> {
    return this.#deps.requests.byId(requestId);
  }

  /** Latest first. */
  async *records(bounds: Bounds): AsyncGenerator<Request> {
    for await (const { request } of this.#deps.requests.latestIn(indexes.all, bounds)) yield request;
  }

  async trace(requestId: string): Promise<Trace | undefined> {
    const request = await this.record(requestId);
    return request && traceOf(this.#deps, request);
  }

  async thread(name: string): Promise<Trace[]> {
    return (await threadOf(this.#deps, name)).map((request) => traceOf(this.#deps, request));
  }

  search(filters: Filters): Promise<Found> {
    return search(this.#deps, filters);
  }

  pending(): Promise<Pending[]> {
    return pending(this.#deps);
  }

  statistics(periodMs: number): Promise<Statistics> {
    return statistics(this.#deps, this.#buckets, periodMs);
  }

  async audit(bounds?: Bounds): Promise<AuditEntry[]> {
    return this.#deps.secrets.mask(await readAudit(this.#deps.requests.store, bounds));
  }

  /** This process's figures for Prometheus, from now on. */
  async metrics(platforms: string[]): Promise<Metrics> {
    const { registry, record } = (await import('./metrics.ts')).createMetrics(this.#deps.requests, platforms);
    this.#counters.push(record);
    return registry;
  }

  flush(): Promise<void> {
    return this.#buckets.flush();
  }
}
