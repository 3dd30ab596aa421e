import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { isObject, type Json } from '../base/json.ts';
import { writeWhole } from '../base/write-whole.ts';
import { TEXT_PATHS } from './manifest.ts';

const keyOf = (text: string) => hash('sha256', `${TEXT_PATHS}${text}`, 'base64url');

/**
 * What each `skill.yaml` held when it last loaded without a fault. Parsing YAML and compiling schemas to check them are
 * most of the cost of a start.
 */
export class ManifestCache {
  readonly #file: string;
  #known: Map<string, Json>;
  #used = new Map<string, Json>();

  constructor(file: string) {
    this.#file = file;
    try {
      const stored: unknown = JSON.parse(readFileSync(file, 'utf8'));
      this.#known = new Map(isObject(stored) ? Object.entries<Json>(Object(stored)) : []);
    } catch {
      this.#known = new Map();
    }
  }

  get(text: string): Json | undefined {
    return this.#known.get(keyOf(text));
  }

  keep(text: string, value: Json): void {
    this.#used.set(keyOf(text), value);
  }

  /** Stores those that were kept since the last time, if any is new. Without the file, a start is only slower. */
  async save(): Promise<void> {
    const [known, used] = [this.#known, this.#used];
    [this.#known, this.#used] = [used, new Map()];
    if ([...used.keys()].every((key) => known.has(key))) return;
    await writeWhole(this.#file, (draft) => writeFile(draft, JSON.stringify(Object.fromEntries(used)))).catch(() => {});
  }
}
