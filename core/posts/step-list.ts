import type { ListedStep } from '../base/content.ts';
import { captionFor, outcomeIn, type Request } from '../request/record.ts';

export function listedSteps({ board, steps, outcome }: Request): ListedStep[] {
  return (board?.steps ?? []).map(({ id, label: planned }) => {
    const record = steps[board?.path ? `${board.path}/${id}` : id];
    const label = record?.frozen ? captionFor(record.frozen) : planned;
    const status = outcomeIn(record?.result)?.status;
    const isSkipped = record?.result === null || (outcome && record?.result === undefined);
    const state = isSkipped ? 'skipped' : status === 'partial' ? status : (record?.state ?? 'idle');
    return { label, state, ...(state !== 'idle' && state !== 'done' && { note: status ?? state }) };
  });
}

/** Quick work that went well shows only its result, and a card lists the steps that it is for. */
export function isWorthShowing({ board, outcome }: Request, steps: ListedStep[]): boolean {
  return (
    board?.shown !== undefined ||
    (outcome?.status !== 'done' && steps.some(({ state }) => state === 'done' || state === 'partial'))
  );
}
