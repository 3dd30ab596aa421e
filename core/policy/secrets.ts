import { unescape as percentDecode } from 'node:querystring';
import { isObject } from '../base/json.ts';

export const MASK = '[secret]';
/** Masking anything shorter would garble ordinary text, and give the secret away by where it does. */
const MIN_LENGTH = 4;
const MIN_LINE_LENGTH = 16;
const MIN_ENCODED_BYTES = 8;

/** Hands secrets out by name and masks them by value. */
export class Secrets {
  #environment: Record<string, string | undefined>;
  readonly #taken = new Set<string>();
  /** Each longest first. */
  #forms: { text: string[]; json: string[]; bytes: [form: Buffer, mask: Buffer][] } = { text: [], json: [], bytes: [] };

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
      if (!this.#taken.has(value)) this.#learn(value);
    }
    return values;
  }

  /** Those that are set are masked from now on. */
  firstUnset(names: string[]): string | undefined {
    const values = this.take(names);
    return names.find((name) => !values[name]);
  }

  mask<T>(value: T): T {
    const json = JSON.stringify(value) ?? '';
    if (!this.#forms.json.some((form) => json.includes(form))) return value;
    const hide = (text: string) => this.#forms.text.reduce((rest, form) => rest.replaceAll(form, MASK), text);
    return JSON.parse(json, (_, item) => {
      if (typeof item === 'string') return hide(item);
      return isObject(item) ? Object.fromEntries(Object.entries(item).map(([key, inner]) => [hide(key), inner])) : item;
    });
  }

  /** For bytes that are yet to be decoded, in whatever encoding. The same buffer comes back if it holds no secret. */
  maskBytes(bytes: Buffer): Buffer {
    return this.#forms.bytes.reduce((rest, [form, mask]) => replaced(rest, form, mask), bytes);
  }

  /** The same for a stream, in which a secret may be cut across pieces. */
  async *maskStream(pieces: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let held: Buffer = Buffer.alloc(0);
    for await (const piece of pieces) {
      const bytes = held.length > 0 ? Buffer.concat([held, piece]) : piece;
      const end = this.#cutBefore(bytes, bytes.length - this.longest);
      held = bytes.subarray(end);
      if (end > 0) yield this.maskBytes(bytes.subarray(0, end));
    }
    if (held.length > 0) yield this.maskBytes(held);
  }

  /** The most bytes that one secret can take. */
  get longest(): number {
    return this.#forms.bytes[0]?.[0].length ?? 0;
  }

  /** The last place up to `end` that is not inside a secret. */
  #cutBefore(bytes: Buffer, end: number): number {
    if (end <= 0) return 0;
    for (const [form] of this.#forms.bytes) {
      const from = Math.max(end - form.length + 1, 0);
      const at = bytes.subarray(from, end + form.length - 1).indexOf(form);
      if (at >= 0) return this.#cutBefore(bytes, from + at);
    }
    return end;
  }

  #learn(secret: string): void {
    this.#taken.add(secret);
    const longestFirst = (forms: string[]) =>
      [...new Set(forms)].filter((form) => form.length >= MIN_LENGTH).sort((a, b) => b.length - a.length);
    const values = [...this.#taken].flatMap(valuesOf);
    const text = longestFirst(values.flatMap(formsOf));
    const encoded = [
      ...text.map((form): [Buffer, Buffer] => [Buffer.from(form), Buffer.from(MASK)]),
      ...longestFirst(values).flatMap((form) =>
        OTHER_ENCODINGS.map((encode): [Buffer, Buffer] => [encode(form), encode(MASK)]),
      ),
    ];
    const bytes = [...new Map(encoded.map((pair) => [pair[0].toString('hex'), pair])).values()];
    this.#forms = {
      text,
      json: text.map(inJson),
      bytes: bytes.sort(([a], [b]) => b.length - a.length),
    };
  }
}

const STRING_OR_MASKED_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![-+\d.e])((?:[-+\d.e]*\[secret\])+[-+\d.e]*)/g;

/** JSON that was masked as bytes is broken where a number held a secret. This makes text of those numbers. */
export const quoteMasks = (json: string) =>
  json.includes(MASK) ? json.replace(STRING_OR_MASKED_NUMBER, (all, number) => (number ? `"${all}"` : all)) : json;

const OTHER_ENCODINGS = [
  (text: string) => Buffer.from(text, 'latin1'),
  (text: string) => Buffer.from(text, 'utf16le'),
  (text: string) => Buffer.from(text, 'utf16le').swap16(),
];

function replaced(bytes: Buffer, form: Buffer, mask: Buffer): Buffer {
  const pieces: Buffer[] = [];
  let from = 0;
  for (let at = bytes.indexOf(form); at >= 0; at = bytes.indexOf(form, from)) {
    pieces.push(bytes.subarray(from, at), mask);
    from = at + form.length;
  }
  return from === 0 ? bytes : Buffer.concat([...pieces, bytes.subarray(from)]);
}

const inJson = (text: string) => JSON.stringify(text).slice(1, -1);

/** A secret, and those parts of it that may be shown alone: a URL's password, and the lines of a key. */
function valuesOf(secret: string): string[] {
  const password = URL.parse(secret)?.password;
  const lines = secret.split(/\r?\n/).filter((line) => line.length >= MIN_LINE_LENGTH && !line.startsWith('-----'));
  return [secret, ...(password ? [password, percentDecode(password)] : []), ...lines];
}

/** The spellings in which a value comes back: as it is, or inside JSON, CSV, a URL, hex or Base64. */
function formsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const hex = bytes.toString('hex');
  // Base64 spells it in one of three ways, by what stands before it. The characters at the ends also depend on that.
  const base64 = [0, 1, 2].map((before) =>
    Buffer.concat([Buffer.alloc(before), bytes])
      .toString('base64')
      .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
  );
  const encoded = [
    hex,
    hex.toUpperCase(),
    ...base64,
    ...base64.map((form) => form.replaceAll('+', '-').replaceAll('/', '_')),
  ];
  return [
    value,
    inJson(value),
    value.replaceAll('"', '""'),
    encodeURIComponent(value.toWellFormed()),
    ...(bytes.length >= MIN_ENCODED_BYTES ? encoded : []),
  ];
}
