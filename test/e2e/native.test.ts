import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { startDiscord } from '../stand-ins/discord.ts';
import { NO_OPINION, startModel } from '../stand-ins/model.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { cardNumber, connect, current, dialogOf, enter, PLATFORMS, postWith } from '../support/chat.ts';
import { moduleSkill, noteSkill, restartSkill, yamlSkill } from '../support/project.ts';

const pure = (name, body, manifest) => moduleSkill(name, { effect: 'pure', ...manifest }, body);

describe.each(['Slack over HTTP', 'Discord'])('at home in %s', (name) => {
  async function setUp({ files = restartSkill(), registry = () => ({}), env } = {}) {
    const chat = await PLATFORMS[name]();
    const connection = await connect(chat, { files, env, registry: registry(chat) });
    return { chat, ...connection, idle: () => connection.bot.idle(chat.surface) };
  }

  test('a skill’s own command carries its arguments', async () => {
    const { chat } = await setUp({ files: noteSkill({ effect: 'write', slash: 'jot' }) });
    await chat.slash('lead', 'jot', { text: 'say "hi" a=b \\ there' });
    await postWith(chat, 'Noted say "hi" a=b \\ there');
  });

  test('a command that lacks arguments opens a form, which shows errors by the field and loses nothing', async () => {
    const { chat, bot } = await setUp();
    await bot.core.catalog.skills.get('restart').load();
    const dialog = await dialogOf(chat, () => chat.command('dev', 'restart'));
    expect(dialog.fields).toMatchObject({ service: { required: true }, env: { options: ['staging', 'prod'] } });
    const refused = await chat.submit(dialog, { service: 'API!', env: 'prod' });
    expect(refused.errors).toEqual({ service: 'use a-z' });
    await chat.submit(refused.dialog, { service: 'api' });
    expect((await cardNumber(chat, 1)).text).toContain('api in prod');
    await chat.submit(dialog, { service: 'web', env: 'prod' });
    await expect.poll(() => chat.notices[0]?.text).toContain('already answered');
  });

  test('nobody else can fill in the form, edit the card or stop the work', async () => {
    const { chat, project } = await setUp({
      files: noteSkill({ allow: ['everyone'] }, { andThen: "await until('go');" }),
    });
    await chat.say('dev', '!note');
    const form = await postWith(chat, 'Fill in');
    await chat.click('ops', form, 'Fill in');
    await enter(chat, 'dev', form, 'Fill in', { text: 'x' });
    const card = await cardNumber(chat, 1);
    await chat.click('ops', card, 'Edit');
    await chat.click('lead', card, 'Approve');
    await chat.click('ops', await postWith(chat, 'Running.'), 'Stop');
    await expect.poll(() => chat.notices.map(({ to }) => to)).toEqual(Array(3).fill(chat.id('ops')));
    project.write('go', '');
    await postWith(chat, 'Noted x');
    expect(chat.dialogs).toHaveLength(1);
  });

  test('a card is copied to the approvals channel, also from a DM, and both copies close', async () => {
    const { chat, idle } = await setUp({
      registry: (chat) => ({ approvals: { channels: [`${chat.surface}:${chat.otherChannel}`] } }),
    });
    await chat.say('dev', 'restart api in prod', { direct: true });
    const copy = await cardNumber(chat, 2);
    expect(chat.posts.map((post) => post.channel)).toEqual([chat.directChannel('dev'), chat.otherChannel]);
    await chat.click('lead', copy, 'Approve');
    expect(await postWith(chat, 'Restarted')).toMatchObject({ channel: chat.directChannel('dev') });
    await idle();
    expect(chat.posts.filter((post) => post.text.includes('Outcome: done'))).toHaveLength(2);
  });

  test('a request made in a DM reaches the members of a group', async () => {
    const { chat } = await setUp({
      registry: (chat) => ({ skills: { restart: { approval: { by: [chat.group('ops')] } } } }),
    });
    chat.listsMembers = true;
    await chat.say('dev', 'restart api in prod', { direct: true });
    expect(await cardNumber(chat, 2)).toMatchObject({ channel: chat.directChannel('ops') });
  });

  test('an expired request can be asked again with one click, once', async () => {
    const { chat, bot } = await setUp();
    await chat.say('dev', 'restart api in prod');
    await cardNumber(chat, 1);
    bot.clock.ahead = 2 * 3_600_000;
    const expired = await postWith(chat, 'Ask again');
    await chat.click('dev', expired, 'Ask again');
    await chat.click('dev', expired, 'Ask again');
    expect((await cardNumber(chat, 2)).text).toContain('api in prod');
    await expect.poll(() => chat.notices[0]?.text).toContain('already');
  });

  test('a skill that is limited to a channel works there and in its threads', async () => {
    const { chat } = await setUp({
      registry: (chat) => ({ skills: { calculator: { channels: [`${chat.surface}:${chat.channel}`] } } }),
    });
    await chat.say('dev', 'what is 1 + 1', { thread: chat.compose('dev', '') });
    await postWith(chat, '= 2');
    await chat.say('dev', 'what is 2 + 2', { channel: chat.otherChannel });
    await postWith(chat, 'cannot be used here');
  });

  test('long output is a preview and a file, and text again where no file may be posted', async () => {
    const output = Array.from({ length: 700 }, (_, index) => `line ${index} ...`).join('\n');
    const { chat, idle } = await setUp({
      files: pure('dump', `run: () => ${JSON.stringify(output)}, reply: (code) => ({ code })`),
    });
    await chat.say('dev', '!dump');
    await expect.poll(() => chat.posts[1]?.file).toEqual({ name: 'output.txt', text: output });
    expect(chat.posts[0].text).toMatch(
      /line 3 \.+\n… 680 more lines …\nline 684.*line 699 \.+\n```\nThat is the start and the end of the 700 lines/s,
    );
    await idle();
    Object.assign(chat, { takesFiles: false, scopes: [] });
    await chat.say('dev', '!dump');
    expect(await postWith(chat, 'line 699')).toMatchObject({ channel: chat.channel });
  });

  test('500 rows are the first rows, their count and a CSV in which no cell is a formula', async () => {
    const { chat } = await setUp({
      files: pure('rows', "run: () => Array.from({ length: 500 }, (_, n) => ({ n: -n, note: '=1+1' }))"),
    });
    await chat.say('dev', '!rows');
    await postWith(chat, 'Showing 15 of the 500 rows');
    await expect.poll(() => chat.posts[1]?.file?.text.split('\r\n').at(-1)).toBe(`-499,"'=1+1"`);
  });

  test('an attachment is the skill’s input, also in an answer to a form, and a large one is refused', async () => {
    const input = { type: 'object', required: ['log'], properties: { log: { type: 'string', format: 'file' } } };
    const { chat } = await setUp({
      files: yamlSkill('show', { effect: 'pure', input, command: ['cat', '${input.log}'] }),
    });
    await chat.say('dev', '!show', { attach: { '../a.log': 'disk full' } });
    await postWith(chat, 'disk full');
    const thread = chat.compose('dev', '');
    await chat.say('dev', '!show', { thread });
    await postWith(chat, 'needs:');
    await chat.say('dev', '', { thread, attach: { 'b.log': 'out of memory' } });
    await postWith(chat, 'out of memory');
    await chat.say('dev', 'same for this one', { thread, attach: { 'c.log': 'no route' } });
    await postWith(chat, 'no route');
    const downloads = chat.requests.filter(({ path }) => /^\/(files|attachments)/.test(path)).length;
    await chat.say('dev', '!show', { attach: { 'big.log': 'x'.repeat(11 * 2 ** 20) } });
    await postWith(chat, 'big.log is too large');
    expect(chat.requests.filter(({ path }) => /^\/(files|attachments)/.test(path))).toHaveLength(downloads);
  });

  test('model text grows in one message, in far fewer edits than it has words', async () => {
    let seen = false;
    async function* words() {
      for (let count = 0; !seen || count < 100; count++)
        yield await sleep(10, count % 5 === 0 && count < 500 ? 'la ' : '');
      yield 'Fin.';
    }
    const prose = ['Spots.', words()];
    const model = await startModel(({ name }) => (name === 'prose' ? prose.shift() : NO_OPINION));
    const { bot, chat, idle } = await setUp({ env: model.env });
    // The first answer shows that the model does not think aloud.
    await bot.ask('what do leopards have?');
    await chat.say('dev', 'why are zebras striped?');
    const draft = await postWith(chat, 'la la');
    expect(draft.buttons).toHaveProperty('Stop');
    seen = true;
    await postWith(chat, 'Fin.');
    await idle();
    expect(chat.posts).toHaveLength(1);
    expect(current(chat, draft).buttons).not.toHaveProperty('Stop');
    expect(chat.edits).toBeLessThan(10);
  });

  test('five answers that finish in reverse order each stand under their own question', async () => {
    const { chat, project } = await setUp({
      files: pure(
        'wait',
        "input: z.object({ n: z.string() }), run: ({ n }) => until('go' + n).then(() => 'Answer ' + n)",
      ),
    });
    const askers = ['dev', 'ops', 'lead'];
    const messages = [];
    for (const n of [0, 1, 2, 3, 4])
      messages.push(await chat.say(askers[n % 3], `!wait ${n}`, { channel: n < 3 ? chat.channel : chat.otherChannel }));
    for (const n of [4, 3, 2, 1, 0]) {
      project.write(`go${n}`, '');
      expect(await postWith(chat, `Answer ${n}`)).toMatchObject({ replyTo: messages[n].id });
    }
  });

  test('what is said in a DM reaches neither another person’s prompt nor a channel’s', async () => {
    const model = await startModel(({ name }) => (name === 'prose' ? 'No idea.' : NO_OPINION));
    const { chat, idle } = await setUp({ env: model.env });
    const prompts = async (...what) => {
      model.calls.length = 0;
      await chat.say(...what);
      await expect.poll(() => model.calls.map(({ name }) => name)).toContain('prose');
      await idle();
      return model.calls.map(({ prompt }) => prompt).join();
    };
    await prompts('dev', 'hello, codeword maple', { direct: true });
    expect(await prompts('dev', 'codeword?', { direct: true })).toContain('maple');
    expect(await prompts('ops', 'codeword?', { direct: true })).not.toContain('maple');
    expect(await prompts('dev', 'codeword?')).not.toContain('maple');
  });

  test('a missed request that its sender went on to correct does not run unasked', async () => {
    const { chat, bot, launch, project } = await setUp({ files: restartSkill({ effect: 'write' }) });
    await expect.poll(async () => (await bot.core.store.get(`presence:${chat.surface}`))?.value).toContain('heard');
    await chat.say('dev', 'what is 1 + 1', { direct: true });
    await postWith(chat, '= 2');
    await bot.stop();
    chat.miss('dev', 'restart api in prod', { at: Date.now() + 60_000, direct: true });
    chat.miss('dev', 'no, I meant staging', { at: Date.now() + 62_000, direct: true });
    await launch({ ahead: 5 * 60_000 });
    await postWith(chat, 'Restarted api in staging');
    expect(project.lines('effects.txt')).toEqual(['api staging']);
  });

  test('what was sent while the bot was offline is answered once, and a risky request still needs a card', async () => {
    const { chat, bot, launch, project } = await setUp();
    await chat.say('dev', 'what is 1 + 1', { direct: true });
    await postWith(chat, '= 2');
    await expect.poll(async () => (await bot.core.store.get(`presence:${chat.surface}`))?.value).toContain('heard');
    await bot.stop();
    const at = Date.now() + 60_000;
    chat.miss('dev', 'what is 5 * 5', { at });
    chat.miss('dev', 'restart api in prod', { at, direct: true });
    const second = await launch({ ahead: 5 * 60_000 });
    expect((await postWith(chat, '= 25')).text).toContain('while I was offline');
    await cardNumber(chat, 2);
    await second.stop();
    const third = await launch({ ahead: 3 * 86_400_000 });
    expect(await postWith(chat, 'could not catch up')).toMatchObject({ channel: chat.directChannel('lead') });
    await third.idle(chat.surface);
    expect(chat.posts.filter((post) => post.text.includes('= 25'))).toHaveLength(1);
    expect(project.lines('effects.txt')).toEqual([]);
  });
});

test('one person’s accounts on both platforms count once, and a card can be approved on the other platform', async () => {
  const [slack, discord] = [await startSlack('socket'), await startDiscord()];
  const registry = {
    roles: { admin: [slack.id('lead'), discord.id('lead'), discord.id('dev'), discord.id('ops')] },
    people: { lead: [slack.id('lead'), discord.id('lead')], dev: [slack.id('dev'), discord.id('dev')] },
    approvals: { channels: [`discord:${discord.otherChannel}`] },
    skills: { restart: { approval: { count: 2 } } },
  };
  await connect(slack, { env: discord.env, registry, files: restartSkill() });
  await slack.say('dev', 'restart api in prod');
  const copy = await cardNumber(discord, 1);
  expect(copy.text).toContain(`${discord.mention('dev')} asks`);
  await slack.click('lead', await cardNumber(slack, 1), 'Approve');
  await discord.click('lead', copy, 'Approve');
  await discord.click('dev', copy, 'Approve');
  expect(discord.notices.map(({ text }) => text)).toEqual([
    expect.stringContaining('already counted'),
    expect.stringContaining('You asked'),
  ]);
  await discord.click('ops', copy, 'Approve');
  await postWith(slack, 'Restarted api in prod');
});
