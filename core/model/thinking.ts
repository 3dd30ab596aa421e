const NAME = '(?:\\w+:)?(?:think|thinking|thought|thoughts|reasoning|reflection|scratchpad)';
/** As in <think>, [THINK], ◁think▷, <|begin_of_thought|> and a channel of analysis or thought. */
const OPENING = new RegExp(
  `^\\s*(?:[<[◁]\\|?(?:(?:begin|start)_(?:of_)?)?${NAME}\\|?[>\\]▷]|<\\|channel\\|?>(?:analysis|${NAME}))`,
  'i',
);
const CLOSING = new RegExp(
  `[<[◁]\\|?(?:/|end_(?:of_)?)${NAME}\\|?[>\\]▷]|<\\|channel\\|>final<\\|message\\|>|<channel\\|>`,
  'i',
);
/** Some models wrap what follows their thinking too. */
const WRAPPING =
  /^\s*<\|?(?:response|answer|begin_of_solution)\|?>|<\|?(?:\/response|\/answer|end_of_solution)\|?>\s*$/gi;
/** What may yet become an opening. */
const UNFINISHED = /^\s*(?:[<[◁][\w|:]{0,24}|<\|channel\|?>\w{0,12})$/;

/** An answer without the thinking that came before it. Empty if that has not ended. */
export function withoutThinking(text: string): string {
  // JSON may quote any mark.
  if (text.trimStart().startsWith('{')) return text.trim();
  const closing = CLOSING.exec(text);
  if (!closing) return OPENING.test(text) ? '' : text.trim();
  const rest = text.slice(closing.index + closing[0].length);
  return (OPENING.test(rest) ? withoutThinking(rest) : rest).replace(WRAPPING, '').trim();
}

/**
 * Tells what may be shown of an answer that is still growing. Some chat templates open the thinking themselves, and it
 * then looks like an answer until it closes. So unmarked text is held back until a whole answer has shown that it is one.
 */
export class Drafts {
  #opensUnmarked: boolean | undefined;

  shownOf(soFar: string): string {
    const isAnswer = CLOSING.test(soFar) || (this.#opensUnmarked === false && !UNFINISHED.test(soFar));
    const answer = isAnswer ? withoutThinking(soFar) : '';
    return UNFINISHED.test(answer) ? '' : answer;
  }

  /** From prose that came to its end. */
  learn(text: string): void {
    this.#opensUnmarked ||= CLOSING.test(text) && !OPENING.test(text);
  }

  /** Whether text with no mark may be thinking that was cut off. */
  mayBeThinking(text: string): boolean {
    return this.#opensUnmarked !== false && !CLOSING.test(text);
  }
}
