import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '../core/base/package.ts';

/** Puts the JSON Schemas of both YAML files where the files' first lines tell an editor to look. */
export function copySchemas(home: string): void {
  const [from, to] = [join(PACKAGE_ROOT, 'schemas'), join(home, 'schemas')];
  if (from !== to) cpSync(from, to, { recursive: true });
}
