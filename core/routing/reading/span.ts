import type { Json } from '../../base/json.ts';

/** Some tokens of a sentence, from `start` up to `end`. */
export interface Span {
  start: number;
  end: number;
}

/** Words that could be the value of an argument. */
export interface Value extends Span {
  value: Json;
  /** How unlikely it is that they mean something else: 1 for an id of the right pattern, far less for any word. */
  strength: number;
  /** Of a number, if one was written. */
  unit?: string | undefined;
  /** Why the person must be asked, if they are meant as this argument's value but will not do. */
  fault?: string | undefined;
}

export const overlaps = (a: Span, b: Span) => a.start < b.end && b.start < a.end;

export const covers = (spans: Span[], at: number) => spans.some(({ start, end }) => start <= at && at < end);

export const placesIn = ({ start, end }: Span) => Array.from({ length: end - start }, (_, at) => start + at);

/** Of spans that overlap, keeps the one that is listed first. */
export function withoutOverlaps<T extends Span>(spans: T[]): T[] {
  const taken = new Set<number>();
  return spans.filter((span) => {
    const places = placesIn(span);
    return !places.some((at) => taken.has(at)) && places.every((at) => taken.add(at));
  });
}
