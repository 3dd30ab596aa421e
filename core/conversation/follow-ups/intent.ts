import type { Input } from '../../request/record.ts';
import type { ConversationDeps } from '../deps.ts';

/** What a message says about the conversation itself. */
export interface Intent {
  kind: 'cancel' | 'other' | 'amend' | 'repeat' | 'decide' | 'thanks';
  /** What is to be different this time, or which request is to be cancelled. */
  change: string;
  /** The words could mean something else, so they count only where they plainly fit an earlier request. */
  tentative: boolean;
}

const PAUSE = '[\\s,.!:—–-]+';
const OOPS = `(?:no|nope|wait|actually|sorry|oops|hmm|oh|wrong one)${PAUSE}`;
const THAT = '(?: (?:that|it|this|both|all|everything)(?: one| request)?)?';
const CALL_OFF = `(?:(?:cancel|stop|abort)${THAT}(?: (?:right )?now)?|(?:scratch|forget) (?:it|that)|never ?mind${THAT}|nvm|(?:don['’]?t|do not) (?:do|run|send) (?:it|that|this)|取消)`;
const CHANGE = '(?!(?:me|us|you)\\b)(?<change>.+?)';

/** The first that matches counts. */
const PHRASES: [kind: Intent['kind'], phrase: string, tentative?: true][] = [
  ['cancel', `${CALL_OFF}(?:${PAUSE}${CALL_OFF})*`],
  ['other', "(?:that(?:['’]s| is) )?not what I (?:meant|wanted|asked for)"],
  ['amend', `I meant ${CHANGE}`],
  [
    'repeat',
    `(?:now |and )?(?:(?:do )?(?:the )?same(?: thing)?|(?:do (?:it|that) )?again),? (?:but )?(?:for|with|in|on|to|but) ${CHANGE}`,
  ],
  ['repeat', '(?:ask|try|same|(?:do|run) (?:it|that)) again'],
  ['decide', 'approved?|deny|denied'],
  ['thanks', '(?:great,? )?(?:thanks?(?: you)?|thx|ty|cheers)(?: a lot| so much)?'],
  ['cancel', '(?:cancel|stop|abort) (?:the|my|that) (?<change>\\S+)(?: request)?', true],
  ['amend', `make (?:it|that) ${CHANGE}`, true],
  ['amend', '(?<change>\\S+,? (?:instead of|not) \\S+)', true],
  ['repeat', `(?:now|and|also|(?:what|how) about) ${CHANGE}(?: too| as well)?\\??`, true],
];

const PATTERNS = [
  ...PHRASES.map(([kind, phrase, tentative = false]) => ({
    kind,
    tentative,
    source: `(?:${OOPS}|ok(?:ay)?${PAUSE}|please )*(?:${phrase})`,
  })),
  { kind: 'amend' as const, tentative: true, source: `(?:${OOPS})+${CHANGE}` },
].map(({ source, ...rest }) => ({ ...rest, pattern: new RegExp(`^${source}(?:,? please)?[.!]*$`, 'isu') }));

const TRAILING_EMOJI = /(?:\s*(?::[\w+-]+:|\p{Extended_Pictographic}\ufe0f?)){1,5}$/u;
/** Follow-ups are short, and the patterns are not made for long texts. */
const MAX_LENGTH = 500;

/** A skill's own pattern or example goes before these phrases, unless they refer back with "that". */
export function intentOf({ config: { router } }: Pick<ConversationDeps, 'config'>, input: Input): Intent | undefined {
  if (input.kind === 'button' && input.action !== 'next')
    return { kind: input.action === 'again' ? 'repeat' : 'other', change: '', tentative: false };
  if (input.kind !== 'words' || input.text.length > MAX_LENGTH) return undefined;
  const { text } = input;
  const words = text.replace(TRAILING_EMOJI, '');
  for (const { kind, tentative, pattern } of PATTERNS) {
    const match = pattern.exec(words);
    if (!match) continue;
    const refersBack = !tentative && /\b(that|it|this)\b/i.test(words);
    return refersBack || !router.isCall(text) ? { kind, tentative, change: match.groups?.change ?? '' } : undefined;
  }
  return undefined;
}

/** Whether it need not wait its turn in the thread. */
export const overtakes = (intent: Intent | undefined) => intent?.kind === 'cancel' && !intent.tentative;
