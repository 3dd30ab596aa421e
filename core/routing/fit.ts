import { is, type Token, tokensOf } from '../base/language/lexicon.ts';
import { START } from './reading/free-text.ts';
import type { Grammar } from './reading/grammar.ts';
import { leadOf, moodOf } from './reading/mood.ts';
import type { Message, Reading } from './reading/reading.ts';
import { clauseAt } from './reading/sentence.ts';
import { covers, placesIn } from './reading/span.ts';

/** What each sign in a reading adds to recall's score for its skill. docs/accuracy.md says how they were fitted. */
export const WEIGHTS = {
  /** By their strengths. */
  values: 0.02,
  names: 0.05,
  missing: -0.07,
  unplaced: -0.14,
  borrowed: 0.06,
  markedText: 0.02,
  guessedText: -0.04,
  verb: 0.04,
  oppositeVerb: -0.35,
  /** As "a flight" is to a skill that books desks. */
  otherObject: -0.03,
  /** Its verb only follows the name of another skill: "file a ticket to restart it". */
  subordinate: -0.3,
  example: 0.06,
  /** A question, for a skill with effects. */
  question: -0.14,
  /** An order to act, for a skill that only reads. */
  order: -0.08,
};
/** How much it says against a skill that it has no place for a value of each kind. */
const UNPLACED = { shaped: 1, address: 1, listed: 0.6, number: 0.4, time: 0.3, name: 0.3 };

type Signs = Partial<Record<keyof typeof WEIGHTS, number>>;

/** How well a message fits a skill's arguments and the wording of its examples. `actions` are the verbs of all effects. */
export function fitOf(reading: Reading, message: Message, actions: Set<string>): number {
  const hasExamples = reading.grammar.skill.examples.length > 0;
  const signs = { ...signsInValues(reading), ...(hasExamples && signsInWording(reading, message, actions)) };
  return Object.entries(WEIGHTS).reduce((total, [sign, weight]) => total + weight * (Reflect.get(signs, sign) ?? 0), 0);
}

function signsInValues({ placed, about, missing, unplaced, borrowed, hasVerb }: Reading): Signs {
  const firsts = placed.filter((each, at) => placed.findIndex(({ field }) => field === each.field) === at);
  const strengthsOf = (...kinds: string[]) =>
    firsts.flatMap(({ field, strength }) => (kinds.includes(field.kind) ? Math.max(strength, 0) : []));
  const weightOf = ({ kind, label, isOrdinary, start }: Reading['unplaced'][number]) =>
    label ? UNPLACED[kind] * (isOrdinary && kind === 'listed' ? 0.3 : 1) * (covers(about, start) ? 1 : 0.6) : 0;
  return {
    values: sum(strengthsOf('listed', 'shaped', 'number', 'time', 'switch')),
    names: sum(strengthsOf('name')),
    // Who uses a skill's own verb more likely forgot a value than meant another skill.
    missing: missing.length * (hasVerb ? 0.6 : 1),
    unplaced: sum(unplaced.map(weightOf)),
    borrowed: Math.min(borrowed.length, 1),
    markedText: strengthsOf('text').filter((strength) => strength >= START.introduced).length,
    guessedText: strengthsOf('text').filter((strength) => strength < START.introduced).length,
  };
}

function signsInWording(
  { grammar, placed, about, unknown, hasVerb, isLikeExample }: Reading,
  message: Message,
  actions: Set<string>,
): Signs {
  const { tokens } = message;
  const { hasEffects } = grammar;
  const moods = about.map((clause) => moodOf(message, clause, grammar.verbs));
  const values = placed.filter(({ field }) => field.kind !== 'switch');
  const leads = about
    .flatMap((clause, at) => (moods[at] === 'request' ? leadOf(message, clause) : []))
    .filter((at) => tokens[at]?.isContent && !covers(values, at));
  const isSubordinate = (token: Token, at: number) =>
    grammar.verbs.has(token.stem) &&
    is(tokens[at - 1], 'introducer') &&
    message.topics.some((topic) => topic < at && unknown.includes(topic) && topic >= clauseAt(message, at).start);
  const isObject = (at: number) =>
    is(tokens[at - 1], 'article') && leads.some((lead) => placesIn({ start: lead + 1, end: lead + 4 }).includes(at));
  return {
    // One character of a script without spaces opens too many words to tell a skill by.
    verb: Number(
      hasVerb &&
        !leads.some((at) => tokens[at]?.key.length === 1) &&
        (hasEffects || placed.length > 0 || unknown.length === 0),
    ),
    oppositeVerb: Number(hasEffects && leads.some((at) => isOpposite(tokens[at], grammar))),
    otherObject: Number(placed.length > 0 && unknown.some(isObject)),
    subordinate: Number(tokens.some(isSubordinate)),
    example: Number(isLikeExample),
    question: Number(
      hasEffects && moods.includes('question') && !moods.includes('request') && !grammar.moods.has('question'),
    ),
    order: Number(
      !hasEffects &&
        leads.some((at) => unknown.includes(at) && (actions.has(tokens[at]?.stem ?? '') || is(tokens[at], 'off'))),
    ),
  };
}

/** To an encoder "lock" is much like "unlock", and "enable" like "disable". */
function isOpposite(verb: Token | undefined, { verbs, fields }: Grammar): boolean {
  if (!verb || verbs.has(verb.stem) || fields.some(({ kind, isRequired }) => kind === 'switch' && isRequired))
    return false;
  const sideOf = (token: Token | undefined) => (is(token, 'on') ? 'on' : is(token, 'off') ? 'off' : undefined);
  const [only, another] = new Set([...verbs].flatMap((stem) => sideOf(tokensOf(stem)[0]) ?? []));
  const undoes = (a: string, b: string) => /^(?:un|de|dis)$/.test(a.endsWith(b) ? a.slice(0, -b.length) : '');
  return (
    [...verbs].some((stem) => undoes(stem, verb.stem) || undoes(verb.stem, stem)) ||
    (!another && only !== undefined && (sideOf(verb) ?? only) !== only)
  );
}

const sum = (numbers: number[]) => numbers.reduce((total, each) => total + each, 0);
