import { z } from 'zod';
import { ConfigError } from '../errors.ts';
import { SharedValue } from './shared-value.ts';
import type { Store } from './store.ts';

/** Raise this, with a migration, whenever anything stored would read differently. */
export const FORMAT = 1;

const Label = z
  .looseObject({ format: z.number(), restoredAt: z.number().default(0) })
  .default({ format: 0, restoredAt: 0 });

export const LABEL = 'label';
const labelOf = (store: Store) => new SharedValue(store, LABEL, Label);

export function checkFormat(format: number, what: string): void {
  if (format <= FORMAT) return;
  throw new ConfigError(
    `${what} is from a newer Skillbot (format ${format}; this one reads ${FORMAT}). Upgrade this process.`,
  );
}

/** What the store says of itself. A new store is labelled, and one that is too new is refused untouched. */
export async function readLabel(store: Store): Promise<{ restoredAt: number }> {
  const label = await labelOf(store).change((found) => (found.format === 0 ? { ...found, format: FORMAT } : found));
  checkFormat(label.format, 'The store');
  return label;
}

/** A backup knows nothing of what happened after it, so no message from before this moment may lead to an effect. */
export async function markRestored(store: Store, restoredAt: number): Promise<void> {
  await readLabel(store);
  await labelOf(store).change((label) => ({ ...label, restoredAt }));
}
