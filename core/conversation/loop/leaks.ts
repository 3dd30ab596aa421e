import type { Field } from '../../routing/reading/fields.ts';
import type { Source } from './dossier.ts';

/** An id such as OPS-12, whose pattern leaves no room for anything else. */
const hasFixedStart = ({ pattern }: Field) => /^\^[\w#]{2}[^|]*\$$/.test(pattern?.source ?? '');

/**
 * Whether a value that the model chose could hand data to whoever receives the call, if some text that it has read
 * told it to. `from` are the value's sources, and undefined if it stands in none.
 */
export function couldCarryData(field: Field, beside: Field[], from: Source[] | undefined, seen: Source[]): boolean {
  if (seen.every(({ kind }) => kind === 'own') || from?.every(({ name }) => name === '')) return false;
  if (field.kind === 'listed' || field.kind === 'switch') return false;
  if (!from) return true;
  // Whoever wrote the only message there is knows what it says.
  const foreign = seen.filter(({ kind }) => kind !== 'own');
  if (foreign.length === 1 && from.every(({ kind }) => kind === 'thread')) return false;
  const namesReceiver = beside.some(({ signature }) => ['uri', 'hostname', 'ipv4'].includes(signature));
  return namesReceiver || !(field.kind === 'number' || field.kind === 'time' || hasFixedStart(field));
}
