import { createContext, Script } from 'node:vm';

/** Far more than any sound regular expression takes on a message, and little enough that nobody else notices. */
const LIMIT_MS = 100;

const call = new Script('work()');
let context: { work?: () => unknown } | undefined;

export const TOO_SLOW = Symbol('too slow');

/** Runs synchronous work that has no effects, and breaks it off at the limit, also inside a regular expression. */
export function withinTimeLimit<T>(work: () => T): T | typeof TOO_SLOW {
  context ??= createContext({});
  // The limit is by the wall clock, so a machine that stalls gets another try.
  for (let tries = 0; tries < 10; tries++) {
    const before = process.cpuUsage();
    context.work = work;
    try {
      return call.runInContext(context, { timeout: LIMIT_MS });
    } catch (error) {
      if (!isTimeOut(error)) throw error;
      if (process.cpuUsage(before).user / 1000 > LIMIT_MS / 2) break;
    }
  }
  return TOO_SLOW;
}

const isTimeOut = (error: unknown) => Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
