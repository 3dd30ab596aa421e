import type { JsonObject } from '../base/json.ts';
import { propertiesOf, typesOf } from '../base/shape.ts';

/** Code, a quoted value or a run of non-blanks. Chat clients curl quotes. */
const VALUE = /(?:(?:"((?:\\.|[^"\\])*)"|'([^']*)'|“([^”]*)”|‘([^’]*)’|(```.*?```|`[^`]*`))(?!\S)|(\S*))/s;

/** An optional `key=`, and a value. Another program's argument may have any name, such as `page-size`. */
function tokenFor(names: string[]): RegExp {
  const odd = names.filter((name) => /\W/.test(name)).map((name) => name.replace(/\W/g, '\\$&'));
  return new RegExp(`(?:(${['[a-z_]\\w*', ...odd].join('|')})=)?${VALUE.source}`, 'gis');
}

interface Token {
  key: string | undefined;
  value: string;
  /** Where the value stands in the line, quotes and all. */
  start: number;
  end: number;
}

/**
 * Reads `key=value key="two words"`, with `positions` filled in order by words that have no key. The last position
 * takes the rest of the line, up to a pair that names another argument. Words with no place go under ''.
 */
export function parseArguments(line: string, schema: JsonObject, positions: string[]): JsonObject {
  const declared = propertiesOf(schema);
  const tokens = tokenize(line, [...declared.keys()]);
  const args = new Map<string, string | string[]>();

  const isList = (name: string) => typesOf(declared.get(name) ?? {}).includes('array');

  /** How many of the following tokens belong to this one's value. */
  function reach(token: Token, name: string): number {
    const until = (ends: (each: Token) => boolean) => (tokens.some(ends) ? tokens.findIndex(ends) : tokens.length);
    const open = positions.filter((each) => each !== name && !args.has(each));
    if (token.key === undefined && open.length === 0) {
      return until(({ key }) => key !== undefined && key !== name && declared.has(key) && !args.has(key));
    }
    // With no position left for them, the words after a pair are part of its value.
    const placeless = token.key !== undefined && open.every((each) => tokens.some(({ key }) => key === each));
    if (placeless) return until(({ key }) => key !== undefined);
    const goesOn = ({ value }: Token) => value.endsWith(',');
    return isList(name) && goesOn(token) ? until((each) => !goesOn(each)) + 1 : 0;
  }

  for (let token = tokens.shift(); token; token = tokens.shift()) {
    const name = token.key ?? positions.find((each) => !args.has(each)) ?? '';
    const last = tokens.splice(0, reach(token, name)).at(-1);
    // One token loses its quotes. Several are kept as they were typed.
    const value = last ? line.slice(token.start, last.end) : token.value;
    // A repeat adds to a list. Any other argument then has several values, and so is asked for.
    const all = [...new Set([args.get(name) ?? [], value].flat())];
    args.set(name, all.length === 1 || isList(name) ? all.join() : all);
  }
  return Object.fromEntries(args);
}

function tokenize(line: string, names: string[]): Token[] {
  return [...line.matchAll(tokenFor(names))].flatMap((match) => {
    const [whole, key, escaped, ...plain] = match;
    const value = escaped?.replace(/\\(["\\])/g, '$1') ?? plain.find((each) => each !== undefined) ?? '';
    const start = match.index + (key === undefined ? 0 : key.length + 1);
    return whole ? { key, value, start, end: match.index + whole.length } : [];
  });
}

/** What is inside, if the whole text is one fence or one span of code. Only a fence's language tag is dropped. */
export function unfenced(text: string): string {
  const [, block, span] = /^\s*(?:```(?:[\w+#-]*\r?\n)?((?:(?!```).)*?)(?:\r?\n)?```|`([^`]+)`)\s*$/s.exec(text) ?? [];
  return block ?? span ?? text;
}
