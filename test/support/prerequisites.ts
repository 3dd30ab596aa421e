import { tmpdir } from 'node:os';
import { join } from 'node:path';
import which from 'which';
import { createRecall } from '../../cli/models.ts';
import { readSetup } from '../../cli/project.ts';

/** Downloads the default encoders into the user's cache, if they are not there. Resolves to what went wrong. */
async function fetchEncoders() {
  const warnings = [];
  const registry = join(tmpdir(), 'skillbot-no-project', 'skills.registry.yaml');
  const recall = createRecall(
    readSetup({ registry, variables: { LOG_LEVEL: 'warn' }, logOutput: { write: (line) => warnings.push(line) } }),
  );
  await recall.recall('hello');
  await recall.close();
  return warnings.join('').trim();
}

export async function setup(project) {
  const lacks = {
    redis: which.sync('redis-server', { nothrow: true }) ? '' : 'redis-server is not installed.',
    encoders: await fetchEncoders(),
  };
  for (const [name, lack] of Object.entries(lacks)) {
    if (lack && process.env.CI) throw new Error(`CI may not skip the tests that need ${name}: ${lack}`);
    if (lack) process.stderr.write(`The tests that need ${name} are skipped: ${lack}\n`);
    project.provide(name, !lack);
  }
}
