/** What a word or a phrase does in a sentence, beside naming something. */
export type GrammarRole =
  | 'article'
  | 'preposition'
  | 'from'
  /** Says where. One stands for another. */
  | 'place'
  | 'to'
  /** Before a time, it says how long, and not when. */
  | 'bound'
  | 'and'
  | 'or'
  | 'unless'
  | 'sequence'
  /** Starts a clause that asks for nothing by itself. */
  | 'subordinate'
  | 'subject'
  | 'speaker'
  /** Stands for something that was named earlier. */
  | 'reference'
  | 'auxiliary'
  /** An auxiliary that can also give an order. */
  | 'order'
  /** Makes a question if it opens a clause. */
  | 'interrogative'
  /** Makes a question wherever it stands. */
  | 'questionMark'
  | 'polite'
  | 'wish'
  | 'negation'
  /** A negation that is about the next noun alone: "no fee". */
  | 'lack'
  | 'prohibition'
  | 'except'
  /** Takes back the value before it: "301, sorry, 302". */
  | 'correction'
  | 'hedge'
  /** In a statement, it makes what is said unreal. */
  | 'unreal'
  | 'condition'
  /** Stands for a value that must first be looked up. */
  | 'lookup'
  /** Says that the speaker has done it, or will. */
  | 'report'
  /** Free text follows. */
  | 'introducer'
  /** Asks for the answer somewhere else. */
  | 'destination'
  | 'filler'
  | 'urgency'
  /** May stand between a number and its unit. */
  | 'more'
  | 'greeting'
  | 'thanks'
  | 'farewell';

/** What a word means that also counts as a word of the request. */
export const MEANINGS = [
  'past',
  'on',
  'off',
  /** A verb after which "on" is no preposition. */
  'toggle',
  'praise',
  /** Before another verb, it keeps that from being done: "stop restarting". */
  'prevent',
  /** Makes a number a difference. */
  'relative',
  /** Describes a thing without naming one. */
  'vague',
  /** Asks a question without looking like one. */
  'explain',
  /** As the name of an argument: it takes free text. */
  'prose',
  /** As the name of an argument: it says nothing about the value. */
  'generic',
  'money',
  /** Its full stop ends no sentence. */
  'title',
  /** Joins the parts of a name. */
  'particle',
  /** As the name of an argument: it is run, so others' words are never taken for it. */
  'code',
  /** Keeps a longer phrase from being read as its words. */
  'plain',
] as const;

export type Role = GrammarRole | (typeof MEANINGS)[number];

/** What people say about the conversation itself. A phrase that ends in … is followed by a change or a name. */
export type Remark =
  | 'oops'
  | 'okay'
  | 'too'
  | 'cancel'
  | 'cancelNamed'
  | 'all'
  | 'other'
  | 'amend'
  | 'amendLoosely'
  | 'repeat'
  | 'repeatLoosely'
  | 'decide'
  | 'yes'
  | 'no';

/** Lists of phrases have commas between them, and `(a|b|)` stands for each of its alternatives. */
export interface Language {
  roles: Partial<Record<Role, string>>;
  remarks: Partial<Record<Remark, string>>;
  /** By value. */
  numbers: Record<number, string>;
  /** By ISO code. */
  currencies: Record<string, string>;
  /** Of measure, by their symbols. None is converted into another. */
  units?: Record<string, string>;
  endings?: {
    past: RegExp;
    progressive: RegExp;
    plural: RegExp;
    /** What makes "production" of "prod". */
    derived: RegExp;
  };
  /** The words in front of a limit, by the sign that they stand for. */
  comparisons?: Record<'<' | '<=' | '>' | '>=', string>;
  /** Words by which a model says that it has done something, or will. */
  claim: RegExp;
  replies: Record<'greeting' | 'thanks' | 'farewell', string>;
}

export function phrasesIn(list: string): string[] {
  const expand = (phrase: string): string[] => {
    const [group, alternatives = ''] = /\(([^()]*)\)/.exec(phrase) ?? [];
    return group ? alternatives.split('|').flatMap((each) => expand(phrase.replace(group, each))) : [phrase];
  };
  return list.split(',').flatMap((phrase) => (phrase.trim() ? expand(phrase.trim()) : []));
}
