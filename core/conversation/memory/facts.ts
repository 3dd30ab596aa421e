import { z } from 'zod';
import { digest, type JsonObject } from '../../base/json.ts';
import { SkillError } from '../../base/skill-error.ts';
import type { Origin } from '../../base/surface.ts';
import { wordsOf } from '../../base/words.ts';
import { Fact, type Memory } from '../../skill/services.ts';
import { SharedValue } from '../../storage/shared-value.ts';
import type { ConversationDeps } from '../deps.ts';

const MAX_FACT_LENGTH = 500;
const MAX_NOTES = 200;
const MAX_NOTICED = 100;
const NOTICED_LASTS_MS = 90 * 86_400_000;
const MAX_RECALLED = 5;

const PREFERENCE =
  /(?:^|(?<=[.!?] ))(?:I (?:prefer|always|usually|never)|my \w+(?: \w+)? is|call me) .+?(?=[.!?](?: |$)|$)/gi;
/** Addresses, hosts, paths and the like: one word that is more than a number. */
const NAME = /^(?=.*\p{L})\S{3,200}$/u;
const REFERS_BACK = /\b(that|those|usual|same|again|last|earlier|before|yesterday)\b/i;
const COMMON = new Set(
  'the a an is are was to of in on my me i it that this what and for with about do you'.split(' '),
);

const Facts = z.array(Fact).default([]);

/** What is kept about one person, as far as it may show where they are now. */
export class PersonMemory implements Memory {
  readonly #deps: ConversationDeps;
  readonly #facts: SharedValue<Fact[]>;
  readonly #here: Origin;
  /** Under which new facts are kept. */
  readonly #place: string;

  constructor(deps: ConversationDeps, here: Origin, place = deps.visibility.placeOf(here)) {
    this.#deps = deps;
    this.#facts = new SharedValue(deps.requests.store, `memory:${here.user}`, Facts);
    this.#here = here;
    this.#place = place;
  }

  async list(words = ''): Promise<Fact[]> {
    const facts = (await this.#facts.read()).filter((fact) => this.#shows(fact)).reverse();
    return words.trim()
      ? facts.filter((fact) => overlap(fact, words) > 0).sort((a, b) => overlap(b, words) - overlap(a, words))
      : facts;
  }

  async put(text: string): Promise<void> {
    if (text.length > MAX_FACT_LENGTH)
      throw new SkillError('invalid', `A note can have ${MAX_FACT_LENGTH} characters.`);
    await this.#add([{ kind: 'note', text }]);
  }

  async forget(ids: string[] | 'all'): Promise<number> {
    let count = 0;
    await this.#facts.change((facts) => {
      const kept = ids === 'all' ? [] : facts.filter((fact) => !(ids.includes(fact.id) && this.#shows(fact)));
      count = facts.length - kept.length;
      return kept;
    });
    return count;
  }

  /** Picks preferences out of a message, and names out of the arguments that it led to. */
  async notice(text: string, skill = '', args: JsonObject = {}): Promise<void> {
    const preferences = [...text.matchAll(PREFERENCE)].map(([said]) => ({ kind: 'preference' as const, text: said }));
    const names = Object.entries(args).flatMap(([field, value]) =>
      [value]
        .flat()
        .flatMap((item) =>
          typeof item === 'string' && NAME.test(item)
            ? { kind: 'name' as const, skill, text: `${field}: ${item}` }
            : [],
        ),
    );
    const found = [...preferences, ...names].filter((fact) => fact.text.length <= MAX_FACT_LENGTH);
    if (found.length > 0) await this.#add(found);
  }

  /** What may help to fill in this skill's arguments, one line each. */
  async recall(text: string, skill: string): Promise<string[]> {
    const facts = await this.list();
    const related = facts.filter((fact) => fact.kind !== 'name' && overlap(fact, `${text} ${skill}`) > 0);
    const names = REFERS_BACK.test(text) ? facts.filter((fact) => fact.skill === skill) : [];
    const daysAgo = ({ at }: Fact) => Math.floor((this.#deps.requests.now() - at) / 86_400_000);
    return [
      ...related
        .sort((a, b) => overlap(b, text) - overlap(a, text))
        .slice(0, MAX_RECALLED)
        .map((fact) => fact.text),
      ...names.slice(0, MAX_RECALLED).map((fact) => `${fact.text} (used ${daysAgo(fact)} days ago)`),
    ];
  }

  #shows(fact: Fact): boolean {
    const isCurrent = fact.kind === 'note' || this.#deps.requests.now() - fact.at < NOTICED_LASTS_MS;
    return isCurrent && this.#deps.visibility.showsPlace(this.#here, fact.place);
  }

  async #add(found: Pick<Fact, 'kind' | 'text' | 'skill'>[]): Promise<void> {
    const [place, at] = [this.#place, this.#deps.requests.now()];
    const fresh = this.#deps.secrets
      .mask(found)
      .map((fact) => ({ ...fact, place, at, id: digest([fact, place]).slice(0, 6) }));
    await this.#facts.change((facts) => {
      const all = [...new Map([...facts, ...fresh].map((fact) => [fact.id, fact])).values()].sort(
        (a, b) => a.at - b.at,
      );
      const noticed = all.filter((fact) => fact.kind !== 'note' && at - fact.at < NOTICED_LASTS_MS).slice(-MAX_NOTICED);
      const kept = all.filter((fact) => fact.kind === 'note' || noticed.includes(fact));
      if (kept.length - noticed.length > MAX_NOTES)
        throw new SkillError('invalid', `You have ${MAX_NOTES} notes, which is the limit. Have me forget some.`);
      return kept;
    });
  }
}

function overlap({ text }: Fact, words: string): number {
  const stems = (some: string) =>
    new Set(
      wordsOf(some)
        .filter((word) => !COMMON.has(word))
        .map((word) => word.replace(/s$/, '')),
    );
  const own = stems(text);
  return [...stems(words)].filter((word) => own.has(word)).length;
}
