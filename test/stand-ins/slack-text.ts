import { nodesOf } from './slack-limits.ts';

const decode = (text) => text.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&');
const PROFILE = /\/team\/(\w+)$/;
const MARKS = { pending: '○', in_progress: '◐', complete: '✓', error: '✗' };

/** A link to a profile reads as a mention does. Whom a message pings is told apart by `pingsIn`. */
const link = (url, label) => (PROFILE.test(url) ? `<@${PROFILE.exec(url)[1]}>` : label);
const all = (nodes, between = '') => nodes.map(textOf).join(between);

const READERS = {
  section: ({ text }) => textOf(text),
  context: ({ elements }) => all(elements, '\n'),
  plain_text: ({ text }) => decode(text),
  mrkdwn: ({ text }) =>
    decode(text.replace(/<((?:https?|mailto):[^|>]+)\|([^>]*)>/g, (_, url, label) => link(url, label))),
  rich_text: ({ elements }) => all(elements, '\n'),
  rich_text_section: ({ elements }) => all(elements),
  rich_text_preformatted: ({ elements }) => `\`\`\`\n${all(elements)}\n\`\`\``,
  text: ({ text, style }) => (style?.bold ? `*${text}*` : style?.code ? `\`${text}\`` : text),
  link: ({ url, text }) => link(url, text),
  user: ({ user_id }) => `<@${user_id}>`,
  usergroup: ({ usergroup_id }) => `<!subteam^${usergroup_id}>`,
  date: ({ timestamp, format, fallback }) => `<!date^${timestamp}^${format}|${fallback}>`,
  table: ({ rows }) => rows.map((row) => all(row, ' | ')).join('\n'),
  plan: ({ tasks }) => all(tasks, '\n'),
  task_card: ({ status, title }) => `${MARKS[status]} ${title}`,
};

const textOf = (node) => READERS[node.type]?.(node) ?? '';

/** What a message shows, written as mrkdwn would be. */
export const readSlack = ({ text, blocks }) =>
  blocks.length > 0
    ? blocks
        .map(textOf)
        .filter((each) => each.trim())
        .join('\n')
    : decode(text);

export function pingsIn({ text = '', blocks }) {
  const nodes = [...nodesOf(blocks)];
  const marked = [text, ...nodes.flatMap((node) => (node.type === 'mrkdwn' ? node.text : []))].join();
  const ids = nodes.flatMap((node) => node.user_id ?? node.usergroup_id ?? []);
  return [...new Set([...ids, ...[...marked.matchAll(/<(?:@|!subteam\^)(\w+)/g)].map((match) => match[1])])];
}
