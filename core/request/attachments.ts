import { createHash } from 'node:crypto';
import { type Attachment, MAX_ATTACHMENT_BYTES, PASTED } from '../base/content.ts';
import { milliseconds } from '../base/duration.ts';
import { reasonOf } from '../base/errors.ts';
import { digest } from '../base/json.ts';
import { SkillError } from '../base/skill-error.ts';
import type { Surfaces } from '../base/surfaces.ts';
import type { Store } from '../storage/store.ts';
import type { Config } from './config.ts';

const KEPT = 'sha256:';

const keyOf = ({ source }: Attachment) => `file:${digest(source)}`;

function checkSize(name: string, size: number): void {
  if (size <= MAX_ATTACHMENT_BYTES) return;
  throw new SkillError(
    'refused',
    `${name} is too large. An attachment can have ${MAX_ATTACHMENT_BYTES / 2 ** 20} MiB.`,
  );
}

/** The files that came with requests, and those that skills made. */
export class Attachments {
  readonly #store: Store;
  readonly #surfaces: Surfaces;
  readonly #config: Config;

  constructor(store: Store, surfaces: Surfaces, config: Config) {
    this.#store = store;
    this.#surfaces = surfaces;
    this.#config = config;
  }

  /** Stores bytes under their digest, so that whatever holds the attachment holds exactly these. */
  async keep(name: string, bytes: Uint8Array): Promise<Attachment> {
    checkSize(name, bytes.length);
    const attachment = { name, size: bytes.length, source: KEPT + createHash('sha256').update(bytes).digest('hex') };
    const key = keyOf(attachment);
    await this.#put(key, bytes, (await this.#store.get(key))?.version);
    return attachment;
  }

  /** A platform's file is fetched when it is first needed, and is the same from then on. */
  async bytesOf(surface: string, attachment: Attachment, signal: AbortSignal): Promise<Buffer> {
    const { name, size, source } = attachment;
    checkSize(name, size);
    if (source.startsWith(PASTED)) return Buffer.from(source.slice(PASTED.length));
    const stored = await this.#store.get(keyOf(attachment));
    if (stored) return Buffer.from(stored.value, 'base64');
    if (source.startsWith(KEPT)) throw new SkillError('not_found', `${name} is no longer kept. Send it again.`);

    const chunks: Uint8Array[] = [];
    let received = 0;
    try {
      for await (const chunk of await this.#surfaces.get(surface).download(attachment, signal)) {
        received += chunk.length;
        checkSize(name, received);
        chunks.push(chunk);
      }
    } catch (error) {
      if (error instanceof SkillError) throw error;
      throw new SkillError('unavailable', `Could not fetch ${name}: ${reasonOf(error)}`);
    }
    const bytes = Buffer.concat(chunks);
    return (await this.#put(keyOf(attachment), bytes)) ? bytes : this.bytesOf(surface, attachment, signal);
  }

  #put(key: string, bytes: Uint8Array, version = 0): Promise<boolean> {
    const value = Buffer.from(bytes).toString('base64');
    return this.#store.commit([{ key, version, value, ttlMs: milliseconds(this.#config.registry.retention) }]);
  }
}
