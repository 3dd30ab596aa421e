import { stat } from 'node:fs/promises';
import { setImmediate as breathe } from 'node:timers/promises';
import PQueue from 'p-queue';
import { isDocument, type ListedFile, readDocuments, type SkillContext } from 'skillbot';
import { Changes } from './changes.ts';
import { MeaningIndex } from './meaning-index.ts';
import { type Passage, passagesOf } from './passages.ts';
import { termsOf } from './terms.ts';
import { WordIndex } from './word-index.ts';

/** After so long a question is answered from what has been read, and the next one reads on. */
const READING_MS = 60_000;
/** The index is in memory. */
const MAX_PASSAGES = 200_000;
const STATS_AT_ONCE = 64;
const PASSAGES_AT_ONCE = 20;

interface Version extends ListedFile {
  /** Differs after any change to the file. */
  stamp: string | undefined;
}

export interface Entry extends Passage {
  file: Version;
}

const stampOf = (path: string) =>
  stat(path).then(
    ({ ino, size, mtimeMs, ctimeMs }) => `${ino} ${size} ${mtimeMs} ${ctimeMs}`,
    () => undefined,
  );

/** A passage is also found by its headings and its file's name. */
export const termsOfEntry = ({ file, heading = '', text }: Entry) => [
  ...new Set(termsOf(`${/([^/\\]*)\.\w+$/.exec(file.name)?.[1]} ${heading}`)),
  ...termsOf(text),
];

/** The passages of the documents under one set of roots, kept in step with the files. */
export class Library {
  readonly roots: string[];
  readonly words = new WordIndex();
  readonly meanings = new MeaningIndex();
  readonly entries = new Map<number, Entry>();
  /** The names of the files that are broken, locked or too large, by path. */
  readonly unreadable = new Map<string, string>();
  readonly #files = new Map<string, { stamp: string | undefined; ids: number[] }>();
  readonly #turns = new PQueue({ concurrency: 1 });
  #changes: Changes | undefined;
  #lastId = 0;

  constructor(roots: string[]) {
    this.roots = roots;
  }

  /** Takes up what has changed. Resolves to how many files were read, and how many there was no time or room for. */
  refresh(context: SkillContext): Promise<{ read: number; unread: number }> {
    const deadline = performance.now() + READING_MS;
    return this.#turns.add(async () => {
      if (this.#changes?.isQuiet) return { read: 0, unread: 0 };
      // Watching starts first, so that a change during the reading is not missed.
      const changes = new Changes();
      await changes.watch(this.roots);
      const changed = await this.#dropChanged(context);
      let read = 0;
      for await (const { file, pages } of readDocuments(changed, context)) {
        if (this.entries.size >= MAX_PASSAGES) break;
        await this.#add(file, pages);
        context.progress(`Reading documents: ${++read} of ${changed.length}`);
        if (performance.now() > deadline) break;
      }
      if (read < changed.length) changes.suspect();
      this.#changes = changes;
      return { read, unread: changed.length - read };
    });
  }

  /** Whether the skill may still read the passage's file, and it is as it was. If not, the next refresh looks. */
  async isCurrent({ file, text }: Entry, { files, mask }: SkillContext): Promise<boolean> {
    const [real, stamp] = await Promise.all([files.resolve(file.path).catch(() => undefined), stampOf(file.path)]);
    // A secret may have become known since the file was read.
    if (real === file.path && stamp === file.stamp && mask(text) === text) return true;
    const known = this.#files.get(file.path);
    if (known) known.stamp = 'stale';
    this.#changes?.suspect();
    return false;
  }

  /** Forgets the files that are gone or changed, and resolves to those that have to be read. */
  async #dropChanged({ files, signal }: SkillContext): Promise<Version[]> {
    const listed: ListedFile[] = [];
    for await (const file of files.list()) if (isDocument(file.path)) listed.push(file);
    const present = new Map<string, Version>();
    for (let at = 0; at < listed.length; at += STATS_AT_ONCE) {
      signal.throwIfAborted();
      const batch = listed
        .slice(at, at + STATS_AT_ONCE)
        .map(async (file) => ({ ...file, stamp: await stampOf(file.path) }));
      for (const file of await Promise.all(batch)) if (file.stamp) present.set(file.path, file);
    }
    for (const [path, { stamp }] of this.#files) if (present.get(path)?.stamp !== stamp) await this.#remove(path);
    return [...present.values()].filter(({ path }) => !this.#files.has(path));
  }

  async #add(file: Version, pages: string[] | undefined): Promise<void> {
    const ids: number[] = [];
    this.#files.set(file.path, { stamp: file.stamp, ids });
    if (!pages) this.unreadable.set(file.path, file.name);
    for (const passage of passagesOf(file.name, pages ?? [])) {
      const [id, entry] = [++this.#lastId, { ...passage, file }];
      ids.push(id);
      this.entries.set(id, entry);
      this.words.add(id, termsOfEntry(entry));
      this.meanings.add(id, entry);
      if (id % PASSAGES_AT_ONCE === 0) await breathe();
    }
  }

  async #remove(path: string): Promise<void> {
    for (const id of this.#files.get(path)?.ids ?? []) {
      this.entries.delete(id);
      this.words.remove(id);
      this.meanings.remove(id);
      if (id % PASSAGES_AT_ONCE === 0) await breathe();
    }
    this.#files.delete(path);
    this.unreadable.delete(path);
  }
}
