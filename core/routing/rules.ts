import type { JsonObject } from '../json.ts';
import type { Routable } from './routable.ts';
import { spaced } from './words.ts';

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
    .replace(/[.!?]+$/, '');

/** Finds the skills whose own rules match. */
export function ruleMatcher(skills: Routable[]): (text: string) => RuleMatch[] {
  const prepared = skills.map((skill) => ({
    skill,
    examples: new Map(skill.examples.map((example) => [tidy(example.text), example])),
    keywords: (skill.manifest.keywords ?? []).map(spaced).filter((keyword) => keyword.trim()),
  }));
  return (text) => {
    const [words, tidied] = [spaced(text), tidy(text)];
    const bare = text.replace(/^([*_`])([^*`]+)\1$/s, '$2').replace(/[.!]$/, '');
    return prepared.flatMap(({ skill, examples, keywords }): RuleMatch[] => {
      for (const pattern of skill.patterns) {
        const match = pattern.exec(text) ?? (bare === text ? null : pattern.exec(bare));
        if (!match) continue;
        const groups = Object.entries(match.groups ?? {}).filter(([, value]) => value !== undefined);
        return [{ skill, exact: true, args: Object.fromEntries(groups), reason: `pattern ${pattern.source}` }];
      }
      const example = examples.get(tidied);
      if (example) return [{ skill, exact: true, args: example.args, reason: 'one of its examples' }];
      const keyword = keywords.find((each) => words.includes(each));
      return keyword ? [{ skill, exact: false, reason: `keyword${keyword.trimEnd()}` }] : [];
    });
  };
}

/** By priority, then exact before keyword. */
export function byStrength(a: RuleMatch, b: RuleMatch): number {
  return (b.skill.manifest.priority ?? 0) - (a.skill.manifest.priority ?? 0) || Number(b.exact) - Number(a.exact);
}
