import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** This file runs from `dist` when built, and from the source under test. */
export const PACKAGE_ROOT = fileURLToPath(
  new URL(import.meta.url.endsWith('.ts') ? '../..' : '../../..', import.meta.url),
);
export const BUILT_IN_SKILLS = join(PACKAGE_ROOT, 'skills/');
