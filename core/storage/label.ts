import { z } from 'zod';
import { FORMAT } from './records.ts';
import { SharedValue } from './shared-value.ts';
import type { Store } from './store.ts';

const Label = z
  .looseObject({ format: z.number(), restoredAt: z.number().default(0) })
  .default({ format: 0, restoredAt: 0 });

export const LABEL = 'label';
const labelOf = (store: Store) => new SharedValue(store, LABEL, Label);

/** Reads the store's label and raises it to this format. A store of a newer format is refused, and left unchanged. */
export function readLabel(store: Store): Promise<{ restoredAt: number }> {
  return labelOf(store).change((found) => (found.format < FORMAT ? { ...found, format: FORMAT } : found));
}

/** A backup knows nothing of what happened after it, so no message from before this moment may lead to an effect. */
export async function markRestored(store: Store, restoredAt: number): Promise<void> {
  await readLabel(store);
  await labelOf(store).change((label) => ({ ...label, restoredAt }));
}
