import { isId } from '../../core/base/ids.ts';
import { localSurface } from '../../core/base/surfaces.ts';

export const OPERATOR = 'terminal:local';
export const TERMINAL = localSurface('terminal', OPERATOR);

/** Undefined unless the name is one word. */
export function terminalUser(name: string): string | undefined {
  const user = `terminal:${name.replace(/^terminal:/, '')}`;
  return isId(user, 'principal', [TERMINAL.ids]) ? user : undefined;
}
