import type { Remark } from '../../base/language/language.ts';
import { is, phrasesOf, tokensOf } from '../../base/language/lexicon.ts';
import { type Piece, split, tidy, unemphasised } from '../../base/language/tokens.ts';
import type { Input } from '../../request/record.ts';
import { isCommand } from '../../routing/explicit.ts';
import type { ConversationDeps } from '../deps.ts';

/** What a message says about the conversation itself. */
export interface Intent {
  kind: 'cancel' | 'other' | 'amend' | 'repeat' | 'decide';
  /** What is to be different this time, or which request is to be cancelled. */
  change: string;
  /** The words could mean something else, so they count only where they plainly fit an earlier request. */
  tentative: boolean;
}

/** The first that fits counts. */
const INTENTS: [Remark, Intent['kind'], tentative?: true][] = [
  ['cancel', 'cancel'],
  ['other', 'other'],
  ['amend', 'amend'],
  ['repeat', 'repeat'],
  ['decide', 'decide'],
  ['cancelNamed', 'cancel', true],
  ['amendLoosely', 'amend', true],
  ['repeatLoosely', 'repeat', true],
];
/** Follow-ups are short. */
const MAX_LENGTH = 500;
const PAUSE = /^[,.!?:—–\-。]$/;
/** The … of a phrase, as it is compared. */
const MORE = { key: '…'.normalize('NFKC') };

const remarksAt = phrasesOf<Remark>(({ remarks }) => remarks);

/** How many of the words, from the first on, make the longest phrase of this kind. */
function lengthOf(words: Pick<Piece, 'key'>[], ...remarks: Remark[]): number {
  return remarksAt(words, 0).find(({ meanings }) => meanings.some(({ name }) => remarks.includes(name)))?.end ?? 0;
}

/** Whether the text is such a phrase, or with `anywhere` has one. */
export function says(text: string, remark: Remark, anywhere = false): boolean {
  const words = split(text).filter(({ kind }) => kind !== 'mark');
  return anywhere
    ? words.some((_, at) => lengthOf(words.slice(at), remark) > 0)
    : words.length > 0 && lengthOf(words, remark) === words.length;
}

/** The words without an "ok" or a "please" in front. */
export function withoutOkay(text: string): string {
  let words = split(text).filter(({ kind }) => kind !== 'mark');
  while (lengthOf(words, 'okay') > 0) words = words.slice(lengthOf(words, 'okay'));
  return text.slice(words[0]?.from ?? text.length);
}

/** A skill's own pattern or example goes before these phrases, unless they refer back with "that". */
export function intentOf({ config: { router } }: Pick<ConversationDeps, 'config'>, input: Input): Intent | undefined {
  if (input.kind === 'button' && input.action !== 'next')
    return { kind: input.action === 'again' ? 'repeat' : 'other', change: '', tentative: false };
  if (input.kind !== 'words' || input.text.length > MAX_LENGTH || isCommand(input.text)) return undefined;
  const intent = intentIn(unemphasised(tidy(input.text)));
  const refersBack = intent && !intent.tentative && tokensOf(input.text).some((token) => is(token, 'reference'));
  return intent && (refersBack || !router.isCall(input.text)) ? intent : undefined;
}

function intentIn(text: string): Intent | undefined {
  const pieces = split(text);
  let words = pieces.filter(({ key }) => !PAUSE.test(key));
  const tail = words.findIndex((_, at) => at > 0 && lengthOf(words.slice(at), 'too') === words.length - at);
  words = tail < 0 ? words : words.slice(0, tail);
  const textFrom = (rest: Piece[]) => {
    // The dash of "-h" and the dot of ".env" are no pauses.
    const from = pieces.findLast(({ to, key }) => to === rest[0]?.from && key === '-')?.from ?? rest[0]?.from;
    return text.slice(from, rest.at(-1)?.to);
  };

  let isCorrection = false;
  for (let lead = 1; lead > 0 && words.length > 0; words = words.slice(lead)) {
    for (const [remark, kind, tentative = false] of INTENTS) {
      if (isWholly(words, remark)) return { kind, tentative, change: '' };
      const ends = words.map((_, at) => at).filter((at) => lengthOf([...words.slice(0, at), MORE], remark) > at);
      const rest = words.slice(ends.at(-1) ?? words.length);
      if (rest.length > 0 && !isAboutPeople(rest)) return { kind, tentative, change: textFrom(rest) };
    }
    const isSwap =
      words.length >= 3 &&
      words.length <= 4 &&
      tokensOf(textFrom(words.slice(1, -1))).every((token) => is(token, 'except'));
    if (isSwap) return { kind: 'amend', tentative: true, change: textFrom(words) };
    lead = lengthOf(words, 'oops', 'okay');
    isCorrection ||= lengthOf(words, 'oops') > 0;
  }
  return isCorrection && words.length > 0 && !isAboutPeople(words)
    ? { kind: 'amend', tentative: true, change: textFrom(words) }
    : undefined;
}

/** "Stop, never mind" says it twice. */
function isWholly(words: Piece[], remark: Remark): boolean {
  const length = lengthOf(words, remark);
  return length === words.length || (length > 0 && remark === 'cancel' && isWholly(words.slice(length), remark));
}

/** "Same for me" changes no argument. */
const isAboutPeople = ([first]: Piece[]) =>
  tokensOf(first?.text ?? '').some((token) => is(token, 'speaker') || token.key === 'you');

/** Whether it need not wait its turn in the thread. */
export const overtakes = (intent: Intent | undefined) => intent?.kind === 'cancel' && !intent.tentative;
