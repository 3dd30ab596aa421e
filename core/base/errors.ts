/** Something the operator has to fix. The message names the cause and the remedy. */
export class ConfigError extends Error {
  override readonly name = 'ConfigError';
}

/** The first line of an error's message: enough for a sentence in chat, and never a stack. */
export function reasonOf(error: unknown): string {
  const message = error instanceof Error ? error.message || error.name : String(error);
  return (message.trim().split('\n')[0] ?? '').trim();
}

/** The system codes of an error and of its causes, such as `ECONNRESET`. */
export function codesOf(error: unknown): string[] {
  if (!(error instanceof Error)) return [];
  const own = 'code' in error && typeof error.code === 'string' ? [error.code] : [];
  return [...own, ...codesOf(error.cause)];
}
