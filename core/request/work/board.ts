import { outcomeIn, type Request } from '../record.ts';
import type { Step } from '../step.ts';

const MARKS = { idle: '○', running: '◐', waiting: '?', done: '✓', failed: '✗', skipped: '–' };
const PARTIAL = '!';

/** Lists these children of the step in the message that shows how far the work has come. The outermost work has it. */
export function showSteps({ lease, path }: Step, steps: { id: string; label: string }[]): void {
  if (steps.length < 2 || (lease.request.board && lease.request.board.path !== path)) return;
  lease.note((draft) => {
    draft.board = { slot: draft.questions.length, lines: [], ...draft.board, path, steps };
  });
}

export function boardLines({ board, steps, outcome }: Request): string[] {
  return (board?.steps ?? []).map(({ id, label }) => {
    const record = steps[board?.path ? `${board.path}/${id}` : id];
    const ended = outcomeIn(record?.result);
    const state =
      record?.result === null || (outcome && record?.result === undefined) ? 'skipped' : (record?.state ?? 'idle');
    const note = ended?.status ?? state;
    return `${note === 'partial' ? PARTIAL : MARKS[state]} ${label}${state === 'idle' ? '' : `: ${note}`}`;
  });
}
