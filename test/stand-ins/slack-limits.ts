export function* nodesOf(value) {
  if (typeof value !== 'object' || value === null) return;
  yield value;
  for (const inner of Object.values(value)) yield* nodesOf(inner);
}

const BLOCKS = ['section', 'context', 'actions', 'rich_text', 'table', 'plan'];

/** What Slack would hold against a message, what in it would ping a crowd, and what Slack may not show as meant. */
export function slackViolations({ text = '', blocks = [] }) {
  const nodes = [...nodesOf(blocks)];
  const ofType = (...types) => nodes.filter(({ type }) => types.includes(type));
  const [buttons, prose, tables] = [ofType('button'), ofType('mrkdwn', 'plain_text'), ofType('table')];
  const checks = {
    'no text': text.length === 0,
    'text over 4,000 bytes': Buffer.byteLength(text) > 4000,
    'over 50 blocks': blocks.length > 50,
    'an unknown block': blocks.some(({ type }) => !BLOCKS.includes(type)),
    'a context of over 10 elements': ofType('context').some(({ elements }) => elements.length > 10),
    'a list of elements that is empty': nodes.some(({ elements }) => elements?.length === 0),
    'a text object that is empty or over 3,000': prose.some((each) => !each.text || each.text.length > 3000),
    'rich text that is empty': ofType('text', 'link').some((each) => !each.text),
    'plain_text with a newline': ofType('plain_text').some((each) => each.text.includes('\n')),
    'a section that may be folded': ofType('section').some(({ expand }) => !expand),
    'a second table': tables.length > 1,
    'a table over 100 rows, 20 columns or 10,000 characters': tables.some(
      ({ rows }) =>
        rows.length > 100 ||
        rows[0].length > 20 ||
        [...nodesOf(rows)].map((each) => each.text).join('').length > 10_000,
    ),
    'a button label over 75': buttons.some((button) => button.text.text.length > 75),
    'two buttons with one action_id': new Set(buttons.map((button) => button.action_id)).size < buttons.length,
    'mrkdwn that is not verbatim': ofType('mrkdwn').some((each) => !each.verbatim),
    'a broadcast':
      ofType('broadcast').length > 0 ||
      [text, ...ofType('mrkdwn').map((each) => each.text)].some((each) => /<!(?!date\^|subteam\^)/.test(each)),
  };
  return Object.keys(checks).filter((name) => checks[name]);
}

const RESERVED =
  'me status away dnd shrug remind msg feed who collapse expand leave join open search topic mute shortcuts';
const EVENT_SCOPES = {
  app_mention: 'app_mentions:read',
  'message.im': 'im:history',
  'message.mpim': 'mpim:history',
  'message.channels': 'channels:history',
  'message.groups': 'groups:history',
};

export function slackManifestViolations({ features, settings, oauth_config }) {
  const events = settings.event_subscriptions.bot_events;
  const checks = {
    'one of Slack’s own commands': features.slash_commands.some(({ command }) =>
      RESERVED.split(' ').includes(command.slice(1)),
    ),
    'over 50 commands or 10 shortcuts': features.slash_commands.length > 50 || features.shortcuts.length > 10,
    'a shortcut’s name over 24': features.shortcuts.some(({ name }) => name.length > 24),
    'an event without its scope': events.some(
      (name) => name in EVENT_SCOPES && !oauth_config.scopes.bot.includes(EVENT_SCOPES[name]),
    ),
    'a kind of conversation that is not heard': Object.keys(EVENT_SCOPES).some((name) => !events.includes(name)),
  };
  return Object.keys(checks).filter((name) => checks[name]);
}

export function slackViewViolations({ title, submit, callback_id = '', blocks }) {
  const inputs = blocks.filter((block) => block.type === 'input');
  const lists = inputs.flatMap(({ element }) => (element.options ? [element.options] : []));
  const within = (text, limit) => text.length > 0 && text.length <= limit;
  const checks = {
    'a title or submit label that is empty or over 24': [title, submit].some((each) => each && !within(each.text, 24)),
    'inputs with no submit button': inputs.length > 0 && !submit,
    'a callback_id over 255': callback_id.length > 255,
    'no blocks or over 100': !within(blocks, 100),
    'a block_id that is empty, over 255 or used twice':
      new Set(inputs.map((each) => each.block_id).filter((id) => within(id, 255))).size < inputs.length,
    'a label or hint that is empty or over 2,000': inputs.some(
      ({ label, hint = label }) => !within(label.text, 2000) || !within(hint.text, 2000),
    ),
    'an initial value over 3,000': inputs.some(({ element }) => element.initial_value?.length > 3000),
    'no options or over 100': lists.some((list) => !within(list, 100)),
    'an option that is empty or over 75': lists.flat().some(({ text }) => !within(text.text, 75)),
  };
  return Object.keys(checks).filter((name) => checks[name]);
}
