import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { isWorthShowing } from '../../../core/posts/step-list.ts';
import { serve } from '../../stand-ins/loopback.ts';
import { startSlack } from '../../stand-ins/slack.ts';
import { startSmtp } from '../../stand-ins/smtp.ts';
import { startBot } from '../../support/bot.ts';
import { cardNumber, connect, current, postWith } from '../../support/chat.ts';
import { makeProject, moduleSkill, noteSkill, yamlSkill } from '../../support/project.ts';

const parts = {
  ...noteSkill({ effect: 'write' }),
  ...noteSkill({}, { name: 'risky' }),
  ...moduleSkill(
    'count',
    { effect: 'pure' },
    'output: z.object({ n: z.number(), items: z.array(z.string()) }), run: () => ({ n: 2, items: ["a", "b"] })',
  ),
  ...moduleSkill(
    'meet',
    { effect: 'pure' },
    "input: z.object({ me: z.string(), you: z.string() }), async run({ me, you }) { fs.writeFileSync(home(me), ''); await until(you); return me; }",
  ),
  ...moduleSkill('broken', { effect: 'pure' }, "run() { throw new Error('Out of order'); }"),
};
const note = (id, text = id, more) => ({ id, skill: 'note', args: { text }, ...more });

async function setUp(steps, manifest, more = {}) {
  const project = makeProject({}, { ...parts, ...more, ...yamlSkill('chain', { steps, ...manifest }) });
  return { project, bot: await startBot(project), effects: () => project.lines('effects.txt') };
}

test('results flow on, conditions skip, reads run side by side and effects in order', async () => {
  const { bot, effects } = await setUp(
    [
      { id: 'left', skill: 'meet', args: { me: 'l', you: 'r' } },
      { id: 'right', skill: 'meet', args: { me: 'r', you: 'l' } },
      { id: 'count', skill: 'count' },
      note('many', '${steps.count.items.1} of ${steps.count.n}', { if: '${steps.count.n} > 1' }),
      note('none', 'none', { if: '${steps.count.items} contains c' }),
      note('after_none', '${steps.none}'),
      note('last'),
    ],
    { reply: 'Counted ${steps.count.items.length}.' },
  );
  expect(await bot.ask('!chain')).toMatchObject({ status: 'done', text: 'Noted b of 2\nNoted last\nCounted 2.' });
  expect(effects()).toEqual(['b of 2', 'last']);
});

test('a question and a card in the middle repeat nothing, and a denial ends it', async () => {
  const steps = [
    note('first'),
    { id: 'which', ask: 'Which one?', options: ['red wine', 'tea'] },
    { id: 'order', skill: 'risky', args: { text: '${steps.which.answer}' } },
    note('last'),
  ];
  const { bot, effects } = await setUp(steps);
  const card = await bot.answer(await bot.ask('!chain'), 'red wine');
  expect(card.text).toContain(
    '✓ The note skill (first)\n✓ Which\n? The risky skill (red wine): waiting\n○ The note skill',
  );
  expect((await bot.answer(card, 'approve')).status).toBe('done');
  const denied = await bot.answer(await bot.answer(await bot.ask('!chain'), 'tea'), 'deny');
  expect(denied).toMatchObject({ status: 'denied', text: expect.stringContaining('Noted first') });
  expect(effects()).toEqual(['first', 'red wine', 'last', 'first']);
});

test('the first failure stops it, and a person who may not run a step gets nowhere', async () => {
  const { bot, effects } = await setUp([
    { id: 'count', skill: 'count' },
    note('first'),
    { id: 'bad', skill: 'broken' },
    note('last'),
  ]);
  expect((await bot.ask('!chain', { user: 'dev' })).status).toBe('refused');
  expect((await bot.ask('help', { user: 'dev' })).text).not.toContain('chain');
  expect(await bot.ask('!chain')).toMatchObject({
    status: 'failed',
    text: expect.stringMatching(/– The note skill: skipped.*Noted first.*Out of order/s),
  });
  expect(effects()).toEqual(['first']);
});

