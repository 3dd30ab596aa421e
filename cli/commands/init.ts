import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ConfigError } from '../../core/errors.ts';
import { readText } from '../../core/skill/yaml-file.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { PACKAGE_ROOT, REGISTRY_FILE, registryFileOf } from '../project.ts';

/** Copies the shipped registry and its sample file. Overwrites nothing. */
export async function init(options: GlobalOptions): Promise<Output> {
  const registry = registryFileOf(options);
  if (existsSync(registry))
    throw new ConfigError(`${registry} exists already. Edit it, or run init in another folder.`);
  const home = dirname(registry);
  const copies = [
    { from: REGISTRY_FILE, to: registry, mode: 0o644 },
    { from: 'files/welcome.txt', to: join(home, 'files/welcome.txt'), mode: 0o644 },
    { from: '.env.example', to: join(home, '.env'), mode: 0o600 },
  ].filter(({ to }) => !existsSync(to));
  for (const folder of ['files', 'skills']) mkdirSync(join(home, folder), { recursive: true });
  for (const { from, to, mode } of copies) writeFileSync(to, readText(join(PACKAGE_ROOT, from)), { mode });
  const written = copies.map(({ to }) => to);
  return { json: { written }, text: `Wrote ${written.join(', ')}.\nNext: skillbot start`, exitCode: EXIT.ok };
}
