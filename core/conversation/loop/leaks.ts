import type { Field } from '../../routing/reading/fields.ts';
import type { Source } from './dossier.ts';

/** An id such as OPS-12, whose pattern leaves room for digits alone. */
const isId = ({ pattern }: Field) =>
  /^\^[A-Za-z#][\w-]*(?:\\d|\[0-9\])(?:\+|\{[\d,]+\})\$$/.test(pattern?.source ?? '');

/**
 * Whether a value that the model chose could hand data to whoever receives the call, if some text that it
 * has read told it to. `from` are the value's sources, and undefined if it stands in none.
 */
export function couldCarryData(field: Field, from: Source[] | undefined, seen: Source[]): boolean {
  const foreign = seen.filter(({ kind }) => kind === 'thread' || kind === 'result');
  if (foreign.length === 0 || field.kind === 'listed' || field.kind === 'switch') return false;
  return !from?.every(
    ({ kind }) =>
      kind === 'own' ||
      isId(field) ||
      // Whoever wrote the only message there is knows what it says.
      (kind === 'thread' && foreign.length === 1),
  );
}
