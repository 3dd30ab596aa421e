import { line, note } from '../core/base/content.ts';
import type { Dialog, Post } from '../core/base/surface.ts';

/** Between them, these have every kind of part, span and field that the bot sends. */
export function samplesFor(person: string): { posts: Record<string, Post>; dialog: Dialog } {
  const button = { target: 'sample', value: 'approve', label: 'Approve', tone: 'go' } as const;
  const field = { hint: 'A hint', required: true, multiline: false, value: '' };
  const bare = { footer: [], buttons: [] };
  return {
    posts: {
      'a card': {
        body: [
          line`${{ strong: 'Restart api in prod' }}`,
          { fields: [{ label: 'Service', value: 'api' }] },
          note`${{ person }} asks to run ${{ mono: 'restart' }}:`,
          { code: 'POST https://example.com/restart', whole: true },
        ],
        footer: [line`Needs approval from ${{ person }} by ${{ time: Date.now() }}.`],
        buttons: [button],
        notify: [person],
      },
      'a reply': {
        body: ['See https://example.com', line`${{ person }} at ${{ time: Date.now() }}`, { code: 'one\ntwo' }],
        notify: [person],
        ...bare,
      },
      'a table': { body: [{ table: { columns: ['Who', 'Count', 'Note'], rows: [[{ person }, 1, null]] } }], ...bare },
      'a list of steps': {
        body: [
          { steps: (['done', 'running', 'idle', 'failed'] as const).map((state) => ({ label: 'A step', state })) },
        ],
        ...bare,
      },
    },
    dialog: {
      opener: button,
      title: 'A form',
      submit: 'Submit',
      fields: [
        { ...field, name: 'text', options: [] },
        { ...field, name: 'env', options: ['staging', 'prod'] },
      ],
    },
  };
}
