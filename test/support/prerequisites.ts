import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import which from 'which';
import { createRecall } from '../../cli/models.ts';
import { readSetup } from '../../cli/project.ts';
import { findConfiners } from '../../core/policy/sandbox.ts';

/** Downloads the default encoders into the user's cache, if they are not there. Resolves to what went wrong. */
async function fetchEncoders() {
  const warnings = [];
  const registry = join(tmpdir(), 'skillbot-no-project', 'skills.registry.yaml');
  const recall = createRecall(
    readSetup({ registry, variables: { LOG_LEVEL: 'warn' }, logOutput: { write: (line) => warnings.push(line) } }),
  );
  await recall.recall([{ name: 'greet', description: 'Say hello', examples: [] }], 'hello');
  recall.close();
  return warnings.join('').trim();
}

/** Debian keeps the server's programs off the PATH. */
export function postgresFolder() {
  const debian = existsSync('/usr/lib/postgresql')
    ? readdirSync('/usr/lib/postgresql').map((version) => `/usr/lib/postgresql/${version}/bin`)
    : [];
  const initdb = which.sync('initdb', { path: [process.env.PATH, ...debian].join(':'), nothrow: true });
  return initdb && dirname(initdb);
}

export const chromiumPath = () =>
  ['chromium', 'chromium-browser', 'google-chrome'].map((name) => which.sync(name, { nothrow: true })).find(Boolean);

/** The commit that wrote format 1. */
const RELEASED = 'a1fdc4c';
const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const RELEASED_FOLDER = join(ROOT, 'node_modules/.cache', `skillbot-${RELEASED}`);
export const RELEASED_MAIN = join(RELEASED_FOLDER, 'dist/cli/main.js');

/** Builds the released version from the history, once, with its own libraries. Gives what went wrong. */
function buildReleased() {
  if ([RELEASED_MAIN, join(RELEASED_FOLDER, 'node_modules')].every(existsSync)) return '';
  mkdirSync(RELEASED_FOLDER, { recursive: true });
  const script = `git archive ${RELEASED} | tar -x -C "$1" && (cd "$1" && npm ci --omit=dev --ignore-scripts --no-audit) && node_modules/.bin/tsc -p "$1/tsconfig.build.json" --noCheck --declaration false`;
  const { status, stderr } = spawnSync('sh', ['-c', script, 'sh', RELEASED_FOLDER], { cwd: ROOT });
  return status === 0 ? '' : `commit ${RELEASED} could not be built: ${stderr}`;
}

const VENV = join(ROOT, 'node_modules/.cache/python-mcp-2.4.1');
export const PYTHON_WITH_MCP = join(VENV, 'bin/python');

/** Installs the official Python SDK, once. Gives what went wrong. */
function installPythonMcp() {
  const script =
    'test -e "$1/done" || { python3 -m venv "$1" && "$1/bin/pip" install --quiet mcp==2.4.1 && touch "$1/done"; }';
  const { status, stderr } = spawnSync('sh', ['-c', script, 'sh', VENV]);
  return status === 0 ? '' : `the Python SDK for MCP could not be installed: ${stderr}`;
}

export async function setup(project) {
  const lacks = {
    redis: which.sync('redis-server', { nothrow: true }) ? '' : 'redis-server is not installed.',
    sandbox: findConfiners(process.env.PATH).bwrap ? '' : 'bubblewrap is not installed, or may not make namespaces.',
    postgres: postgresFolder() ? '' : 'PostgreSQL is not installed.',
    chromium: chromiumPath() ? '' : 'Chromium is not installed.',
    alertmanager: which.sync('prometheus-alertmanager', { nothrow: true })
      ? ''
      : 'prometheus-alertmanager is not installed.',
    python: installPythonMcp(),
    released: buildReleased(),
    encoders: await fetchEncoders(),
  };
  for (const [name, lack] of Object.entries(lacks)) {
    if (lack && process.env.CI) throw new Error(`CI may not skip the tests that need ${name}: ${lack}`);
    if (lack) process.stderr.write(`The tests that need ${name} are skipped: ${lack}\n`);
    project.provide(name, !lack);
  }
  const compiled = mkdtempSync(join(tmpdir(), 'skillbot-compiled-'));
  project.provide('compiled', compiled);
  return () => rmSync(compiled, { recursive: true });
}
