import { SkillError } from 'skillbot';
import type { Frame } from './period.ts';

const YEAR_LAST = /(?<![\d/.:-])(\d\d?)(?:([/.-])(\d\d?)\2(\d{4}|\d\d)|\/(\d\d?))(?![\d/-]|\.\d)/g;

const pad = (number: string) => number.padStart(2, '0');

/** Rewrites dates in digits as YYYY-MM-DD, so that chrono has no order to guess. */
export function withIsoDates(text: string, { order, year: defaultYear }: Frame): string {
  const toIso = (written: string, first: string, _: string, middle?: string, given?: string, last = '') => {
    const [second, year] = [middle ?? last, given ?? `${defaultYear}`];
    if (year.length < 4) {
      throw new SkillError(
        'invalid',
        `${written} is ambiguous, because its year has two digits; write it as YYYY-MM-DD.`,
      );
    }
    const [dmy, mdy] = [`${year}-${pad(second)}-${pad(first)}`, `${year}-${pad(first)}-${pad(second)}`];
    if (order) return order === 'dmy' ? dmy : mdy;
    if (Number(first) > 12 || dmy === mdy) return dmy;
    if (Number(second) > 12) return mdy;
    const remedy = `write ${dmy} or ${mdy}, or add order=dmy or order=mdy`;
    throw new SkillError('invalid', `${written} is ambiguous, because the day or the month may come first; ${remedy}.`);
  };
  return text.replace(/^(\d{4})(\d\d)(\d\d)$/, '$1-$2-$3').replace(YEAR_LAST, toIso);
}
