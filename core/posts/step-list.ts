import { outcomeIn, type Request } from '../request/record.ts';

const MARKS = { idle: '○', running: '◐', waiting: '?', done: '✓', failed: '✗', skipped: '–' };
const PARTIAL = '!';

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
