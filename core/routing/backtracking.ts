import { type AST, RegExpParser, visitRegExpAST } from '@eslint-community/regexpp';
import { TOO_SLOW, withinTimeLimit } from '../base/time-limit.ts';

const REPEATS = 48;
const CHARACTERS = ['a', '1', ' ', ...'A_-.,:/@'];

/** The first repeated group that can match a text in so many ways that trying them all takes too long. */
export function runawayGroupIn(source: string): string | undefined {
  const { pattern, flags } = parse(source);
  const repeated: AST.Quantifier[] = [];
  visitRegExpAST(pattern, {
    onQuantifierEnter: (node) => node.max > 1 && 'alternatives' in node.element && repeated.push(node),
  });
  return repeated.find(({ raw, element }) => {
    if (/\\(?:k<|[1-9])/.test(raw)) return false;
    // What follows can never match, so every way is tried.
    const alone = new RegExp(`^${raw}(?!)`, flags);
    const samples = [0, 1, 2].flatMap((times) => samplesOf(element, times, flags));
    return [...new Set(samples)].some(
      (sample) => withinTimeLimit(() => alone.test(sample.repeat(REPEATS))) === TOO_SLOW,
    );
  })?.raw;
}

/** A zod schema's pattern need not be valid with the `u` flag. */
function parse(source: string): { pattern: AST.Pattern; flags: string } {
  try {
    return { pattern: new RegExpParser().parsePattern(source, 0, source.length, { unicode: true }), flags: 'isu' };
  } catch {
    return { pattern: new RegExpParser().parsePattern(source), flags: 'is' };
  }
}

/** A short text for each alternative, with each quantifier used so many times where it can be. */
function samplesOf(node: AST.Element, times: number, flags: string): string[] {
  const first = (inner: AST.Element) => samplesOf(inner, times, flags)[0] ?? '';
  switch (node.type) {
    case 'Group':
    case 'CapturingGroup':
      return node.alternatives.map(({ elements }) => elements.map(first).join(''));
    case 'Quantifier':
      return [first(node.element).repeat(Math.min(Math.max(times, node.min), node.max))];
    case 'Character':
      return [String.fromCodePoint(node.value)];
    case 'Assertion':
    case 'Backreference':
      return [''];
    default:
      return [[...CHARACTERS, ...node.raw].find((each) => new RegExp(node.raw, flags).test(each)) ?? ''];
  }
}
