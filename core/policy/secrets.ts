import { unescape as percentDecode } from 'node:querystring';
import { mapStrings } from '../json.ts';

export const MASK = '[secret]';
/** Masking anything shorter would garble ordinary text, and give the secret away by where it does. */
const MIN_LENGTH = 4;
const MIN_LINE_LENGTH = 16;

/** Hands secrets out by name and masks them by value. */
export class Secrets {
  #environment: Record<string, string | undefined>;
  readonly #hidden = new Set<string>();
  #longestFirst: string[] = [];

  constructor(environment: Record<string, string | undefined>) {
    this.#environment = environment;
  }

  /** Takes up a new `.env`. What was masked stays so. */
  know(environment: Record<string, string | undefined>): void {
    this.#environment = environment;
  }

  /** The values of those names that are set. From now on they are masked. */
  take(names: string[]): Record<string, string> {
    const values: Record<string, string> = {};
    for (const name of names) {
      const value = this.#environment[name];
      if (!value) continue;
      values[name] = value;
      for (const form of formsOf(value)) if (form.length >= MIN_LENGTH) this.#hidden.add(form);
    }
    this.#longestFirst = [...this.#hidden].sort((a, b) => b.length - a.length);
    return values;
  }

  mask<T>(value: T): T {
    if (this.#hidden.size === 0) return value;
    return mapStrings(value, (text) => this.#longestFirst.reduce((rest, form) => rest.replaceAll(form, MASK), text));
  }
}

/** The spellings in which a secret comes back: as it is, inside JSON or a URL, or as a URL's password alone. */
function formsOf(secret: string): string[] {
  const password = URL.parse(secret)?.password;
  const values = password ? [secret, password, percentDecode(password)] : [secret];
  // A key of many lines may be shown a few lines at a time.
  const lines = secret.split(/\r?\n/).filter((line) => line.length >= MIN_LINE_LENGTH && !line.startsWith('-----'));
  return [...values, ...lines].flatMap((value) => [
    value,
    JSON.stringify(value).slice(1, -1),
    encodeURIComponent(value),
  ]);
}