test('a step that needs a result which is not known does not run', async () => {
  const target = await serve(() => ({ status: 500 }));
  const post = yamlSkill('post', { effect: 'write', http: { method: 'POST', url: target.url } });
  const { bot, effects } = await setUp([{ id: 'post', skill: 'post' }, note('tell', '${steps.post.status}')], {}, post);
  const ended = await bot.answer(await bot.ask('!chain'), 'happened');
  expect(ended).toMatchObject({ status: 'failed', text: expect.stringContaining('is not known') });
  expect([target.requests.length, effects()]).toEqual([1, []]);
});

test('a chain that is changed while it waits stops and says so', async () => {
  const { bot, project, effects } = await setUp([
    note('first'),
    { id: 'second', skill: 'risky', args: { text: 'second' } },
  ]);
  const card = await bot.ask('!chain');
  project.write('skills/team/chain/notes.md', 'edited');
  expect((await bot.answer(card, 'approve')).text).toMatch(/Noted first.*changed while it was under way/s);
  expect(effects()).toEqual(['first']);
});

test('references are checked at load, against the schemas', async () => {
  const count = { id: 'count', skill: 'count' };
  const chains = {
    'unknown field "m"': [count, note('a', '${steps.count.m}')],
    'unknown earlier step "later"': [note('a', '${steps.later}'), note('later')],
    'unknown field "x"': [note('a', '${input.x}')],
    'is an array, and text takes string': [count, note('a', '${steps.count.items}')],
    'unknown argument "txt"': [{ id: 'a', skill: 'note', args: { txt: 'x' } }],
    'note needs text': [{ id: 'a', skill: 'note' }],
    'unknown skill "nite"': [{ id: 'a', skill: 'nite' }],
    'circular (c7 → c7)': [{ id: 'a', skill: 'c7' }],
  };
  const files = Object.values(chains).map((steps, index) => yamlSkill(`c${index}`, { steps }));
  const { problems } = (await startBot(makeProject({}, Object.assign({}, parts, ...files)))).core.catalog;
  expect(problems).toEqual(Object.keys(chains).map((cause) => expect.stringContaining(cause)));
  expect(problems[0]).toMatch(/c0.skill.yaml:\d+: steps.1.args/);
});

test('in chat, one message shows each step’s state', async () => {
  const chat = await startSlack('http');
  const { bot } = await connect(chat, {
    files: {
      ...parts,
      ...yamlSkill('chain', { steps: [note('a'), { id: 'b', skill: 'risky', args: { text: 'b' } }] }),
    },
  });
  await chat.say('lead', '!chain');
  const board = await postWith(chat, 'The risky skill (b): waiting');
  await chat.click('lead', await cardNumber(chat, 1), 'Approve');
  await postWith(chat, 'Noted b');
  await bot.idle('slack');
  expect(current(chat, board)).toMatchObject({ text: '✓ The note skill (a)\n✓ The risky skill (b)' });
  expect(chat.posts).toHaveLength(3);
});

test('a list of steps is not worth a post for work that went well before it was shown', () => {
  const steps = [{ label: 'Look', state: 'done' }];
  const worth = (status, shown) => isWorthShowing({ board: { shown }, outcome: { status } }, steps);
  expect([worth('done'), worth('done', steps), worth('failed')]).toEqual([false, true, true]);
});

test('the shipped report chain mails last month’s totals from the sample data', async () => {
  const smtp = await startSmtp();
  const project = makeProject(parse(readFileSync('skills.registry.yaml', 'utf8')), {
    'files/sample.db': readFileSync('files/sample.db'),
  });
  const bot = await startBot(project, smtp.env);
  const card = await bot.ask("mail last month's sales report to finance@example.com");
  expect((await bot.answer(card, 'approve')).status).toBe('done');
  expect(smtp.mails).toMatchObject([
    { recipients: ['finance@example.com'], text: expect.stringMatching(/online\D+631/) },
  ]);
});
