import { basename } from 'node:path';
import { defineSkill, MASK, SkillError, z } from 'skillbot';
import { diffOf, edited, textOf } from './edit.ts';
import { alone, extend, replace } from './replace.ts';
import { MAX_BYTES, snapshotOf, tooLarge } from './snapshot.ts';

export default defineSkill({
  input: z.object({
    path: z
      .string()
      .min(1)
      .regex(/^[^\r\n]*[^\r\n/]$/, 'must be the name of a file, on one line')
      .describe('the name or path of the file'),
    content: z.string().describe('the whole new text of the file, or the lines to add to it'),
    // A pattern can only pass on the word that the person used.
    append: z
      .preprocess((value) => /^(append|add)$/i.test(String(value)) || value, z.boolean())
      .default(false)
      .describe('true to add to the end of the file instead of replacing it'),
  }),
  output: z.object({ path: z.string(), bytes: z.int(), created: z.boolean(), backup: z.string().optional() }),
  async prepare({ path, content, append }, { files }) {
    if (content.includes(MASK)) {
      throw new SkillError('refused', `The text has ${MASK} in place of a secret, so the real value would be lost.`);
    }
    if (append && !content) throw new SkillError('invalid', `There is nothing to add to ${path}.`);
    const real = await files.writable(path);
    const old = await snapshotOf(real, path);
    const before = textOf(old?.bytes, path);
    const after = edited(before, content, append);
    if (Buffer.byteLength(after) > MAX_BYTES) throw tooLarge(path);
    if (old && after === before) throw new SkillError('invalid', `${path} already has exactly that text.`);
    const verb = old ? (append ? 'Append to' : 'Replace') : 'Create';
    // Only a digest of the old text is frozen, because that text may hold secrets.
    return {
      action: { path, real, content, append, digest: old?.digest },
      args: { path: real },
      preview: `${verb} ${real}\n${diffOf(before, after)}`,
    };
  },
  async run({ path, real, content, append, digest }, { files, signal }) {
    async function unchanged() {
      signal.throwIfAborted();
      if ((await files.writable(real)) !== real) {
        throw new SkillError('refused', `${path} now leads somewhere else, so I wrote nothing.`);
      }
      const now = await snapshotOf(real, path);
      if (now?.digest === digest) return now;
      throw new SkillError('refused', `${path} has changed since the diff was made, so I wrote nothing.`);
    }
    // Before the lock, which makes folders.
    await unchanged();
    return alone(real, async () => {
      const old = await unchanged();
      const text = edited(textOf(old?.bytes, path), content, append);
      const backup = await (append && old ? extend : replace)(real, text, old, unchanged);
      return { path, bytes: Buffer.byteLength(text), created: !old, backup };
    });
  },
  reply({ path, backup }, { append }) {
    if (!backup) return `Created ${path}.`;
    return `${append ? 'Added to' : 'Replaced'} ${path}. The earlier version is beside it, as ${basename(backup)}.`;
  },
});
