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
