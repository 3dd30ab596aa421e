import { hasEffects } from '../policy/rules.ts';
import type { Registry } from '../skill/registry.ts';
import type { Contender } from './choose.ts';
import type { Reading } from './reading/reading.ts';
import type { Routable } from './routable.ts';
import type { Weighing } from './understanding.ts';

/** Scores this close are a tie. */
const TIE = 0.02;
/** The right skill is this far behind the best for under one message in a hundred. */
const OUT_OF_REACH = 0.2;
/** How far above a stray message the best skill must score for the person to be asked about it. */
const WORTH_A_QUESTION = 0.0875;

/**
 * How sure is sure enough depends on the cost of being wrong. These are the shares of the gap by which a skill must
 * lead the floor, a read and an effect. A read can be taken back, and a card that shows its values is a question already.
 */
const LEADS = {
  readWithValues: { floor: -0.4, read: 0.15, effect: 0.3 },
  read: { floor: 0.3, read: 0.25, effect: 0.4 },
  effectByItsVerb: { floor: 0.1, read: 0.25, effect: 0.3 },
  effectWithValues: { floor: 0.5, read: 0.6, effect: 0.5 },
  bareEffectByItsVerb: { floor: 0.7, read: 0.7, effect: 0.8 },
  other: { floor: 1, read: 1, effect: 1 },
  misfit: { floor: 1.5, read: 1.5, effect: 1.5 },
};

function leadsFor(reading: Reading | undefined) {
  if (!reading || reading.grammar.skill.examples.length === 0) return LEADS.other;
  // It lacks one value and has no place for another.
  if (reading.missing.length > 0 && reading.unplaced.length > 0 && !reading.hasVerb) return LEADS.misfit;
  const hasValues =
    reading.borrowed.length > 0 ||
    reading.placed.some(({ field, strength }) => strength >= (field.kind === 'text' ? 0.9 : 0.3));
  if (reading.grammar.hasEffects && reading.hasVerb)
    return hasValues ? LEADS.effectByItsVerb : LEADS.bareEffectByItsVerb;
  if (reading.grammar.hasEffects) return hasValues ? LEADS.effectWithValues : LEADS.other;
  // A skill that takes the whole message explains any words at all.
  const isUnchecked = reading.grammar.fields.some(({ kind }) => kind === 'request');
  return reading.missing.length > 0 || isUnchecked ? LEADS.other : hasValues ? LEADS.readWithValues : LEADS.read;
}

export interface Ranked extends Contender {
  score: number;
}

/** What recall's scores mean, under the derived thresholds or the operator's. */
export class Evidence {
  /** Best first. Of skills that tie, the one that is used more. */
  readonly ranked: Ranked[];
  readonly #near: number;
  readonly #stray: number;
  readonly #byMeaning: boolean;
  readonly #floor: number;
  readonly #gap: number;
  readonly #leadsOf: (skill: Routable) => typeof LEADS.other;
  readonly #best: number;
  readonly #pairs: Registry['routing']['pairs'];

  constructor(
    { found, readings }: Weighing,
    skills: Map<string, Routable>,
    settings: Registry['routing'],
    uses: (skill: Routable) => number,
  ) {
    this.#floor = settings.floor ?? found.floor;
    this.#near = Math.min(found.stray + WORTH_A_QUESTION, this.#floor);
    this.#stray = found.stray;
    this.#byMeaning = found.byMeaning;
    this.#gap = settings.gap ?? found.gap;
    this.#leadsOf = ({ name }) => (settings.gap === undefined ? leadsFor(readings.get(name)) : LEADS.other);
    this.#pairs = settings.pairs;
    this.#best = found.hits[0]?.score ?? 0;
    const tiedUses = ({ skill, score }: Ranked) => (this.#best - score <= TIE ? uses(skill) : -1);
    this.ranked = found.hits
      .flatMap(({ name, score, examples }) => {
        const skill = skills.get(name);
        return skill ? { skill, score, examples } : [];
      })
      .sort((a, b) => tiedUses(b) - tiedUses(a));
  }

  /** The skill that leads every other, and "no skill", by the gap. */
  get sure(): Routable | undefined {
    const [top, ...rest] = this.ranked;
    if (!top) return undefined;
    const leads = this.#leadsOf(top.skill);
    const leadOver = (other: Routable) =>
      this.#gapBetween(top.skill, other, leads[hasEffects(other.effect) ? 'effect' : 'read']);
    const isAhead = rest.every(({ skill, score }) => top.score - score >= leadOver(skill));
    return isAhead && top.score - this.#floor >= leads.floor * this.#gap ? top.skill : undefined;
  }

  /** For one part of a message, about which nobody can be asked: a read need only be ahead. */
  get likely(): Routable | undefined {
    const [top, second] = this.ranked.filter(({ skill }) => !skill.manifest.defers);
    const isAhead =
      top && top.score >= this.#floor && top.score - (second?.score ?? 0) >= LEADS.read.effect * this.#gap;
    return isAhead && !hasEffects(top.skill.effect) ? top.skill : undefined;
  }

  /** Worth offering to the person. */
  get plausible(): Routable[] {
    if (this.#best < this.#near) return [];
    return this.ranked
      .filter(({ skill, score }) => score > this.#near / 2 && !this.rulesOut(skill))
      .map(({ skill }) => skill);
  }

  /** Worth naming to a person whose message fits no skill. */
  get near(): Routable[] {
    return this.ranked.filter(({ score }) => score >= (this.#stray + this.#near) / 2).map(({ skill }) => skill);
  }

  /** Likely enough to count in a conflict. */
  get fitting(): Routable[] {
    const least = Math.max(this.#floor, this.#best - 2 * this.#gap);
    return this.ranked.filter(({ score }) => score >= least).map(({ skill }) => skill);
  }

  /** Whether this skill, or "no skill", is too far off to be right. */
  rulesOut(skill: Routable | undefined): boolean {
    const score = skill ? (this.scoreOf(skill) ?? 0) : this.#floor;
    const [top] = this.ranked;
    if (skill && this.#byMeaning && score < this.#stray) return true;
    return this.#best - score > Math.max(OUT_OF_REACH, top && skill ? this.#gapBetween(top.skill, skill) : 0);
  }

  /** Whether the encoders find the skill not even worth a question. */
  isFar(skill: Routable): boolean {
    return this.#byMeaning && (this.scoreOf(skill) ?? 0) < this.#near;
  }

  scoreOf(skill: Routable): number | undefined {
    return this.ranked.find((each) => each.skill === skill)?.score;
  }

  describe(): string {
    const leaders = this.ranked.slice(0, 2).map(({ skill, score }) => `${skill.name} ${score.toFixed(2)}`);
    return `${leaders.join(', ')}; no skill ${this.#floor.toFixed(2)}; sure at a lead of ${this.#gap.toFixed(2)}`;
  }

  #gapBetween(a: Routable, b: Routable, share = 1): number {
    return (
      this.#pairs.find(({ skills }) => skills.includes(a.name) && skills.includes(b.name))?.gap ?? share * this.#gap
    );
  }
}
