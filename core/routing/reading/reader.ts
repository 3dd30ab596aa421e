import { is, tokensOfName } from '../../base/language/lexicon.ts';
import { pauses } from '../../base/pauses.ts';
import type { SkillTexts } from '../recall/skill-index.ts';
import type { Routable } from '../routable.ts';
import type { Source } from './borrow.ts';
import { type Grammar, knows, type Usage } from './grammar.ts';
import { grammarOf } from './learn.ts';
import { gistOf, type Mention, Mentions } from './mentions.ts';
import { type Message, type Reading, read } from './reading.ts';
import { type Sentence, sentenceOf } from './sentence.ts';
import type { Moment } from './times.ts';
import { ANY_MOMENT } from './times.ts';
import { withLeadIn } from './when.ts';

const MAX_LOOK_BACK = 4;

/** Reads messages by the schemas and examples of one set of skills. */
export class Reader {
  /** The skills as recall should know them: by what is left of their examples. */
  readonly texts: SkillTexts[] = [];
  readonly verbs: Set<string>;
  /** The verbs of the skills with effects, other than those that a read has too. */
  readonly actions: Set<string>;
  /** The same, but also those that a read only mentions, as the list of changes does "deployed". */
  readonly #orders: Set<string>;
  readonly #topics: Set<string>;
  readonly #takesText: boolean;
  readonly #canDefer: boolean;
  readonly #grammars: Map<string, Grammar>;
  readonly #mentions: Mentions;
  /** The names of the arguments that some skill looks things up by. */
  readonly #subjects: Set<string>;

  private constructor(grammars: Grammar[]) {
    this.#grammars = new Map(grammars.map((grammar) => [grammar.skill.name, grammar]));
    this.#mentions = new Mentions(grammars);
    this.verbs = new Set(grammars.flatMap(({ verbs }) => [...verbs]));
    const ofReads = new Set(grammars.flatMap(({ hasEffects, vocabulary }) => (hasEffects ? [] : [...vocabulary])));
    this.actions = new Set([...this.verbs].filter((verb) => !ofReads.has(verb)));
    const asking = new Set(grammars.flatMap(({ hasEffects, verbs }) => (hasEffects ? [] : [...verbs])));
    this.#orders = new Set([...this.verbs].filter((verb) => !asking.has(verb)));
    this.#topics = new Set(grammars.flatMap(({ skill }) => tokensOfName(skill.name).map(({ stem }) => stem)));
    this.#takesText = grammars.some(({ fields }) => fields.some(({ kind }) => kind === 'text'));
    this.#canDefer = grammars.some(({ skill }) => skill.manifest.defers);
    const lookedUp = grammars.flatMap(({ hasEffects, fields }) =>
      hasEffects ? [] : fields.filter(({ isRequired }) => isRequired),
    );
    this.#subjects = new Set(lookedUp.map(({ name }) => name.replace(/s$/, '')));
  }

  static async of(skills: Routable[]): Promise<Reader> {
    const pause = pauses();
    const grammars: Grammar[] = [];
    for (const skill of skills) {
      grammars.push(grammarOf(skill, await skill.schema()));
      await pause();
    }
    const reader = new Reader(grammars);
    for (const grammar of grammars) {
      const { name, manifest } = grammar.skill;
      const gists = grammar.examples.map((example) => reader.#gistOfExample(example, grammar));
      reader.texts.push({
        name,
        description: manifest.description,
        when: manifest.when,
        not_when: manifest.not_when,
        examples: gists,
      });
      await pause();
    }
    return reader;
  }

  parse(text: string, moment: Moment): Message {
    const sentence = sentenceOf(text);
    const topics = sentence.tokens.flatMap(({ stem }, at) => (this.#topics.has(stem) ? at : []));
    const actions = sentence.tokens.flatMap(({ stem }, at) => (this.#orders.has(stem) ? at : []));
    return { ...sentence, moment, topics, actions, mentions: this.#mentions.in(sentence) };
  }

  /** The texts to recall skills by, the most telling first. Each skill is judged by the one that suits it best. */
  gistsOf(message: Message, sources: Source[] = []): string[] {
    const { mentions, tokens, times } = message;
    const isLater = ({ start }: Mention) =>
      times.some((time) => time.start === start && ['recurrence', 'clock', 'distance'].includes(time.kind));
    const start = tokens.findIndex((token, at) => is(token, 'reference') && !is(tokens[at + 1], 'auxiliary'));
    const label = start < 0 ? undefined : this.#subjectOf(sources);
    const colon = tokens.findIndex(({ key, kind }) => key === ':' || kind === 'quotation');
    const withoutText =
      colon > 0 && this.#takesText ? [{ start: colon, end: tokens.length, label: '' }, ...mentions] : mentions;
    const variants = [
      withoutText,
      mentions,
      // A word that is a value to one skill may be an ordinary word to another.
      mentions.filter(({ isOrdinary }) => !isOrdinary),
      mentions.map((mention) =>
        this.#canDefer && isLater(mention) ? { ...withLeadIn(message, mention), label: '' } : mention,
      ),
      label ? [{ start, end: start + 1, label }, ...mentions] : mentions,
    ];
    return [...new Set(variants.map((some) => gistOf(message, some)))];
  }

  /** What "it" most likely is: the kind of the first thing that the latest of the sources names. */
  #subjectOf(sources: Source[]): string | undefined {
    for (const { args, text } of sources.slice(0, MAX_LOOK_BACK)) {
      const { mentions } = this.parse(text ?? Object.values(args ?? {}).join(', '), ANY_MOMENT);
      const subject = mentions.find(({ kind }) => kind === 'shaped') ?? mentions.find(({ kind }) => kind === 'listed');
      if (subject) return subject.label;
    }
    return undefined;
  }

  #gistOfExample(sentence: Sentence, grammar: Grammar): string {
    const isValue = ({ isOrdinary, start }: Mention) => !isOrdinary || !knows(grammar, sentence.tokens[start]);
    return gistOf(sentence, this.#mentions.in(sentence).filter(isValue));
  }

  /** Whether one of these arguments has no looks to be known by. `kinds` narrows that. */
  takesAnyWords(
    skill: string,
    names: string[],
    kinds: Usage['kind'][] = ['name', 'text', 'request', 'opaque'],
  ): boolean {
    const fields = this.#grammars.get(skill)?.fields ?? [];
    return fields.some(({ name, kind }) => names.includes(name) && kinds.includes(kind));
  }

  /** For a reply, in which the `asked` arguments go first and the rest may be left out. */
  readReply(skill: string, message: Message, asked: string[]): Reading | undefined {
    const grammar = this.#grammars.get(skill);
    const fields = grammar?.fields.flatMap((field) => {
      if (asked.includes(field.name)) return { ...field, isRequired: true, order: field.order - grammar.fields.length };
      return field.kind === 'text' || field.kind === 'request' ? [] : { ...field, isRequired: false };
    });
    return grammar && fields && read({ ...grammar, fields }, message, [], () => false);
  }

  /** A reading for each of the skills, as far as they are known. */
  read(skills: string[], message: Message, sources: Source[] = []): Reading[] {
    const grammars = skills.flatMap((name) => this.#grammars.get(name) ?? []);
    // What is acted on carries over, and so does its day. An amount or a switch does not.
    const lends = ({ kind, name }: Usage) =>
      ['listed', 'shaped', 'name', 'time'].includes(kind) ||
      (kind === 'number' && this.#subjects.has(name.replace(/s$/, '')));
    return grammars.map((grammar) => read(grammar, message, sources, lends));
  }
}
