import type { Runtime } from '../../runtime.ts';

/** What a message says about the conversation itself. */
export interface Intent {
  kind: keyof typeof PHRASES;
  /** What is to be different this time. */
  change: string;
}

const THAT = '(?: (?:that|it|this)(?: one| request)?)?';

const PHRASES = {
  cancel: `(?:no,? )?(?:(?:cancel|stop|abort)${THAT}|never ?mind${THAT}|forget (?:it|that))|取消`,
  other: "(?:no,? )?(?:that(?:['’]s| is) )?not what I (?:meant|wanted|asked for)",
  amend: '(?:(?:no|sorry|oops|wait|actually)[,.]? )*(?:I meant|make (?:it|that)(?= \\S*\\d)) (?<change>.+?)',
  repeat: [
    '(?:now |and )?(?:(?:do )?(?:the )?same(?: thing)?|(?:do (?:it|that) )?again),? (?:but )?(?:for|with|in|on|to|but) (?!(?:me|us|you)\\b)(?<change>.+?)',
    '(?:ask|try|same|(?:do|run) (?:it|that)) again',
  ].join('|'),
  decide: 'approved?|deny|denied',
  thanks: '(?:ok(?:ay)?,? |great,? )?(?:thanks?(?: you)?|thx|ty|cheers)(?: a lot| so much)?',
} as const;

const isKind = (name: string): name is Intent['kind'] => name in PHRASES;
const PATTERNS = Object.entries(PHRASES).map(
  ([kind, phrase]) => [kind, new RegExp(`^(?:please )?(?:${phrase})(?:,? please)?[.!]*$`, 'isu')] as const,
);

/** A skill's own pattern or example goes before these phrases, but nothing takes "cancel that" or "run it again" away. */
export function intentOf({ router }: Runtime, text: string): Intent | undefined {
  for (const [kind, pattern] of PATTERNS) {
    const match = pattern.exec(text);
    if (!match || !isKind(kind)) continue;
    const refersBack = /\b(that|it|this)\b/i.test(text);
    return refersBack || !router.isCall(text) ? { kind, change: match.groups?.change ?? '' } : undefined;
  }
  return undefined;
}
