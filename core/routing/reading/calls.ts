import type { JsonObject } from '../../base/json.ts';
import { is } from '../../base/language/lexicon.ts';
import type { Placed } from './placing.ts';
import type { Sentence } from './sentence.ts';

/** Far above any limit on steps, so that too many are refused and not cut. */
const MAX_CALLS = 1000;

/** One call for each combination of the values that were listed. */
export function callsOf(placed: Placed[], base: JsonObject, { tokens }: Sentence): JsonObject[] {
  const lists = placed.filter(({ field }) => field.isList);
  let calls: Placed[][] = [[]];
  for (const field of new Set(placed.map((each) => each.field))) {
    const own = placed.filter((each) => each.field === field);
    if (!field.isList) calls = calls.flatMap((call) => own.map((each) => [...call, each])).slice(0, MAX_CALLS);
  }
  // In "2 pillows and a blanket", the 2 does not count blankets.
  const countsOther = ({ field, end }: Placed, call: Placed[]) => {
    const counted = field.kind === 'number' ? placed.find(({ start }) => start === end) : undefined;
    return call.some(
      (item) => item.field === counted?.field && item !== counted && is(tokens[item.start - 1], 'article'),
    );
  };
  const valuesOf = ({ field }: Placed) => lists.filter((each) => each.field === field).map(({ value }) => value);
  return calls.map((call) => ({
    ...base,
    ...Object.fromEntries(
      call.filter((each) => !countsOther(each, call)).map(({ field, value }) => [field.name, value]),
    ),
    ...Object.fromEntries(lists.map((each) => [each.field.name, valuesOf(each)])),
  }));
}
