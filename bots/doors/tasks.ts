import type { TaskStore } from '@modelcontextprotocol/server/ext/tasks';
import { milliseconds } from '../../core/base/duration.ts';
import type { Client, Skillbot, Standing } from '../../core/skillbot.ts';
import { resultOf, waitOf } from './tools.ts';

const POLL_EVERY_MS = 2000;

/** A task is a stored request under another name, so it outlives the process. */
export function taskOf({ registry, now }: Skillbot, standing: Standing) {
  return {
    taskId: standing.request_id,
    status: 'working' as const,
    statusMessage: standing.isOver ? standing.status : waitOf(standing),
    createdAt: new Date(standing.receivedAt).toISOString(),
    lastUpdatedAt: new Date(now()).toISOString(),
    ttlMs: milliseconds(registry.retention),
    pollIntervalMs: POLL_EVERY_MS,
  };
}

export function taskStoreOf(core: Skillbot, client: Client): TaskStore {
  return {
    create: () => Promise.reject(new Error('A task is made by calling a tool')),
    async get(id) {
      const standing = await client.standing(id);
      if (!standing?.isOver) return standing && taskOf(core, standing);
      // A denial is the tool's answer, and no failure of the protocol.
      return standing.status === 'cancelled'
        ? { ...taskOf(core, standing), status: 'cancelled', statusMessage: standing.text }
        : { ...taskOf(core, standing), status: 'completed', result: await resultOf(core, standing) };
    },
    // A task never asks for input.
    update: async (id) => (await client.standing(id)) !== undefined,
    cancel: (id) => client.cancel(id),
  };
}
