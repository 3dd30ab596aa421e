// The build joins the command's modules into one file, and keeps V8's bytecode for it. Together they halve a start.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire, Module } from 'node:module';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

const FILE = fileURLToPath(new URL('joined.cjs', import.meta.url));
const BYTECODE = `${FILE}.bytecode`;

const script = (cachedData?: Buffer) =>
  new Script(`(function (exports, require, module, __filename) {${readFileSync(FILE, 'utf8')}\n})`, {
    filename: FILE,
    cachedData,
  });

/** For the build. V8 would otherwise compile a function only at its first call. */
export function writeBytecode(): void {
  setFlagsFromString('--no-lazy');
  const compiled = script();
  setFlagsFromString('--lazy');
  writeFileSync(BYTECODE, compiled.createCachedData());
}

/** Another version of Node ignores the bytecode, and compiles the file. */
export function runJoined(): void {
  const [require, module] = [createRequire(FILE), Object.assign(new Module(FILE), { loaded: true })];
  // The parts that are loaded later require this one.
  require.cache[FILE] = module;
  script(readFileSync(BYTECODE)).runInThisContext()(module.exports, require, module, FILE);
}
