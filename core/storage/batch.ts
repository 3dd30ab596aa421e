import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Commit, Store } from './store.ts';

/** Bounds how long one batch holds the database. */
const MAX_BATCH = 1000;
/** Acknowledgements and the renewals of leases wait in a batch too, and the shortest lease is a second. */
const MAX_WAIT_MS = 250;
/** A new connection is accepted in one turn of the event loop, and read in the next. */
const QUIET_TURNS = 2;

/**
 * Gathers commits for as long as more keep coming, so that they share a round trip and a flush to the disk. Node
 * accepts one connection in each turn of its event loop, so these short turns also let a burst of senders in.
 * `applyAll` applies the commits in order, each whole or not at all, and says which it applied.
 */
export function batched(applyAll: (commits: Commit[]) => Promise<boolean[]>): Store['commit'] {
  let open: { commits: Commit[]; applied: Promise<boolean[]> } | undefined;

  async function gather(commits: Commit[]): Promise<boolean[]> {
    const deadline = performance.now() + MAX_WAIT_MS;
    for (let quiet = 0; quiet < QUIET_TURNS && commits.length < MAX_BATCH && performance.now() < deadline; ) {
      const before = commits.length;
      await nextTurn();
      quiet = commits.length > before ? 0 : quiet + 1;
    }
    if (open?.commits === commits) open = undefined;
    return applyAll(commits);
  }

  return async (writes) => {
    if (!open || open.commits.length === MAX_BATCH) {
      const commits = [writes];
      open = { commits, applied: gather(commits) };
    } else open.commits.push(writes);
    const at = open.commits.length - 1;
    return (await open.applied)[at] === true;
  };
}
