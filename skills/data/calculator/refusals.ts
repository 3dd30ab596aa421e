import { SkillError } from 'skillbot';

/** Bounds the size of every value, and with it the time on the event loop. */
export const MAX_EXPONENT = 1000;
/** Significant digits kept of a value that is not exact. */
export const WORKING_DIGITS = 100;

export const invalid = (message: string) => new SkillError('invalid', message);

export const tooLarge = () => invalid(`A number in that calculation is too large: the limit is 10^${MAX_EXPONENT}.`);

export const tooSmall = () =>
  invalid(`A number in that calculation is too close to zero: the limit is 10^-${MAX_EXPONENT}.`);

export const imprecise = (what: string) =>
  invalid(`I cannot be sure of ${what}: it depends on a value that I know only to ${WORKING_DIGITS} digits.`);
