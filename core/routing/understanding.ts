import type { JsonObject } from '../base/json.ts';
import { is } from '../base/language/lexicon.ts';
import { type Context, withSources } from './context.ts';
import { fitOf, WEIGHTS } from './fit.ts';
import { interpretationOf } from './interpret.ts';
import type { Interpretation } from './interpretation.ts';
import type { Source } from './reading/borrow.ts';
import { Reader } from './reading/reader.ts';
import type { Message, Reading } from './reading/reading.ts';
import { ANY_MOMENT } from './reading/times.ts';
import type { Recall } from './recall/recall.ts';
import type { Hit, Recollection } from './recall/skill-index.ts';
import type { Routable } from './routable.ts';
import type { Candidate, RequestPart } from './routing.ts';
import { type Decide, partsOf } from './several.ts';

/** Further down the list, no fit makes up for the lack of likeness. */
const READ_FOR = 10;
const OUT_OF_REACH = 0.4;
const HEAD_START = 0.04;

export interface Weighing {
  message: Message;
  /** Its scores include how well the message fits each skill's arguments. */
  found: Recollection;
  /** By likeness alone. */
  recalled: Recollection;
  readings: Map<string, Reading>;
}

export interface Values {
  args: JsonObject;
  doubts: Reading['doubts'];
  /** Each is known by its looks, and could be for no other argument. */
  isSure: boolean;
  /** The words have no other that the skill does not know. */
  isWhole: boolean;
  /** They are worded as one of the skill's examples is, and so ask for it anew. */
  isRequest: boolean;
  /** A negation, a question, a condition or a time that keeps them from being taken as they are. */
  obstacle: string | undefined;
  /** The words for a later time, if that is the only obstacle. */
  when: string | undefined;
}

/** Reading and recall together, over one set of skills. */
export class Understanding {
  readonly reader: Reader;
  readonly #recall: Recall;

  private constructor(reader: Reader, recall: Recall) {
    this.reader = reader;
    this.#recall = recall;
  }

  static async of(skills: Routable[], recall: Recall): Promise<Understanding> {
    return new Understanding(await Reader.of(skills), recall);
  }

  async parse(text: string, context: Context): Promise<Message> {
    const message = this.reader.parse(text, { ...ANY_MOMENT, now: Date.now() });
    return message.times.length > 0 && context.moment ? { ...message, moment: await context.moment() } : message;
  }

