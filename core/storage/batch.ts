import type { Commit, Store } from './store.ts';

/** Bounds how long one batch holds the database. */
const MAX_BATCH = 200;

/**
 * Gathers the commits of one turn of the event loop, so that they share a round trip and a flush to the disk.
 * `applyAll` applies them in order, each whole or not at all, and says which it applied.
 */
export function batched(applyAll: (commits: Commit[]) => Promise<boolean[]>): Store['commit'] {
  let open: { commits: Commit[]; applied: Promise<boolean[]> } | undefined;
  return async (writes) => {
    if (!open || open.commits.length === MAX_BATCH) {
      const commits: Commit[] = [];
      const applied = new Promise((resolve) => setImmediate(resolve)).then(() => {
        if (open?.commits === commits) open = undefined;
        return applyAll(commits);
      });
      open = { commits, applied };
    }
    const at = open.commits.push(writes) - 1;
    return (await open.applied)[at] === true;
  };
}
