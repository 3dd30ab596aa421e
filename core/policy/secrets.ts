import { unescape as percentDecode } from 'node:querystring';
import { isObject } from '../json.ts';

export const MASK = '[secret]';
/** Masking anything shorter would garble ordinary text, and give the secret away by where it does. */
const MIN_LENGTH = 4;
const MIN_LINE_LENGTH = 16;

/** Hands secrets out by name and masks them by value. */
export class Secrets {
  #environment: Record<string, string | undefined>;
  /** Longest first. */
  #hidden: string[] = [];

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
      const forms = formsOf(value).filter((form) => form.length >= MIN_LENGTH);
      this.#hidden = [...new Set([...this.#hidden, ...forms])].sort((a, b) => b.length - a.length);
    }
    return values;
  }

  mask<T>(value: T): T {
    const json = JSON.stringify(value) ?? '';
    if (!this.#hidden.some((form) => json.includes(JSON.stringify(form).slice(1, -1)))) return value;
    const hide = (text: string) => this.#hidden.reduce((rest, form) => rest.replaceAll(form, MASK), text);
    return JSON.parse(json, (_, item) => {
      if (typeof item === 'string') return hide(item);
      return isObject(item) ? Object.fromEntries(Object.entries(item).map(([key, inner]) => [hide(key), inner])) : item;
    });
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
