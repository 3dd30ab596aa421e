import { digest } from '../../base/json.ts';
import { is, type Token } from '../../base/language/lexicon.ts';
import { type Grammar, knows } from './grammar.ts';
import { LOOKS } from './names.ts';
import { isNameOf, type Placed } from './placing.ts';
import { isPause, type Sentence } from './sentence.ts';
import { covers, overlaps } from './span.ts';

/** The other values that stand in one list with this one, as "worker" does in "api and worker". */
export function listedWith(first: Placed, free: Placed[], grammar: Grammar, { tokens }: Sentence): Placed[] {
  const { field } = first;
  const joins = (token: Token) => is(token, 'and') || /^[,/+]$/.test(token.key);
  const isSlight = (token: Token) =>
    joins(token) || is(token, 'article', 'preposition', 'filler') || isNameOf(field, token);
  const follows = (a: Placed, b: Placed) => {
    const gap = tokens.slice(a.end, b.start);
    // An item may have a word of description: "an iron and fresh towels".
    const between = field.isList && gap.at(-1)?.isContent ? gap.slice(0, -1) : gap;
    return a.end <= b.start && between.every(isSlight) && (gap.some(joins) || (field.isList && gap.length === 0));
  };
  // In "restart api and search the logs", the word after "and" begins something else.
  const isItem = ({ start, end, strength }: Placed) => {
    const next = tokens[end];
    if (start < first.start) return strength >= Math.min(first.strength, 0.4);
    if (field.kind === 'name')
      return strength >= first.strength && (strength >= LOOKS.markedAlike || !next || isPause(next));
    const goesOn = is(next, 'article', 'reference') || (next?.isContent && !knows(grammar, next) && !covers(free, end));
    return strength >= 1 || (strength > 0 && !goesOn);
  };

  const items = free.filter((option) => option.field === field && isItem(option));
  const list = [first];
  for (const member of list) {
    for (const item of items)
      if ((follows(member, item) || follows(item, member)) && !list.some((each) => overlaps(each, item)))
        list.push(item);
  }
  return list.filter(
    ({ value }, at) => at > 0 && list.findIndex((each) => digest(each.value) === digest(value)) === at,
  );
}
