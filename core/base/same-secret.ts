import { hash, timingSafeEqual } from 'node:crypto';

/** Takes as long whatever is wrong with the guess. */
export const isSameSecret = (secret: string, guess: string) =>
  timingSafeEqual(hash('sha256', secret, 'buffer'), hash('sha256', guess, 'buffer'));
