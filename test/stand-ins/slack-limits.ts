/** What Slack would hold against a message, or what in it would ping a crowd. */
export function slackViolations({ text = '', blocks = [] }) {
  const texts = blocks.flatMap((block) => [block.text, ...(block.elements ?? [])]).filter((each) => each?.type);
  const buttons = texts.filter((each) => each.type === 'button');
  const prose = texts.filter((each) => each.type !== 'button');
  const checks = {
    'no text': text.length === 0,
    'text over 4,000': text.length > 4000,
    'over 50 blocks': blocks.length > 50,
    'a context of over 10 elements': blocks.some((block) => block.type === 'context' && block.elements.length > 10),
    'a text object that is empty or over 3,000': prose.some((each) => !each.text || each.text.length > 3000),
    'a button label over 75': buttons.some((button) => button.text.text.length > 75),
    'two buttons with one action_id': new Set(buttons.map((button) => button.action_id)).size < buttons.length,
    'mrkdwn that is not verbatim': prose.some((each) => each.type === 'mrkdwn' && !each.verbatim),
    'a broadcast': [text, ...prose.map((each) => each.text)].some((each) => /<!(?!date\^)/.test(each)),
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
