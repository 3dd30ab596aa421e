import type { Tallies } from './tallies.ts';

/** A capable model blunders in a few choices of a hundred, mostly where recall itself is far off. */
const TOLERATED_BLUNDERS = 0.08;
/** A new model starts as if it had made this many good choices, so that an early blunder ends the trust. */
const CREDIT = 8;
const MEMORY = 100;
const RETRIAL_EVERY = 10;

/**
 * A model's record. No one says which of its choices were right, but a choice that recall rules out is nearly always
 * wrong, and a model that makes such choices makes many subtler mistakes too.
 */
export class Trust {
  readonly #tallies: Tallies;
  readonly #names: Record<'choices' | 'blunders' | 'passes', string>;

  constructor(tallies: Tallies, model: string) {
    this.#tallies = tallies;
    this.#names = { choices: `choices:${model}`, blunders: `blunders:${model}`, passes: `passes:${model}` };
  }

  get holds(): boolean {
    const { choices, blunders } = this.#names;
    return this.#tallies.get(blunders) <= TOLERATED_BLUNDERS * (this.#tallies.get(choices) + CREDIT);
  }

  /** A model that is not trusted would only cost time. It is still tried now and then, and so can earn trust back. */
  worthAsking(): boolean {
    if (this.holds) return true;
    this.#tallies.add(this.#names.passes);
    return (
      this.#tallies.get(this.#names.passes) % RETRIAL_EVERY === 0 || this.#tallies.get(this.#names.choices) < 3 * CREDIT
    );
  }

  record(blundered: boolean): void {
    const { choices, blunders } = this.#names;
    this.#tallies.add(choices);
    if (blundered) this.#tallies.add(blunders);
    if (this.#tallies.get(choices) <= MEMORY) return;
    // Only a tenth, since several processes may do this at once.
    for (const name of [choices, blunders]) this.#tallies.add(name, -this.#tallies.get(name) / 10);
  }
}