  async weigh(text: string, context: Context): Promise<Weighing> {
    const message = await this.parse(text, context);
    const sources = message.tokens.some((token) => is(token, 'reference')) ? await context.thread?.() : undefined;
    const [first, ...others] = await this.#recollections(this.reader.gistsOf(message, sources));
    const best = new Map<string, Hit>();
    for (const hit of [first, ...others].flatMap(({ hits }) => hits).sort((a, b) => b.score - a.score))
      if (!best.has(hit.name)) best.set(hit.name, hit);

    const read = await this.#read(
      [...best.values()]
        .filter(({ score }, at, [top]) => at < READ_FOR && (top?.score ?? 0) - score < OUT_OF_REACH)
        .map(({ name }) => name),
      message,
      context,
    );
    const readings = new Map(read.map((reading) => [reading.grammar.skill.name, reading]));
    const fits = new Map([...readings].map(([name, reading]) => [name, fitOf(reading, message, this.reader.actions)]));
    const worst = Math.min(0, ...fits.values());
    const scored = [...best.values()].map((hit) => ({ ...hit, score: hit.score + (fits.get(hit.name) ?? worst) }));
    // A skill that is wanted later is no rival of the one that will run it then.
    const isDeferred = scored.some(({ name, score }) => score > first.floor && readings.get(name)?.time?.isAhead);
    const hits = scored.filter(({ name }) => !(isDeferred && readings.get(name)?.grammar.skill.manifest.defers));
    hits.sort((a, b) => b.score - a.score);
    const stray = first.stray - headStartOf(readings.get(hits[0]?.name ?? ''));
    return { message, readings, found: { ...first, stray, hits }, recalled: { ...first, hits: [...best.values()] } };
  }

  /** The requests in a message, if there are several. `whole` is how it reads as one. */
  partsOf(message: Message, whole: Reading | undefined, decide: Decide): Promise<RequestPart[] | undefined> {
    return partsOf(this.reader, message, whole, decide);
  }

  /** What one part of a message comes to. It may take values from the calls before it, latest first, and the parts after. */
  async interpret(
    { skill, text }: RequestPart,
    earlier: Candidate[],
    later: RequestPart[],
    context: Context,
  ): Promise<Interpretation | undefined> {
    const message = await this.parse(text, context);
    const beside = [...earlier.map(({ args }) => ({ args })), ...later.map((part) => ({ text: part.text }))];
    const [reading] = await this.#read([skill], message, withSources(context, beside));
    if (!reading) return undefined;
    const read = interpretationOf(reading, message, earlier.length > 0);
    // "And worker in staging" is the same call with other values.
    const isSequel =
      earlier[0]?.skill === skill && !reading.hasVerb && reading.missing.length + reading.borrowed.length > 0;
    const picks = read.picks.map((pick) => ({
      ...pick,
      args: { ...(isSequel ? earlier[0]?.args : {}), ...pick.args },
    }));
    const [alone] = beside.length > 0 ? this.reader.read([skill], message, beside) : [];
    const fromThread = Object.entries(read.borrowed).filter(([name]) => !alone?.borrowed.includes(name));
    return { ...read, picks, borrowed: Object.fromEntries(fromThread) };
  }

  /** The further gists are encoded only where the first leaves any doubt. */
  async #recollections([gist = '', ...more]: string[]): Promise<[Recollection, ...Recollection[]]> {
    const first = await this.#recall.recall(this.reader.texts, gist);
    const [top = 0, second = 0] = first.hits.map(({ score }) => score);
    if (top - Math.max(second, first.floor) >= first.gap) return [first];
    return [first, ...(await Promise.all(more.map((other) => this.#recall.recall(this.reader.texts, other))))];
  }

  /**
   * The values in a few words that answer a form or change a call. `asked` are the arguments that they are most
   * likely for. Undefined if they give neither a value nor a time, or list several for one.
   */
  async valuesIn(text: string, skill: string, asked: string[], context: Context): Promise<Values | undefined> {
    const reading = this.reader.readReply(skill, await this.parse(text, context), asked);
    const [args = {}, another] = reading?.calls ?? [];
    if (!reading || another || (reading.placed.length === 0 && !reading.time)) return undefined;
    const { placed, unknown, unplaced, time, doubts, hasVerb } = reading;
    // "It was 5.3.0" reports no action.
    const objection = reading.objection?.kind === 'report' && !hasVerb ? undefined : reading.objection;
    return {
      args,
      doubts,
      isSure: placed.every(
        ({ field, strength, isContested }) => field.kind !== 'text' && strength >= 0.3 && !isContested,
      ),
      isWhole: unknown.length === 0 && unplaced.every(({ kind }) => kind === 'time' && time),
      isRequest: hasVerb && reading.isLikeExample,
      obstacle: objection?.words ?? time?.words,
      when: time?.isAhead && !objection ? time.words : undefined,
    };
  }

  /** The thread is looked at only if the message leaves something out. */
  async #read(skills: string[], message: Message, context: Context): Promise<Reading[]> {
    const readings = this.reader.read(skills, message);
    const refers = message.tokens.some((token) => is(token, 'reference'));
    const isLacking = (refers ? readings : readings.slice(0, 2)).some(({ missing }) => missing.length > 0);
    const sources: Source[] = (isLacking && (await context.thread?.())) || [];
    return sources.length > 0 ? this.reader.read(skills, message, sources) : readings;
  }
}

/** A skill is worth a question sooner if it is a read with all its values. What an effect lacks can be asked for. */
function headStartOf(reading: Reading | undefined): number {
  if (!reading) return 0;
  const { grammar, placed, missing } = reading;
  const share = placed.length > 0 || grammar.skill.examples.length === 0 ? 1 : 0.5;
  if (missing.length > 0) return -WEIGHTS.missing * missing.length * share;
  return placed.length > 0 && !grammar.hasEffects ? HEAD_START : 0;
}
