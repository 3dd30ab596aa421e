// The build joins the command's modules into one file, and keeps V8's bytecode for it. Together they halve a start.
import { hash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

const FILE = fileURLToPath(new URL('joined.cjs', import.meta.url));
const BYTECODE = `${FILE}.bytecode`;

function load() {
  const bytes = readFileSync(FILE);
  const source = `(function (exports, require, module, __filename) {${bytes}\n})`;
  // V8 itself compares only the source's length, so its bytecode is stored behind this.
  return { source, stamp: hash('sha256', bytes, 'buffer') };
}

/** For the build. V8 would otherwise compile a function only at its first call. */
export function writeBytecode(): void {
  const { source, stamp } = load();
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename: FILE });
  setFlagsFromString('--lazy');
  writeFileSync(BYTECODE, Buffer.concat([stamp, script.createCachedData()]));
}

/** Another version of Node ignores the bytecode, and compiles the file. */
export function runJoined(): void {
  const [{ source, stamp }, stored] = [load(), readFileSync(BYTECODE)];
  const cachedData = stamp.equals(stored.subarray(0, stamp.length)) ? stored.subarray(stamp.length) : undefined;
  const [require, module] = [createRequire(FILE), Object.assign(new Module(FILE), { loaded: true })];
  // The parts that are loaded later require this one.
  require.cache[FILE] = module;
  new Script(source, { filename: FILE, cachedData }).runInThisContext()(module.exports, require, module, FILE);
}
