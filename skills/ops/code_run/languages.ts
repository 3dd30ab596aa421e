import { z } from 'skillbot';

export const Language = z.enum(['python', 'javascript'], 'say python or javascript');
export type Language = z.infer<typeof Language>;

export function languageCalled(name: string): Language | undefined {
  if (/^(python3?|py)$/i.test(name)) return 'python';
  return /^(javascript|js|node(\.?js)?)$/i.test(name) ? 'javascript' : undefined;
}

/** The sandbox shows the installation of the program that it starts, so Python goes first and hands over to `timeout`. */
const HAND_OVER = 'import os, sys; os.execvp(sys.argv[1], [*sys.argv[1:], sys.executable, "-Iu", "-Xutf8", "-"])';

/** Runs the code on standard input, for at most `seconds`. */
export function commandFor(language: Language, seconds: number): string[] {
  const limit = ['timeout', '-k', '1', `${seconds}`];
  return language === 'python' ? ['python3', '-I', '-c', HAND_OVER, ...limit] : [...limit, process.execPath, '-'];
}
