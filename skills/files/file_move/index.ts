import { constants } from 'node:fs';
import { copyFile, link, mkdir, stat, unlink } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { defineSkill, file, type SkillContext, SkillError, z } from 'skillbot';

const Move = z.object({
  path: file().describe('the file'),
  folder: z.string().min(1).describe('the folder that it goes to'),
});

async function placesOf({ path, folder }: z.infer<typeof Move>, { files, attachments }: SkillContext) {
  const from = await files.resolve(path);
  if (!(await stat(from)).isFile()) throw new SkillError('invalid', `${path} is not a file.`);
  if (basename(from) !== basename(path) && !attachments.some(({ name }) => name === path))
    throw new SkillError('refused', `${path} is a link to ${basename(from)}. Name the file itself.`);
  // An attachment is only copied. Anything else leaves its place, which is a write there too.
  const isAttached = attachments.some(({ name }) => name === path);
  return {
    from: isAttached ? from : await files.writable(from),
    to: await files.writable(join(folder, basename(from))),
  };
}

export default defineSkill({
  input: Move,
  output: z.object({ path: z.string() }),
  async prepare(args, context) {
    const { from, to } = await placesOf(args, context);
    if (/\.[a-z]\w{0,4}$/i.test(args.folder) && !(await stat(dirname(to)).catch(() => undefined))?.isDirectory())
      throw new SkillError('refused', `${args.folder} is no folder. I can move a file, but not rename it.`);
    if (await stat(to).catch(() => undefined))
      throw new SkillError('refused', `There is a ${basename(to)} in ${args.folder} already.`);
    return { action: { ...args, from, to }, args: { folder: dirname(to) }, preview: `Move ${args.path}\nto ${to}` };
  },
  async run({ from, to, ...args }, context) {
    const now = await placesOf(args, context);
    if (now.from !== from || now.to !== to)
      throw new SkillError('refused', 'One of those paths now leads somewhere else.');
    await mkdir(dirname(to), { recursive: true });
    // Unlike a rename, neither of these replaces a file.
    await link(from, to).catch(() => copyFile(from, to, constants.COPYFILE_EXCL));
    await unlink(from);
    return { path: join(args.folder, basename(to)) };
  },
});
