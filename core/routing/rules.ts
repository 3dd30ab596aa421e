import { LRUCache } from 'lru-cache';
import type { JsonObject } from '../base/json.ts';
import { TOO_SLOW, withinTimeLimit } from '../base/time-limit.ts';
import { spaced } from '../base/words.ts';
import type { Routable } from './routable.ts';

export interface RuleMatch {
  skill: Routable;
  /** A pattern, or an example word for word, says what the whole message means. A keyword does not. */
  exact: boolean;
  /** Undefined if the rule says nothing about arguments. */
  args?: JsonObject | undefined;
  reason: string;
}

const tidy = (text: string) =>
  text
    .toLowerCase()
    .replace(/\s+/g, ' ')
    .replace(/(?:[.?]|(?<![\d)!])!)[.!?]*$/, '');

/** After a number or a bracket, "!" is a factorial. */
const FINAL_MARK = /(?<=[\p{L}\p{N})\]"'”’`/])[.?]$|(?<=[\p{L}"'”’`])!$/u;

/** Finds the skills whose own rules match. A pattern that takes too long over a text does not match it. */
export function ruleMatcher(
  skills: Routable[],
  onTooSlow: (skill: Routable, pattern: RegExp) => void = () => {},
): (text: string) => RuleMatch[] {
  const patterns = skills.flatMap((skill) => skill.patterns.map((pattern) => ({ skill, pattern })));
  const prepared = skills.map((skill) => ({
    skill,
    examples: new Map(skill.examples.map((example) => [tidy(example.text), example])),
    keywords: (skill.manifest.keywords ?? []).map(spaced).filter((keyword) => keyword.trim()),
  }));

  function byPattern(text: string): Map<Routable, RuleMatch> {
    const found = new Map<Routable, RuleMatch>();
    const matchText = patternMatcher(text);
    for (let next = 0; next < patterns.length; ) {
      const first = next;
      // Many patterns share one limit, since setting it costs more than matching does.
      const result = withinTimeLimit(() => {
        // This may be run again after a stall, and then goes on where it was.
        for (const { skill, pattern } of patterns.slice(next)) {
          const args = found.has(skill) ? undefined : matchText(pattern);
          if (args) found.set(skill, { skill, exact: true, args, reason: `pattern ${pattern.source}` });
          next++;
        }
      });
      const culprit = result === TOO_SLOW && next === first ? patterns[next++] : undefined;
      if (culprit) onTooSlow(culprit.skill, culprit.pattern);
    }
    return found;
  }

  function match(text: string): RuleMatch[] {
    const [words, tidied, matched] = [spaced(text), tidy(text), byPattern(text)];
    return prepared.flatMap(({ skill, examples, keywords }): RuleMatch | [] => {
      const [whole, example] = [matched.get(skill), examples.get(tidied)];
      if (whole) return whole;
      if (example) return { skill, exact: true, args: example.args, reason: 'one of its examples' };
      const keyword = keywords.find((each) => words.includes(each));
      return keyword ? { skill, exact: false, reason: `keyword${keyword.trimEnd()}` } : [];
    });
  }

  // One message is looked at several times on its way.
  const recent = new LRUCache<string, RuleMatch[]>({ max: 256, memoMethod: match });
  return (text) => [...recent.memo(text)];
}

/** Gives a pattern's named groups. The mark that ends the sentence is no part of a value that is one word. */
function patternMatcher(text: string): (pattern: RegExp) => JsonObject | undefined {
  const bare = text.replace(/^([*_`])([^*`]+)\1$/s, '$2').replace(FINAL_MARK, '');
  return (pattern) => {
    const asWritten = groupsOf(pattern.exec(text));
    if (bare === text) return asWritten;
    if (!asWritten) return text.endsWith('?') ? undefined : groupsOf(pattern.exec(bare));
    const endsWithMark = Object.values(asWritten).some((value) => text.endsWith(value) && /^\S+$/.test(value));
    return (endsWithMark && groupsOf(pattern.exec(text.replace(FINAL_MARK, '')))) || asWritten;
  };
}

function groupsOf(match: RegExpExecArray | null): Record<string, string> | undefined {
  if (!match) return undefined;
  return Object.fromEntries(Object.entries(match.groups ?? {}).filter(([, value]) => value !== undefined));
}

/** By priority, then exact before keyword. */
export function byStrength(a: RuleMatch, b: RuleMatch): number {
  return (b.skill.manifest.priority ?? 0) - (a.skill.manifest.priority ?? 0) || Number(b.exact) - Number(a.exact);
}
