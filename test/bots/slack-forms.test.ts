import { expect, test } from 'vitest';
import { startSlack } from '../stand-ins/slack.ts';
import { slackManifestViolations } from '../stand-ins/slack-limits.ts';
import { runJson } from '../support/bot.ts';
import { connect, postWith } from '../support/chat.ts';
import { makeProject, moduleSkill, noteSkill } from '../support/project.ts';

const says = (name, value, wait = '') =>
  moduleSkill(name, { effect: 'pure' }, `async run(_, { progress }) { ${wait} return ${value}; }`);
const ROWS = "[{ name: 'api', url: 'https://example.com/a?b=1&c=2' }]";

async function setUp(files, fields = {}) {
  const chat = Object.assign(await startSlack('http'), fields);
  return { chat, ...(await connect(chat, { files })) };
}

test('text stays as it was written, in rich text, and its addresses are links', async () => {
  const { chat } = await setUp(says('text', "'*a* _b_ &amp; <@U_OPS>\\nSee https://example.com/a_b.'"));
  await chat.say('dev', '!text');
  const { blocks, pings } = await postWith(chat, 'See');
  expect([blocks[0].elements[0].elements, pings]).toEqual([
    [
      { type: 'text', text: '*a* _b_ &amp; <@U_OPS>\nSee ' },
      { type: 'link', url: 'https://example.com/a_b', text: 'https://example.com/a_b' },
      { type: 'text', text: '.' },
    ],
    [],
  ]);
});

test('a status turns into an answer of more than 4,000 bytes', async () => {
  const { chat, project } = await setUp(says('slow', "'語'.repeat(1500) + 'end'", "await until('go');"));
  await chat.say('dev', '!slow');
  const { id } = await postWith(chat, 'Working on it');
  project.write('go', '');
  expect(await postWith(chat, 'end')).toMatchObject({ id, text: `${'語'.repeat(1500)}end` });
});

test.each([
  [[], 'table'],
  [['table'], 'section'],
  [['table', 'section'], undefined],
])(
  'where %j is refused, a table is posted as a %s, and found again after a dropped connection',
  async (refusedBlocks, type) => {
    const { chat, bot } = await setUp(says('rows', ROWS), { refusedBlocks });
    for (const _ of refusedBlocks) chat.fail(chat.postRoute, { delayMs: 1 });
    chat.fail(chat.postRoute, 'drop');
    await chat.say('dev', '!rows');
    const post = await postWith(chat, 'https://example.com/a?b=1&c=2');
    await bot.idle('slack');
    expect([post.blocks[0]?.type, chat.posts.length]).toEqual([type, 1]);
  },
);

test('where rich text is refused, a card still works, and where all blocks are, it says so', async () => {
  const { chat } = await setUp(noteSkill(), { refusedBlocks: ['rich_text'] });
  await chat.say('lead', '!note milk');
  await chat.click('lead', await postWith(chat, 'Approve'), 'Approve');
  await postWith(chat, 'Outcome: done');
  chat.refusedBlocks.push('section');
  await chat.say('lead', '!note eggs');
  expect((await postWith(chat, 'Slack refused the buttons')).text).toContain('text: eggs');
});

test('a file is followed to Grid’s own host, and never to the login page', async () => {
  const { chat } = await setUp({}, { isGrid: true });
  await chat.say('lead', '!file_read', { attach: { 'a.txt': 'maple' } });
  await postWith(chat, 'maple');
  chat.scopes = chat.scopes.filter((scope) => scope !== 'files:read');
  await chat.say('lead', '!file_read', { attach: { 'b.txt': 'birch' } });
  await postWith(chat, 'answered 302');
});

test('a mention in a group DM is answered, and other talk there is not', async () => {
  const { chat, bot } = await setUp({});
  const send = (text) =>
    chat.event({ ...chat.compose('dev', '').event, type: 'message', channel: 'G1', channel_type: 'mpim', text });
  await send('what is 1 + 1');
  await send('<@UBOT> what is 2 + 2');
  await postWith(chat, '= 4');
  await bot.idle('slack');
  expect(chat.posts).toHaveLength(1);
});

test('a command that Slack has itself is left out of the manifest', async () => {
  const project = makeProject(
    {},
    { ...noteSkill({ slash: 'status' }), ...noteSkill({ slash: 'memo' }, { name: 'memo' }) },
  );
  const manifest = await runJson(project, ['manifest', 'slack']);
  expect(slackManifestViolations(manifest)).toEqual([]);
  expect(manifest.features.slash_commands.map(({ command }) => command)).toEqual(['/skillbot', '/memo']);
});

test('doctor has Slack judge the payloads', async () => {
  const chat = await startSlack('http');
  const found = async () =>
    (await runJson(makeProject(), ['doctor'], chat.env)).checks
      .flatMap(({ status, detail }) => `${status}: ${detail}`)
      .join('\n');
  expect(await found()).toContain('ok: Slack accepts its cards');
  chat.refusedBlocks.push('plan', 'actions');
  expect(await found()).toMatch(
    /failed: Slack refuses a card: unsupported type at \/0\nwarning: a list of steps will be shown in a plainer form/,
  );
  expect(chat.posts).toEqual([]);
});
