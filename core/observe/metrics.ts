import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { dueIndex } from '../engine/records.ts';
import { type Request, tokensOf } from '../request/record.ts';
import type { Requests } from '../request/requests.ts';
import type { Bounds } from '../storage/store.ts';
import { runsOf } from './tally.ts';

const SECONDS = [0.01, 0.05, 0.25, 1, 5, 15, 60, 300];

/** This process's figures for Prometheus. No label holds anything that a person wrote. */
export function createMetrics(
  engine: Requests,
  platforms: string[],
): { registry: Registry; record(request: Request): void } {
  const registry = new Registry();
  const registers = [registry];
  collectDefaultMetrics({ register: registry });
  const requests = new Counter({
    name: 'skillbot_requests_total',
    help: 'Requests that ended',
    labelNames: ['surface', 'status'],
    registers,
  });
  const calls = new Counter({
    name: 'skillbot_skill_calls_total',
    help: 'Runs of a skill',
    labelNames: ['skill', 'result'],
    registers,
  });
  const tokens = new Counter({
    name: 'skillbot_model_tokens_total',
    help: 'Tokens of the requests that ended',
    registers,
  });
  const seconds = new Histogram({
    name: 'skillbot_skill_seconds',
    help: 'How long a skill ran',
    labelNames: ['skill'],
    buckets: SECONDS,
    registers,
  });
  new Gauge({
    name: 'skillbot_unfinished_requests',
    help: 'Requests of all processes that are due now, or that run or wait',
    labelNames: ['surface', 'state'],
    registers,
    async collect() {
      for (const surface of platforms) {
        const count = (bounds: Bounds) => engine.store.count(dueIndex(surface), bounds);
        this.set({ surface, state: 'due' }, await count({ to: engine.now() }));
        this.set({ surface, state: 'running_or_waiting' }, await count({ from: engine.now() + 1 }));
      }
    },
  });
  return {
    registry,
    record(request) {
      requests.inc({ surface: request.origin.surface, status: request.outcome?.status ?? '' });
      tokens.inc(tokensOf(request));
      for (const { skill, failed, ms } of runsOf(request)) {
        calls.inc({ skill, result: failed ? 'failed' : 'ok' });
        seconds.observe({ skill }, ms / 1000);
      }
    },
  };
}
