import type { Registry } from '../skill/registry.ts';
import type { Contender } from './choose.ts';
import type { Recollection } from './recall/skill-index.ts';
import type { Routable } from './routable.ts';

/** Scores this close are a tie. */
const TIE = 0.02;
/** The right skill is this far behind the best for under one message in a hundred. */
const OUT_OF_REACH = 0.2;
/** How far above a stray message the best skill must score for the person to be asked about it. */
const WORTH_A_QUESTION = 0.0875;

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
  readonly #best: number;
  readonly #pairs: Registry['routing']['pairs'];

  constructor(
    found: Recollection,
    skills: Map<string, Routable>,
    settings: Registry['routing'],
    uses: (skill: Routable) => number,
  ) {
    this.#floor = settings.floor ?? found.floor;
    this.#near = Math.min(found.stray + WORTH_A_QUESTION, this.#floor);
    this.#stray = found.stray;
    this.#byMeaning = found.byMeaning;
    this.#gap = settings.gap ?? found.gap;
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
    if (!top || top.score - this.#floor < this.#gap) return undefined;
    return rest.every(({ skill, score }) => top.score - score >= this.#gapBetween(top.skill, skill))
      ? top.skill
      : undefined;
  }

  /** Worth offering to the person. */
  get plausible(): Routable[] {
    if (this.#best < this.#near) return [];
    return this.ranked
      .filter(({ skill, score }) => score > this.#near / 2 && !this.rulesOut(skill))
      .map(({ skill }) => skill);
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

  #gapBetween(a: Routable, b: Routable): number {
    return this.#pairs.find(({ skills }) => skills.includes(a.name) && skills.includes(b.name))?.gap ?? this.#gap;
  }
}
