import type { types } from '@slack/bolt';
import {
  abridge,
  type Cell,
  type Grid,
  type ListedStep,
  numericColumns,
  type Part,
  plainCell,
  spansOf,
} from '../../core/base/content.ts';
import type { Button } from '../../core/base/surface.ts';
import { buttonId } from '../intake.ts';
import { markUp, type Piece } from '../pages.ts';
import { literal, type Mentions, markupFor, mrkdwn, richCode, richText } from './markup.ts';

const LIMITS = { label: 75, rows: 100, columns: 20, table: 9000, tasks: 50, task: 200, context: 10 };
const STYLES = { go: 'primary', stop: 'danger' } as const;
const STATUSES: Record<ListedStep['state'], types.TaskCardBlock['status']> = {
  idle: 'pending',
  waiting: 'pending',
  skipped: 'pending',
  running: 'in_progress',
  done: 'complete',
  partial: 'error',
  failed: 'error',
};

export const contextOf = (pieces: Piece[], mentions: Mentions): types.ContextBlock => ({
  type: 'context',
  elements: pieces.slice(0, LIMITS.context).map((piece) => mrkdwn(markUp(piece, markupFor(mentions)))),
});

/** In the blocks that every workspace takes. Only a section can be told never to fold. */
export function basicBlock(piece: Piece, mentions: Mentions): types.KnownBlock {
  if ('line' in piece && piece.isSmall) return contextOf([piece], mentions);
  return { type: 'section', text: mrkdwn(markUp(piece, markupFor(mentions))), expand: true };
}

/** Adds a piece to the rich text at the end of the blocks. */
export function appendRich(blocks: types.KnownBlock[], piece: Piece, mentions: Mentions): void {
  if ('code' in piece ? piece.whole : piece.isSmall) {
    blocks.push(basicBlock(piece, mentions));
    return;
  }
  const last = blocks.at(-1);
  const rich: types.RichTextBlock = last?.type === 'rich_text' ? last : { type: 'rich_text', elements: [] };
  if (rich !== last) blocks.push(rich);
  const section = rich.elements.at(-1);
  if ('code' in piece) rich.elements.push(richCode(piece.code));
  else if (section?.type === 'rich_text_section') section.elements.push(...richText(['\n', ...piece.line], mentions));
  else rich.elements.push({ type: 'rich_text_section', elements: richText(piece.line, mentions) });
}

/** Slack's own table or list of steps, if the part is one and fits. */
export function nativeBlock(part: Part, mentions: Mentions): types.KnownBlock | undefined {
  if (typeof part === 'string') return undefined;
  return 'table' in part ? tableOf(part.table, mentions) : 'steps' in part ? planOf(part.steps) : undefined;
}

function tableOf(table: Grid, mentions: Mentions): types.TableBlock | undefined {
  const { columns, rows } = table;
  const size = [columns, ...rows].flat().reduce<number>((sum, cell) => sum + plainCell(cell).length + 1, 0);
  if (rows.length >= LIMITS.rows || columns.length === 0 || columns.length > LIMITS.columns || size > LIMITS.table)
    return undefined;
  const cellOf = (cell: Cell): types.RichTextBlock => {
    // Slack refuses an empty cell.
    const elements = richText(plainCell(cell) ? spansOf(cell) : [' '], mentions);
    return { type: 'rich_text', elements: [{ type: 'rich_text_section', elements }] };
  };
  return {
    type: 'table',
    column_settings: numericColumns(table).map((isNumeric) => (isNumeric ? { align: 'right' } : { is_wrapped: true })),
    rows: [
      columns.map((strong) => cellOf({ strong })),
      ...rows.map((row) => columns.map((_, at) => cellOf(row[at] ?? null))),
    ],
  };
}

function planOf(steps: ListedStep[]): types.PlanBlock | undefined {
  if (steps.length === 0 || steps.length > LIMITS.tasks) return undefined;
  const tasks = steps.map(
    ({ label, state, note }, at): types.TaskCardBlock => ({
      type: 'task_card',
      task_id: `${at + 1}`,
      title: `${abridge(label, LIMITS.task) || '…'}${note && state !== 'running' ? `: ${note}` : ''}`,
      status: STATUSES[state],
    }),
  );
  return {
    type: 'plan',
    title: `${steps.filter(({ state }) => state === 'done').length} of ${steps.length} steps done`,
    tasks,
  };
}

export function actionsOf(buttons: Button[]): types.ActionsBlock {
  const elements = buttons.map(
    (button): types.Button => ({
      type: 'button',
      action_id: buttonId(button),
      value: buttonId(button),
      text: literal(abridge(button.label, LIMITS.label) || '…'),
      ...(button.tone && { style: STYLES[button.tone] }),
    }),
  );
  return { type: 'actions', elements };
}
