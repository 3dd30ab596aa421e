import { readFileSync } from 'node:fs';
import { type Document, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import { ConfigError, codesOf } from './errors.ts';
import type { Path } from './json.ts';
import { closest } from './spelling.ts';

export function readText(file: string): string {
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)).replace(/\r(?!\n)/g, '\n');
  } catch (error) {
    const [code] = codesOf(error);
    const cause = code?.startsWith('ERR_ENCODING') ? 'is not UTF-8 text. Save it as UTF-8' : `cannot be read (${code})`;
    throw new ConfigError(`${file}: ${cause}.`);
  }
}

/** A YAML file whose errors give the line. */
export class YamlFile {
  readonly file: string;
  readonly #lines = new LineCounter();
  readonly text: string;
  readonly #textPaths: Path[] = [];
  #parsed: Document | undefined;

  /** It is parsed when it is first needed. */
  constructor(file: string, text = readText(file)) {
    this.file = file;
    this.text = text;
  }

  get #document(): Document {
    this.#parsed ??= this.#parse();
    for (const node of this.#textPaths
      .splice(0)
      .map((path) => this.#parsed?.getIn(path, true))
      .filter(isNode))
      visit(node, { Scalar: (_, scalar) => void Object.assign(scalar, { value: scalar.source }) });
    return this.#parsed;
  }

  #parse(): Document {
    const { file, text } = this;
    const document = parseDocument(text, { lineCounter: this.#lines, prettyErrors: false, merge: true });
    const [fault] = document.errors;
    if (!fault) return document;
    const advice = text.includes('\u00a0')
      ? 'The file has no-break spaces. Replace them with plain ones'
      : /^```/m.test(text)
        ? 'Remove the ``` lines'
        : 'Check the indentation, and quote values that hold ": " or "${" inside brackets';
    throw new ConfigError(`${file}:${this.#lines.linePos(fault.pos[0]).line}: ${fault.message}. ${advice}.`);
  }

  /** Takes the values at these paths as they are spelt: YAML would make 755 of 0755, and 1.1 of 1.10. */
  keepAsText(paths: Path[]): void {
    this.#textPaths.push(...paths);
  }

  keysAt(path: Path): string[] {
    const node = this.#document.getIn(path, true);
    return isMap(node) ? node.items.map((item) => String(item.key)) : [];
  }

  has(path: Path): boolean {
    return this.#document.hasIn(path);
  }

  parse<T>(schema: z.ZodType<T>): T {
    const document = this.#document;
    let value: unknown;
    try {
      value = document.toJS() ?? {};
    } catch (error) {
      throw this.error([], `${error instanceof Error ? error.message : error}. Quote a value that starts with *`);
    }
    return this.check(schema, value, []);
  }

  /** Checks a value that stands at `path` in this file. */
  check<T>(schema: z.ZodType<T>, value: unknown, path: Path): T {
    const parsed = schema.safeParse(value, { error: unknownKey });
    if (parsed.success) return parsed.data;
    const faults = parsed.error.issues.flatMap((issue) => this.#describe(issue, path));
    throw new ConfigError(faults.map((fault) => fault.message).join('\n'));
  }

  error(path: Path, problem: string): ConfigError {
    const subject = path.length > 0 ? `${path.map(String).join('.')}: ` : '';
    return new ConfigError(
      `${this.file}:${this.#lineOf(path)}: ${subject}${problem}${/[.?]$/.test(problem) ? '' : '.'}`,
    );
  }

  #describe(issue: z.core.$ZodIssue, base: Path): ConfigError[] {
    const path = [...base, ...issue.path];
    if (issue.code === 'unrecognized_keys') return [this.error([...path, ...issue.keys.slice(0, 1)], issue.message)];
    if (issue.code === 'invalid_key') return issue.issues.flatMap((inner) => this.#describe(inner, path));
    if (issue.code === 'invalid_union') {
      // The branch whose type fits is the one that was meant.
      const meant = issue.errors.find(
        (branch) => !branch.some((each) => each.code === 'invalid_type' && !each.path.length),
      );
      const inner = meant ?? issue.errors.at(-1);
      if (inner) return inner.flatMap((each) => this.#describe(each, path));
    }
    return [this.error(path, this.has(path) ? issue.message.replace(/^Invalid \w+: /, '') : 'is missing. Add it')];
  }

  /** The line of the deepest key along the path that exists. */
  #lineOf(path: Path): number {
    let node: unknown = this.#document.contents;
    let offset = 0;
    for (const key of path) {
      const pair = isMap(node)
        ? node.items.find((item) => isScalar(item.key) && `${item.key.value}` === key)
        : undefined;
      node = isSeq(node) ? node.items[Number(key)] : pair?.value;
      const marker = pair?.key ?? node;
      if (isNode(marker)) offset = marker.range?.[0] ?? offset;
    }
    return this.#lines.linePos(offset).line || 1;
  }
}

const unknownKey: z.core.$ZodErrorMap = (issue) => {
  if (issue.code !== 'unrecognized_keys') return undefined;
  const definition = issue.inst?._zod.def;
  const known = definition && 'shape' in definition ? Object.keys(definition.shape ?? {}) : [];
  return unknown('key', issue.keys[0] ?? '', known);
};

/** "unknown role. Did you mean admin?" */
export function unknown(what: string, name: string, known: string[]): string {
  const guess = closest(name, known);
  if (guess) return `unknown ${what} "${name}". Did you mean "${guess}"?`;
  return `unknown ${what} "${name}". ${known.length > 0 && known.length <= 30 ? `Use one of: ${known.join(', ')}` : 'Remove it'}`;
}
