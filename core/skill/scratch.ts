import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { digest } from '../json.ts';
import type { Runtime } from '../runtime.ts';

/** A folder of one step's own, which exists only while the skill's code runs. Its path is the same each time. */
export interface Scratch {
  pathOf(name: string): string;
  put(name: string, bytes: Uint8Array): Promise<string>;
  clear(): Promise<void>;
}

export function scratchFor({ scratchFolder }: Runtime, stepKey: string): Scratch {
  const folder = join(scratchFolder, digest(stepKey).slice(0, 16));
  // The name is the sender's to choose. Its end is kept, since programs go by the extension.
  const pathOf = (name: string) => join(folder, name.slice(-60).replace(/^\.|[/\\\p{Cc}]/gu, '_'));
  let used = false;
  return {
    pathOf,
    async put(name, bytes) {
      used = true;
      await mkdir(folder, { recursive: true });
      await writeFile(pathOf(name), bytes);
      return pathOf(name);
    },
    clear: async () => (used ? rm(folder, { recursive: true, force: true }).catch(() => {}) : undefined),
  };
}
