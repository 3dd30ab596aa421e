import { z } from 'zod';
import type { Store } from '../storage/store.ts';

export const AUDIT_INDEX = 'audit';

/** A decision or an effect. It is written in the same commit as the change it tells of, and never expires. */
export const AuditEntry = z.object({
  format: z.literal(1),
  at: z.number(),
  request_id: z.string(),
  requester: z.string(),
  event: z.enum(['refused', 'answered', 'turned_away', 'expired', 'cancelled', 'started', 'in_doubt', 'ended']),
  /** Who did it, if not the requester. */
  by: z.string().optional(),
  skill: z.string().optional(),
  detail: z.string(),
});
export type AuditEntry = z.infer<typeof AuditEntry>;

export type Audit = (entry: Pick<AuditEntry, 'event' | 'by' | 'skill' | 'detail'>) => void;

export async function readAudit(store: Store): Promise<AuditEntry[]> {
  const records = await Promise.all((await store.range(AUDIT_INDEX)).map((key) => store.get(key)));
  return records.flatMap((record) => (record ? AuditEntry.parse(JSON.parse(record.value)) : []));
}
