import { propertiesOf } from '../base/shape.ts';
import type { Context } from './context.ts';
import { byRule, type Interpretation, joined } from './interpretation.ts';
import type { RequestPart } from './routing.ts';
import type { RuleMatch } from './rules.ts';
import type { Understanding } from './understanding.ts';

interface Readers {
  matchRules(text: string): RuleMatch[];
  /** Asked for only where no rule settles a part, since it loads every skill. */
  understanding(): Promise<Understanding>;
}

/** Each part by its rule if one accounts for it, and else by the reading. */
export async function interpretParts(
  parts: RequestPart[],
  context: Context,
  { matchRules, understanding }: Readers,
): Promise<Interpretation> {
  const all: Interpretation[] = [];
  for (const [at, part] of parts.entries()) {
    const match = matchRules(part.text).find(({ skill, exact }) => skill.name === part.skill && exact);
    const isSettled = match && (match.args ?? propertiesOf(await match.skill.schema()).size === 0);
    const earlier = all.flatMap(({ picks }) => picks).reverse();
    const read = isSettled
      ? undefined
      : await (await understanding()).interpret(part, earlier, parts.slice(at + 1), context);
    // An example given word for word is no guess, unless its values are.
    const isExample =
      match && read?.picks.every(({ loose }) => !loose?.length) && Object.keys(read.borrowed).length === 0;
    if (read)
      all.push(
        match
          ? {
              ...read,
              objection: undefined,
              picks: read.picks.map((pick) => ({ ...pick, exact: Boolean(isExample), confirm: !isExample })),
            }
          : read,
      );
    else all.push(byRule(part.skill, match?.args));
  }
  return joined(all);
}
