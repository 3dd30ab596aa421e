import type { JsonObject } from '../json.ts';
import { propertiesOf } from '../skill/shape.ts';

/** An optional `key=`, then a quoted value or a run of non-blanks. Chat clients curl quotes. */
const TOKEN =
  /(?:(?<key>[a-z_]\w*)=)?(?:["“](?<double>(?:\\.|[^"”\\])*)["”](?!\S)|['‘](?<single>[^'’]*)['’](?!\S)|(?<bare>\S*))/gis;

interface Token {
  key: string | undefined;
  value: string;
  /** Where the value stands in the line, quotes and all. */
  start: number;
  end: number;
}

/**
 * Reads `key=value key="two words"`, with `positions` filled in order by words that have no key. The last position
 * takes the rest of the line, less any trailing pairs that name other arguments. Words with no place go under ''.
 */
export function parseArguments(line: string, schema: JsonObject, positions: string[]): JsonObject {
  const declared = propertiesOf(schema);
  const tokens = tokenize(line);
  const args = new Map<string, string>();
  const isPair = (token: Token | undefined) =>
    token?.key !== undefined && declared.has(token.key) && !args.has(token.key);
  /** One token loses its quotes. Several are kept as they were typed. */
  const span = (first: Token, last: Token) => (first === last ? first.value : line.slice(first.start, last.end));

  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index];
    if (!token) break;
    const ahead = tokens.slice(index + 1);
    const open = positions.filter(
      (name) => !args.has(name) && name !== token.key && !ahead.some((each) => each.key === name),
    );
    let length = 0;
    if (token.key !== undefined) {
      // With no position left for them, the words after a pair belong to its value.
      if (open.length === 0) length = [...ahead, undefined].findIndex((each) => each?.key !== undefined || !each);
    } else if (open.length <= 1) {
      length = ahead.findLastIndex((each) => !isPair(each)) + 1;
    }
    args.set(token.key ?? open[0] ?? '', span(token, ahead[length - 1] ?? token));
    index += length;
  }
  return Object.fromEntries(args);
}

function tokenize(line: string): Token[] {
  return [...line.matchAll(TOKEN)]
    .filter(([whole]) => whole !== '')
    .map(({ 0: whole, index, groups: { key, double, single, bare = '' } = {} }) => ({
      key,
      value: double?.replace(/\\(["\\])/g, '$1') ?? single ?? bare,
      start: index + (key === undefined ? 0 : key.length + 1),
      end: index + whole.length,
    }));
}
