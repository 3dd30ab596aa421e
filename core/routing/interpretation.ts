import { abridge } from '../base/content.ts';
import type { JsonObject } from '../base/json.ts';
import { textOf as spelled } from '../base/template.ts';
import type { Objection } from './reading/objection.ts';
import type { Candidate } from './routing.ts';

const MAX_QUOTED_LENGTH = 80;

/** What to do about a message, once its skills are chosen. */
export interface Interpretation {
  picks: Candidate[];
  /** No required argument is missing. */
  isComplete: boolean;
  /** The values that came from the thread. */
  borrowed: JsonObject;
  /** Words that may matter, and that no skill took. */
  unused: string[];
  /** Words that neither the skill nor a value explains. */
  unknown: string[];
  /** It says "now", so another part's time is not its own. */
  isNow?: boolean | undefined;
  /** Verbs that the skill's examples do not have, each with the effect that it was taken for. */
  oddVerbs?: Record<string, string>;
  /** Some words of a read were not understood, and may have mattered. No card will show what it was given. */
  isPartial?: boolean | undefined;
  objection?: Objection | undefined;
  /** The words of a condition, even if another objection comes first. */
  condition?: string | undefined;
  /** The words of a time that the request is about, and that its skill cannot take. */
  otherTime?: string | undefined;
}

/** For words that a pattern or an example accounts for. */
export const byRule = (skill: string, args: JsonObject | undefined): Interpretation => ({
  picks: [{ skill, exact: true, args }],
  isComplete: true,
  borrowed: {},
  unused: [],
  unknown: [],
});

/** That of a whole message, from those of its parts. A part with no time of its own has that of the nearest that has one. */
export function joined(parts: Interpretation[]): Interpretation {
  const times = parts.map(({ picks }) => picks[0]?.when);
  const timeAt = (at: number) => times.slice(0, at + 1).findLast(Boolean) ?? times.find(Boolean);
  return {
    picks: parts.flatMap(({ picks, isNow }, at) =>
      picks.map((pick) => ({ ...pick, when: isNow ? pick.when : timeAt(at) })),
    ),
    isComplete: parts.every(({ isComplete }) => isComplete),
    borrowed: Object.assign({}, ...parts.map(({ borrowed }) => borrowed)),
    unused: parts.flatMap(({ unused }) => unused),
    unknown: parts.flatMap(({ unknown }) => unknown),
    oddVerbs: Object.assign({}, ...parts.map(({ oddVerbs }) => oddVerbs)),
    isPartial: parts.some(({ isPartial }) => isPartial),
    objection: parts.find(({ objection }) => objection)?.objection,
    condition: parts.find(({ condition }) => condition)?.condition,
    otherTime: parts.find(({ otherTime }) => otherTime)?.otherTime,
  };
}

/** What the person must know of how their words were read. */
export function notesOf(
  { picks, borrowed, unused, isPartial, oddVerbs = {} }: Interpretation,
  titleOf: (skill: string) => string,
): string[] {
  const listed = (args: JsonObject = {}) =>
    Object.entries(args)
      .map(([name, value]) => `${name} ${abridge(spelled(value), MAX_QUOTED_LENGTH)}`)
      .join(', ');
  const quoted = unused.map((words) => `“${abridge(words, MAX_QUOTED_LENGTH)}”`).join(', ');
  const taken = picks
    .map(({ skill, args }) => `“${titleOf(skill)}”${listed(args) && ` with ${listed(args)}`}`)
    .join('; ');
  return [
    ...Object.entries(oddVerbs).map(
      ([verb, skill]) => `I took “${abridge(verb, MAX_QUOTED_LENGTH)}” to mean “${titleOf(skill)}”.`,
    ),
    listed(borrowed) && `From the thread: ${listed(borrowed)}.`,
    quoted && `I did not use ${quoted}.`,
    isPartial ? `I did not know all of those words, and took them for ${taken}.` : '',
  ].filter(Boolean);
}
