import type { Message, Surface } from '../../core/surface.ts';

const nothingIsPosted = () => Promise.reject(new Error('The terminal has no pages'));

/** Nothing is pushed to a terminal. It reads the record, so that any process can pick up where another stopped. */
export const terminalSurface: Surface<never> = {
  belongs: async (_user, group) => group === 'terminal:members',
  membersOf: async () => [],
  timeZoneOf: async () => undefined,
  isShared: async () => false,
  nod: async () => {},
  download: nothingIsPosted,
  refreshEveryMs: 0,
  render: () => [],
  send: nothingIsPosted,
  edit: nothingIsPosted,
  find: nothingIsPosted,
};

export const terminalUser = (name: string) => `terminal:${name.replace(/^terminal:/, '')}`;

export function terminalMessage(
  fields: Pick<Message, 'id' | 'user' | 'channel' | 'thread' | 'text' | 'attachments' | 'sentAt'>,
): Message {
  return { ...fields, surface: 'terminal', text: fields.text.trim() };
}
