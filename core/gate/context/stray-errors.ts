import { AsyncLocalStorage } from 'node:async_hooks';

const owner = new AsyncLocalStorage<(error: unknown) => void>();
let running = 0;

/** Runs a skill's code so that an error which nothing catches, such as a stream's or a timer's, can be traced to it. */
export async function owningErrors<T>(onError: (error: unknown) => void, work: () => T | Promise<T>): Promise<T> {
  running++;
  try {
    return await owner.run(onError, work);
  } finally {
    // While it is on, it slows down every promise of the process.
    if (--running === 0) owner.disable();
  }
}

/** For the process's handlers of uncaught errors: fails the call that caused this one, if that is still running. */
export function failOwner(error: unknown): void {
  owner.getStore()?.(error);
}

export const isInSkill = () => owner.getStore() !== undefined;
