import { split } from 'shlex';
import type { Files } from 'skillbot';

const PLACEHOLDER = /^<(number|word|file|[^<>|]+(?:\|[^<>|]+)+)>$/;

/** What is wrong with one of the operator's patterns, if anything. */
export function faultIn(pattern: string): string | undefined {
  let words: string[];
  try {
    words = split(pattern);
  } catch {
    return 'a quote is not closed';
  }
  if (words.length === 0 || /^<(number|word|file)>$/.test(words[0] ?? '')) return 'start with the name of a program';
  const stranger = words.find((word) => /<.*>/.test(word) && !PLACEHOLDER.test(word));
  return stranger && `${stranger} is no placeholder. Use <number>, <word>, <file> or <a|b>, each as a whole argument`;
}

/** The vector to run if it fits the pattern, with each file as its real path. Throws if only a file is amiss. */
export async function match(pattern: string, argv: string[], files: Files): Promise<string[] | undefined> {
  const words = split(pattern);
  if (words.length !== argv.length || !argv.every((argument, index) => fits(words[index] ?? '', argument)))
    return undefined;
  return Promise.all(argv.map((argument, index) => (words[index] === '<file>' ? files.resolve(argument) : argument)));
}

function fits(word: string, argument: string): boolean {
  const kind = PLACEHOLDER.exec(word)?.[1];
  if (kind === undefined) return argument === word;
  if (!/^[^-\0][^\0]*$/.test(argument)) return false;
  if (kind === 'number') return /^\d+(\.\d+)?$/.test(argument);
  return kind === 'word' || kind === 'file' || kind.split('|').includes(argument);
}
