import { z } from 'zod';

/** `refused` is policy saying no. `unknown` means that the effect may or may not have happened. */
export const ErrorKind = z.enum([
  'refused',
  'invalid',
  'not_found',
  'permission',
  'timeout',
  'unavailable',
  'unknown',
  'error',
]);
export type ErrorKind = z.infer<typeof ErrorKind>;

/**
 * A failure that a skill can name. The message is shown to the person.
 *
 * @example throw new SkillError('not_found', `There is no service ${name}.`);
 */
export class SkillError extends Error {
  override readonly name = 'SkillError';
  readonly kind: ErrorKind;
  readonly data: unknown;

  constructor(kind: ErrorKind, message: string, data?: unknown) {
    super(message);
    this.kind = kind;
    this.data = data;
  }
}
