import { TOO_SLOW, withinTimeLimit } from '../../base/time-limit.ts';

/** Only a repeated group or a row of repetitions can take long over one word, and the limit itself costs time. */
const MAY_RUN_AWAY = /\)[*+{]|(?:[*+].*){5}/;

/** An author's `pattern` for an argument. One that once takes too long matches nothing from then on. */
export class Pattern {
  readonly source: string;
  readonly #expression: RegExp;
  #isTooSlow = false;

  constructor(source: string) {
    this.source = source;
    this.#expression = new RegExp(source, 'u');
  }

  /** For each list, the first of its texts that matches. */
  firstOfEach(lists: string[][]): (string | undefined)[] {
    if (this.#isTooSlow) return [];
    const match = () => lists.map((texts) => texts.find((text) => this.#expression.test(text)));
    const found = MAY_RUN_AWAY.test(this.source) ? withinTimeLimit(match) : match();
    this.#isTooSlow = found === TOO_SLOW;
    return found === TOO_SLOW ? [] : found;
  }

  firstOf(...texts: string[]): string | undefined {
    return this.firstOfEach([texts])[0];
  }
}
