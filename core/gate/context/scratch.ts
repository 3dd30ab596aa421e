import { mkdir, realpath, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../../base/json.ts';

/** A folder of one step's own, which exists only while the skill's code runs. Its path is the same each time. */
export interface Scratch {
  pathOf(name: string): string;
  /** Resolves to its real path. */
  open(): Promise<string>;
  put(name: string, bytes: Uint8Array): Promise<string>;
  clear(): Promise<void>;
}

export function scratchFor(scratchFolder: string, stepKey: string): Scratch {
  const folder = () => join(scratchFolder, digest(stepKey).slice(0, 16));
  // The name is the sender's to choose. Its end is kept, since programs go by the extension.
  const pathOf = (name: string) => join(folder(), name.slice(-60).replace(/^\.|[/\\\p{Cc}]/gu, '_'));
  let used = false;
  async function open(): Promise<string> {
    used = true;
    await mkdir(folder(), { recursive: true });
    return realpath(folder());
  }
  return {
    pathOf,
    open,
    async put(name, bytes) {
      await open();
      // A process may have left a link under this name.
      await rm(pathOf(name), { force: true });
      await writeFile(pathOf(name), bytes, { flag: 'wx' });
      return pathOf(name);
    },
    clear: async () => (used ? rm(folder(), { recursive: true, force: true }).catch(() => {}) : undefined),
  };
}
