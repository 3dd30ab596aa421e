import { describe, expect, test } from 'vitest';
import { startModelFor } from '../stand-ins/model.ts';
import { startTerminal } from '../stand-ins/terminal.ts';
import { cardNumber, connect, enter, PLATFORMS, postWith } from '../support/chat.ts';
import { moduleSkill, restartSkill, yamlSkill } from '../support/project.ts';

const SURFACES = {
  Slack: PLATFORMS['Slack over Socket Mode'],
  Discord: PLATFORMS.Discord,
  'the terminal': startTerminal,
};

const slow = moduleSkill(
  'slow',
  { effect: 'pure' },
  `async run(_, { progress, signal }) {
    progress('Step 1 of 2');
    await Promise.race([until('go'), new Promise((_, reject) => signal.addEventListener('abort', reject))]);
    return 'Finished';
  }`,
);

describe.each(Object.keys(SURFACES))('a conversation on %s', (name) => {
  async function setUp({ files = restartSkill(), registry = () => ({}), env } = {}) {
    const chat = await SURFACES[name]();
    const { project, bot } = await connect(chat, { files, env, registry: registry(chat) });
    const thread = chat.compose('dev', 'start');
    const say = (who, text) => chat.say(who, text, { thread });
    return { chat, say, project, bot, effects: () => project.lines('effects.txt') };
  }

  test('a card says who asks for what, why it needs approval, from whom and until when', async () => {
    const { chat, say } = await setUp();
    await say('dev', 'restart api in prod');
    const { text } = await cardNumber(chat, 1);
    for (const part of [chat.mention('dev'), 'api in prod', 'hard to undo', chat.mention('lead')])
      expect(text).toContain(part);
    expect(text).toMatch(/ by (<!date\^\d+|<t:\d+|\d{4}-)/);
  });

  test('"same for staging" shows what changed, and needs an approval of its own', async () => {
    const { chat, say, effects } = await setUp();
    await say('dev', 'restart api in prod');
    await chat.click('lead', await cardNumber(chat, 1), 'Approve');
    await postWith(chat, 'Restarted api in prod');
    await say('dev', 'same for staging');
    const card = await cardNumber(chat, 2);
    expect(card.text).toContain('env: prod → staging');
    expect(effects()).toEqual(['api prod']);
    await chat.click('lead', card, 'Approve');
    await postWith(chat, 'Restarted api in staging');
  });

  test('"no, I meant worker-2" voids the card and the approval that it had', async () => {
    const registry = (chat) => ({
      roles: { admin: ['lead', 'ops'].map(chat.id) },
      skills: { restart: { approval: { count: 2 } } },
    });
    const { chat, say, effects } = await setUp({ registry });
    await say('dev', 'restart worker-1 in prod');
    await chat.click('lead', await cardNumber(chat, 1), 'Approve');
    await postWith(chat, 'Approved so far');
    await say('dev', 'no, I meant worker-2');
    const card = await postWith(chat, 'worker-1 → worker-2');
    expect(card.text).not.toContain('Approved so far');
    await chat.click('ops', card, 'Approve');
    await postWith(chat, `Approved so far by ${chat.mention('ops')}`);
    expect(effects()).toEqual([]);
    await chat.click('lead', card, 'Approve');
    await postWith(chat, 'Restarted worker-2');
    expect(effects()).toEqual(['worker-2 prod']);
  });

  test('"cancel that" withdraws what waits, and says when it is too late', async () => {
    const { chat, say, effects } = await setUp();
    await say('dev', 'cancel that');
    await postWith(chat, 'nothing here');
    await say('dev', 'restart api in prod');
    await cardNumber(chat, 1);
    await say('dev', 'cancel that');
    await postWith(chat, 'Cancelled.');
    await say('dev', 'what is 1 + 1');
    await postWith(chat, '= 2');
    await say('dev', 'cancel that');
    await postWith(chat, 'too late to cancel “what is 1 + 1”');
    expect(effects()).toEqual([]);
  });

  test.each(['words', 'button'])('long work shows its progress, and a stop by %s overtakes it', async (way) => {
    const { chat, say } = await setUp({ files: slow });
    await say('dev', '!slow');
    const status = await postWith(chat, 'Step 1 of 2');
    await (way === 'words' ? say('dev', 'cancel that') : chat.click('dev', status, 'Stop'));
    await postWith(chat, 'Cancelled.');
  });

  test('a message sent during long work is answered after it', async () => {
    const { chat, say, project } = await setUp({ files: slow });
    await say('dev', '!slow');
    await postWith(chat, 'Step 1 of 2');
    await say('dev', 'what is 1 + 1');
    project.write('go', '');
    await postWith(chat, '= 2');
    expect(chat.posts.map(({ text }) => text).slice(-2)).toEqual(['Finished', '1 + 1 = 2']);
  });

  test('a denial gives its reason', async () => {
    const { chat, say, effects } = await setUp();
    await say('dev', 'restart api in prod');
    await enter(chat, 'lead', await cardNumber(chat, 1), 'Deny with reason', { reason: 'wait for the backup' });
    expect((await postWith(chat, 'did not run')).text).toContain('Reason: wait for the backup');
    expect(effects()).toEqual([]);
  });

  test('an edit makes a new card, and one that policy refuses changes nothing', async () => {
    const { chat, say, effects } = await setUp();
    await say('dev', 'restart api in prod');
    await enter(chat, 'lead', await cardNumber(chat, 1), 'Edit', { service: 'database' });
    const unchanged = await cardNumber(chat, 2);
    expect(unchanged.text).toMatch(/was refused.*Not the database.*api in prod/s);
    await enter(chat, 'lead', unchanged, 'Edit', { env: 'staging' });
    const edited = await cardNumber(chat, 3);
    expect(edited.text).toContain('env: prod → staging');
    await chat.click('lead', edited, 'Approve');
    await postWith(chat, 'Restarted api in staging');
    expect(effects()).toEqual(['api staging']);
  });

  test('where a second person is needed, nobody both writes an action and approves it alone', async () => {
    const { chat, say, effects, bot } = await setUp({
      registry: () => ({ skills: { restart: { approval: { self: false } } } }),
    });
    await say('dev', 'restart api in staging');
    await enter(chat, 'lead', await cardNumber(chat, 1), 'Edit', { env: 'prod' });
    await chat.click('lead', await cardNumber(chat, 2), 'Approve');
    const confirmation = await postWith(chat, 'still what you want');
    expect(effects()).toEqual([]);
    await chat.click('dev', confirmation, 'Approve');
    await postWith(chat, 'Restarted api in prod');
    const audit = await bot.audit();
    expect(audit.find(({ event }) => event === 'started').approved_by).toEqual([chat.id('lead')]);
    expect(audit.filter(({ detail }) => detail === 'approval: approve').map(({ by }) => by)).toEqual([chat.id('lead')]);
  });

  test('missing arguments are taken from a form, and one of a few values from a button', async () => {
    const { chat, say } = await setUp();
    await say('dev', '!restart');
    await enter(chat, 'dev', await postWith(chat, 'needs:'), 'Fill in', { service: 'api', env: 'prod' });
    expect((await cardNumber(chat, 1)).text).toContain('api in prod');
    await say('dev', '!restart service=web');
    await expect.poll(() => chat.posts.filter(({ text }) => text.includes('needs:'))).toHaveLength(2);
    await chat.click('dev', await postWith(chat, 'needs:'), 'staging');
    expect((await cardNumber(chat, 2)).text).toContain('web in staging');
  });

  test('"what can you do?" lists what this person may run here, and marks what needs approval', async () => {
    const files = {
      ...restartSkill(),
      ...yamlSkill('elsewhere', { effect: 'pure', channels: ['slack:C9'], command: ['true'] }),
    };
    const { chat, say } = await setUp({ files });
    await say('dev', 'what can you do?');
    const { text } = await postWith(chat, 'plain words');
    expect(text).toMatch(/restart.*needs approval/);
    await say('dev', 'help all');
    expect((await postWith(chat, '!calculator')).text).not.toMatch(/shell_run|elsewhere/);
    await say('dev', '!elsewhere');
    await postWith(chat, 'cannot be used here');
  });

  test('a question that needs no skill gets a short answer, and a claim of action is dropped', async () => {
    const answers = ['<think>easy</think>A **bloom filter** is a compact set.', 'I have restarted the zeppelin.'];
    const model = await startModelFor({ prose: answers });
    const { chat, say } = await setUp({ env: model.env });
    await say('dev', 'explain bloom filters');
    expect((await postWith(chat, 'Nothing was run')).text).toMatch(/^A \**bloom filter\** is a compact set\./);
    await say('dev', 'zeppelin okay?');
    await postWith(chat, 'I have no skill for that');
    expect(answers).toEqual([]);
    expect(chat.posts.filter(({ text }) => /restarted|think/.test(text))).toEqual([]);
  });

  test('a table is aligned, bold is real, and code is untouched', async () => {
    const reply =
      '**done** ${output.stdout}\n\n| name | n |\n|---|---|\n| 东京 | 5 |\n| b | 100 |\n\n```\n# note\necho 2 * 3 * 4\n```';
    const { chat, say } = await setUp({
      files: yamlSkill('report', { effect: 'pure', command: ['printf', '**x**'], reply }),
    });
    await say('dev', '!report');
    const { text, content } = await postWith(chat, '# note');
    expect(text).toContain(
      chat.surface === 'slack' ? '*name* | *n*\n东京 | 5\nb | 100' : 'name    n\n----  ---\n东京    5\nb     100',
    );
    expect(text).toContain('# note\necho 2 * 3 * 4');
    const start = { slack: '*done* **x**', discord: '**done** \\*\\*x\\*\\*', terminal: 'done **x**' };
    expect((content ?? text).split('\n')[0]).toBe(start[chat.surface]);
  });
});
