import { type FSWatcher, watch } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { isDocument } from 'skillbot';

/** A network drive reports no changes, so silence is trusted only for so long. */
const TRUSTED_MS = 300_000;
const MAX_FOLDERS = 5000;
const UNLISTED = /^(\.|node_modules$)/;

/** Says whether anything under some folders may have changed. It ends at the first sign, so it needs no owner. */
export class Changes {
  readonly #watchers: FSWatcher[] = [];
  readonly #timer = setTimeout(() => this.suspect(), TRUSTED_MS).unref();
  #isQuiet = true;

  get isQuiet(): boolean {
    return this.#isQuiet;
  }

  /** A folder at a time: on Linux, Node's recursive watch holds every file and blocks while it finds them. */
  async watch(roots: string[]): Promise<void> {
    const folders = [...roots];
    try {
      for (let folder = folders.pop(); folder && this.#isQuiet; folder = folders.pop()) {
        const watcher = watch(folder, { persistent: false }, (event, name) => {
          if (!name || (!UNLISTED.test(name) && (event === 'rename' || isDocument(name)))) this.suspect();
        });
        if (this.#watchers.push(watcher.on('error', () => this.suspect())) > MAX_FOLDERS) this.suspect();
        for (const entry of await readdir(folder, { withFileTypes: true }))
          if (entry.isDirectory() && !UNLISTED.test(entry.name)) folders.push(join(folder, entry.name));
      }
    } catch {
      this.suspect();
    }
  }

  suspect(): void {
    this.#isQuiet = false;
    clearTimeout(this.#timer);
    for (const watcher of this.#watchers.splice(0)) watcher.close();
  }
}
