import { is, tokensOf } from '../base/language/lexicon.ts';
import { isCommand } from '../routing/explicit.ts';

const COURTESIES = ['thanks', 'farewell', 'greeting'] as const;
const MAX_LENGTH = 200;

export interface Courtesy {
  /** In the language that it was said in. */
  reply: string;
  /** The message has no other word that matters. */
  isAll: boolean;
}

/** A greeting, thanks or a goodbye, in a message that goes on with chat at most, and not with a request. */
export function courtesyIn(text: string): Courtesy | undefined {
  const tokens = text.length > MAX_LENGTH || isCommand(text) ? [] : tokensOf(text);
  const kind = COURTESIES.find((each) => tokens.some((token) => is(token, each)));
  const reply = kind && tokens.find((token) => is(token, kind))?.language?.replies[kind];
  if (!reply) return undefined;
  const rest = tokens.filter((token) => token.kind !== 'mark' && !is(token, ...COURTESIES, 'filler', 'praise'));
  if (rest.some((token) => is(token, 'polite', 'wish', 'interrogative', 'questionMark'))) return undefined;
  const isAll = !rest.some((token) => token.isContent);
  return isAll || is(rest[0], 'subject', 'reference', 'past', 'preposition') ? { reply, isAll } : undefined;
}
