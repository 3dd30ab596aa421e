import { setTimeout as sleep } from 'node:timers/promises';
import type { SkillContext } from 'skillbot';
import { type Entry, Library } from './library.ts';
import { CANDIDATES, candidatesFor, rank } from './rank.ts';

/** Enough for a few new files' vectors. More are made while questions are answered by words. */
const VECTORS_WAIT_MS = 2000;
const ATTEMPTS = 2;

let latest: Library | undefined;

export interface Found {
  entries: Entry[];
  /** How many files there was no time or room to read. */
  unread: number;
  unreadable: string[];
  /** How many passages can be found only by their words so far. */
  pending: number;
}

export async function search(question: string, context: SkillContext): Promise<Found> {
  const roots = await context.files.roots();
  if (latest?.roots.join('\0') !== roots.join('\0')) latest = new Library(roots);
  const library = latest;
  const { meanings } = library;
  const placed = await meanings.place(question, context.encode);

  for (let attempt = 1; ; attempt++) {
    const { read, unread } = await library.refresh(context);
    const filled = meanings.fill(context);
    if (read > 0 && meanings.pending > 0) {
      context.progress(`Encoding ${meanings.pending} passages`);
      await Promise.race([filled, sleep(VECTORS_WAIT_MS, undefined, { ref: false })]);
    }
    const ranked = rank(candidatesFor(question, library, meanings.compare(placed, CANDIDATES)));
    // A change can go unreported, so each passage is checked against its file before it is shown.
    const areCurrent = await Promise.all(ranked.map((entry) => library.isCurrent(entry, context)));
    if (areCurrent.includes(false) && attempt < ATTEMPTS && unread === 0) continue;
    const entries = ranked.filter((_, at) => areCurrent[at]);
    return { entries, unread, unreadable: [...library.unreadable.values()].sort(), pending: meanings.pending };
  }
}
