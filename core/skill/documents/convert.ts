import { createRequire } from 'node:module';
import { z } from 'zod';
import { SkillError } from '../../base/skill-error.ts';
import type { SkillContext } from '../define.ts';
import { librariesOf } from '../libraries.ts';
import { convert } from './convert-process.ts';

const HEAP_MB = 256;
const TIMEOUT_MS = 20_000;
const MAX_CHARACTERS = 2_000_000;
const MAX_OUTPUT_BYTES = 64_000_000;

// The parsers do not yield, so another thread keeps the time.
const WATCHDOG = `let timer;
  require('node:worker_threads').parentPort.on('message', () => {
    clearTimeout(timer);
    timer = setTimeout(() => process.kill(process.pid, 'SIGKILL'), ${TIMEOUT_MS});
  });`;

const PROGRAM = `
  const [pdfjs, mammoth, ...paths] = process.argv.slice(1);
  const pdf = () => import(require('node:url').pathToFileURL(pdfjs));
  const cMapUrl = require('node:path').join(pdfjs, '../../../cmaps') + '/';
  const libraries = { fs: require('node:fs/promises'), pdf, cMapUrl, word: () => require(mammoth) };
  const watchdog = new (require('node:worker_threads').Worker)(${JSON.stringify(WATCHDOG)}, { eval: true });
  console.log = console.warn = () => {};
  process.on('unhandledRejection', () => {});
  (async () => {
    for (const path of paths) {
      watchdog.postMessage(0);
      const pages = await (${convert})(libraries, path).catch(() => null);
      const line = JSON.stringify(pages?.join('').length <= ${MAX_CHARACTERS} ? pages : null);
      await new Promise((written) => process.stdout.write(line + '\\n', written));
    }
    process.exit();
  })();`;

const Pages = z.array(z.string()).nullable();

/**
 * The pages of each PDF or Word file, or undefined for one that cannot be read. In a process of its own, since a tiny
 * file can ask for all the time and memory there is.
 */
export async function convertAll(paths: string[], context: SkillContext): Promise<(string[] | undefined)[]> {
  if (paths.length === 0) return [];
  const libraries = ['pdfjs-dist/legacy/build/pdf.mjs', 'mammoth'].map((id) =>
    createRequire(import.meta.url).resolve(id),
  );
  const argv = [process.execPath, `--max-old-space-size=${HEAP_MB}`, '-e', PROGRAM, ...libraries, ...paths];
  const { stdout } = await context
    .exec(argv, { read: librariesOf(libraries), maxOutputBytes: MAX_OUTPUT_BYTES })
    .catch((error) => {
      context.signal.throwIfAborted();
      // A process that runs out of time or memory is ended by a signal, and its output is lost.
      if (error instanceof SkillError && error.kind === 'unknown') return { stdout: '' };
      throw error;
    });
  const lines = stdout.split('\n').slice(0, -1);
  if (lines.length === paths.length) return lines.map((line) => Pages.parse(JSON.parse(line)) ?? undefined);
  if (paths.length === 1) return [undefined];
  const alone: (string[] | undefined)[] = [];
  for (const path of paths) alone.push(...(await convertAll([path], context)));
  return alone;
}
