import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { milliseconds } from '../base/duration.ts';
import type { Secrets } from '../policy/secrets.ts';
import type { Registry } from '../skill/registry.ts';
import { readRecords } from '../storage/records.ts';
import type { Bounds, Store, Write } from '../storage/store.ts';
import type { Request } from './record.ts';
import { isPublic } from './visibility.ts';

const AUDIT_INDEX = 'audit';

/** A decision or an effect. It is written in the same commit as the change it tells of, and outlives its request. */
export const AuditEntry = z.object({
  format: z.literal(1),
  at: z.number(),
  request_id: z.string(),
  requester: z.string(),
  event: z.enum([
    'refused',
    'answered',
    'turned_away',
    'escalated',
    'expired',
    'cancelled',
    'read',
    'started',
    'in_doubt',
    'ended',
  ]),
  /** Who did it, if not the requester. */
  by: z.string().optional(),
  skill: z.string().optional(),
  step: z.string().optional(),
  detail: z.string(),
  /** The action in words. */
  title: z.string().optional(),
  edited_by: z.string().optional(),
  approved_by: z.array(z.string()).optional(),
  /** Where it was asked for, unless that was in private. */
  channel: z.string().optional(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

export type AuditEvent = Pick<
  AuditEntry,
  'event' | 'by' | 'skill' | 'step' | 'detail' | 'title' | 'edited_by' | 'approved_by'
>;

interface Occurrence {
  event: AuditEvent;
  request: Request;
  /** Among the entries of one commit. */
  order: number;
  at: number;
}

export function auditWrite({ event, request, order, at }: Occurrence, { audit }: Registry, secrets: Secrets): Write {
  const { origin, skill } = request;
  const channel = isPublic(request) ? origin.channel : undefined;
  const entry: AuditEntry = { format: 1, at, request_id: origin.id, requester: origin.user, skill, channel, ...event };
  return {
    key: `audit:${order}:${randomUUID()}`,
    version: 0,
    value: JSON.stringify(secrets.mask(entry)),
    ttlMs: audit.retention === undefined ? undefined : milliseconds(audit.retention),
    indexes: new Map([[AUDIT_INDEX, at]]),
  };
}

const BATCH = 500;

export async function readAudit(store: Store, bounds: Bounds = {}): Promise<AuditEntry[]> {
  const keys = await store.range(AUDIT_INDEX, bounds);
  const entries: AuditEntry[] = [];
  for (let at = 0; at < keys.length; at += BATCH) {
    const records = await readRecords(store, keys.slice(at, at + BATCH), AuditEntry);
    entries.push(...records.map(({ value }) => value));
  }
  return entries;
}
