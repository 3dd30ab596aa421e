import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('..', import.meta.url));

/** From the top. A file may import from its own folder and from the rows below. The linter finds circles of files. */
const LAYERS = [
  ['index.ts', 'cli/'],
  ['console/', 'bots/', 'skills/'],
  ['core/*'],
  ['core/observe/'],
  ['core/conversation/'],
  ['core/posts/'],
  ['core/gate/'],
  ['core/request/'],
  ['core/routing/'],
  ['core/skill/'],
  ['core/model/'],
  ['core/policy/'],
  ['core/engine/'],
  ['core/storage/'],
  ['core/base/'],
];

const sources = ['bots', 'cli', 'console', 'core']
  .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((file) => `${folder}/${file}`))
  .filter((file) => file.endsWith('.ts'))
  .concat('index.ts');
const textOf = (file) => readFileSync(join(ROOT, file), 'utf8');
/** Type imports and dynamic imports too. */
const imports = sources.flatMap((from) =>
  [...textOf(from).matchAll(/(?:from |import ?\(?)'(\.[^']+)'/g)].map(([, path]) => [from, join(dirname(from), path)]),
);
const folderOf = (file) =>
  ['core', 'core/doors'].includes(dirname(file)) ? 'core/*' : LAYERS.flat().find((each) => file.startsWith(each));
const depthOf = (file) => LAYERS.findIndex((row) => row.includes(folderOf(file)));
const where = (isWrong) => imports.filter(([from, to]) => isWrong(from, to)).map((pair) => pair.join(' → '));

test('every file is in a layer, and imports run downward only', () => {
  expect(imports.length).toBeGreaterThan(sources.length);
  expect(sources.filter((file) => !folderOf(file))).toEqual([]);
  expect(where((from, to) => folderOf(from) !== folderOf(to) && depthOf(to) <= depthOf(from))).toEqual([]);
});

test('the bots and the console know the core by its face and its plain types', () => {
  expect(where((from, to) => /^(bots|console)\//.test(from) && /^core\/(?!skillbot\.ts|base\/)/.test(to))).toEqual([]);
});

test('the engine stands on the store alone, and keeps its lease to itself', () => {
  const isEngine = (file) => file.startsWith('core/engine/');
  expect(where((from, to) => isEngine(from) && /^core\/base\/(surface|content|ids)/.test(to))).toEqual([]);
  expect(where((from, to) => !isEngine(from) && to === 'core/engine/lease.ts')).toEqual([]);
  expect(sources.filter((file) => !isEngine(file) && /\.lease\b/.test(textOf(file)))).toEqual([]);
});

test('the core names no platform', () => {
  expect(sources.filter((file) => file.startsWith('core/') && /\bslack|discord|terminal/i.test(textOf(file)))).toEqual(
    [],
  );
});
