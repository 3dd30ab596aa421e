import { createHash } from 'node:crypto';
import type { Attachment } from './content.ts';
import { milliseconds } from './duration.ts';
import { reasonOf } from './errors.ts';
import { digest } from './json.ts';
import type { Runtime } from './runtime.ts';
import { SkillError } from './skill/result.ts';

/** What Discord takes in one upload. */
export const MAX_ATTACHMENT_BYTES = 10 * 2 ** 20;
const KEPT = 'sha256:';

const keyOf = ({ source }: Attachment) => `file:${digest(source)}`;

function checkSize(name: string, size: number): void {
  if (size <= MAX_ATTACHMENT_BYTES) return;
  throw new SkillError(
    'refused',
    `${name} is too large. An attachment can have ${MAX_ATTACHMENT_BYTES / 2 ** 20} MiB.`,
  );
}

/** Stores bytes under their digest, so that whatever holds the attachment holds exactly these. */
export async function keep(runtime: Runtime, name: string, bytes: Uint8Array): Promise<Attachment> {
  checkSize(name, bytes.length);
  const attachment = { name, size: bytes.length, source: KEPT + createHash('sha256').update(bytes).digest('hex') };
  const key = keyOf(attachment);
  await put(runtime, key, bytes, (await runtime.store.get(key))?.version);
  return attachment;
}

/** A platform's file is fetched when it is first needed, and is the same from then on. */
export async function bytesOf(
  runtime: Runtime,
  surface: string,
  attachment: Attachment,
  signal: AbortSignal,
): Promise<Buffer> {
  const { name, size, source } = attachment;
  checkSize(name, size);
  const stored = await runtime.store.get(keyOf(attachment));
  if (stored) return Buffer.from(stored.value, 'base64');
  if (source.startsWith(KEPT)) throw new SkillError('not_found', `${name} is no longer kept. Send it again.`);

  const chunks: Uint8Array[] = [];
  let received = 0;
  try {
    for await (const chunk of await runtime.surface(surface).download(attachment, signal)) {
      received += chunk.length;
      checkSize(name, received);
      chunks.push(chunk);
    }
  } catch (error) {
    throw error instanceof SkillError
      ? error
      : new SkillError('unavailable', `Could not fetch ${name}: ${reasonOf(error)}`);
  }
  const bytes = Buffer.concat(chunks);
  return (await put(runtime, keyOf(attachment), bytes)) ? bytes : bytesOf(runtime, surface, attachment, signal);
}

function put({ store, registry }: Runtime, key: string, bytes: Uint8Array, version = 0): Promise<boolean> {
  const value = Buffer.from(bytes).toString('base64');
  return store.commit([{ key, version, value, ttlMs: milliseconds(registry.retention) }]);
}
