import { expect, test } from 'vitest';
import { move, startModelFor } from '../stand-ins/model.ts';
import { startSmtp } from '../stand-ins/smtp.ts';
import { connect, current, PLATFORMS, postWith, withoutStatus } from '../support/chat.ts';
import { moduleSkill, noteSkill } from '../support/project.ts';
import { onBothStores } from '../support/stores.ts';

const HOUR = 3_600_000;
const harmless = { effect: 'write', allow: ['everyone'] };
const risky = { allow: ['everyone'] };

/** What every chat platform must do, through its real client library. */
export function platformContract(platform) {
  onBothStores(platform, (storeEnv) => {
    async function setUp({ env, registry, ...rest } = {}) {
      const chat = await PLATFORMS[platform]();
      const connection = await connect(chat, {
        ...rest,
        registry: registry?.(chat),
        env: { ...(await storeEnv()), ...env },
      });
      const effects = () => connection.project.lines('effects.txt');
      return { chat, effects, idle: () => connection.bot.idle(chat.surface), ...connection };
    }

    test('answers a mention under it, a DM in the DM, and a slash command in the channel', async () => {
      const { chat } = await setUp();
      const mention = await chat.say('dev', 'what is 12 * 12');
      expect(await postWith(chat, '144')).toMatchObject({ replyTo: mention.id });
      await chat.say('dev', '!calculator 2 + 3', { direct: true });
      expect(await postWith(chat, '= 5')).toMatchObject({ channel: chat.directChannel('dev') });
      expect(await chat.command('dev', 'calculator 6 * 7')).toBeDefined();
      expect((await postWith(chat, '= 42')).text).toContain(chat.mention('dev'));
      await chat.command('dev', 'what is 9 * 9');
      await postWith(chat, '= 81');
    });

    test('takes an e-mail from plain words through group, skill, arguments and approval, once', async () => {
      const smtp = await startSmtp();
      const mail = { to: ['ops@example.com'], subject: 'Outage', body: 'It is “over”.' };
      const model = await startModelFor({
        group: { group: 'messages' },
        skill: { skill: 'email_send' },
        steps: move('show', 'email_send'),
        arguments: mail,
      });
      const { chat, idle } = await setUp({
        env: { ...smtp.env, ...model.env },
        files: moduleSkill('page', {}, 'run() {}', 'messages'),
        registry: () => ({
          skills: { email_send: { settings: { from: 'bot@example.com', domains: ['example.com'] } } },
        }),
      });
      const message = chat.compose('lead', 'the outage is over, and ops@example.com would like to hear of it');
      await Promise.all([0, 1, 0, 1].map(message.send));
      const card = await postWith(chat, 'Approve');
      expect(card.text).toContain('To: ops@example.com\nSubject: Outage\n\nIt is “over”.');
      expect(smtp.mails).toEqual([]);

      await chat.click('lead', card, 'Approve');
      await postWith(chat, 'Sent to ops@example.com.');
      await message.send(2);
      await idle();
      expect(model.calls.map((call) => call.name)).toEqual(['group', 'skill', 'steps', 'stance', 'arguments']);
      expect(smtp.mails).toMatchObject([{ recipients: mail.to, subject: 'Outage', text: 'It is “over”.\n' }]);
      expect(withoutStatus(chat)).toHaveLength(2);
      expect(current(chat, card)).toMatchObject({
        text: expect.stringContaining(`Approved by ${chat.mention('lead')}. Outcome: done`),
      });
      expect(current(chat, card).buttons).toEqual({});
    });

    test('gives one effect and one reply for an event delivered three times', async () => {
      const { chat, effects, idle } = await setUp({ files: noteSkill(harmless) });
      const message = chat.compose('dev', '!note once');
      for (const retry of [0, 1, 2]) expect(await message.send(retry)).toBeDefined();
      await chat.say('dev', 'what is 1 + 1');
      await postWith(chat, '= 2');
      await idle();
      expect(effects()).toEqual(['once']);
      expect(chat.posts.filter((post) => post.text === 'Noted once')).toHaveLength(1);
    });

    test('answers twenty messages sent at once in one thread', async () => {
      const { chat, effects } = await setUp({ files: noteSkill(harmless) });
      const thread = chat.compose('dev', 'start');
      const texts = Array.from({ length: 20 }, (_, index) => `n${index}`);
      await Promise.all(texts.map((text) => chat.say('dev', `!note ${text}`, { thread })));
      await expect.poll(() => chat.posts.length).toBe(20);
      expect(effects().toSorted()).toEqual(texts.toSorted());
      expect(chat.posts.map((post) => post.text)).toEqual(effects().map((text) => `Noted ${text}`));
    });

    test('keeps a thread in order behind slow work, while other threads go on', async () => {
      const { chat, project } = await setUp({ files: noteSkill(harmless, { andThen: "await until('go');" }) });
      const thread = chat.compose('dev', 'start');
      await chat.say('dev', '!note slow', { thread });
      await chat.say('dev', 'what is 1 + 1', { thread });
      await chat.say('ops', 'what is 2 + 2');
      await postWith(chat, '= 4');
      project.write('go', '');
      await postWith(chat, '= 2');
      const texts = chat.posts.map((post) => post.text);
      expect(texts.filter((text) => text !== '2 + 2 = 4')).toEqual(['Noted slow', '1 + 1 = 2']);
      await expect.poll(() => chat.nods).toHaveLength(1);
    });

    test.each([
      ['stores the post and drops the connection', () => 'drop'],
      ['answers 500', () => ({ status: 500 })],
      ['answers 429', (chat) => chat.rateLimit],
      ['is slow', () => ({ delayMs: 1200 })],
    ])('posts exactly once when the platform %s', async (_, fault) => {
      const { chat, idle } = await setUp();
      chat.fail(chat.postRoute, fault(chat));
      await chat.say('dev', 'what is 12 * 12');
      await postWith(chat, '144');
      await idle();
      expect(chat.posts).toHaveLength(1);
    });

    test('keeps a card working across a restart, and edits it while the work runs', async () => {
      const { chat, bot, launch, effects, project } = await setUp({
        files: noteSkill(risky, { andThen: "await until('go');" }),
      });
      await chat.say('dev', '!note later');
      const card = await postWith(chat, 'Approve');
      await bot.stop();
      await launch({ ahead: 5 * 60_000 });
      expect(await chat.click('lead', card, 'Approve')).toBeDefined();
      await expect.poll(() => current(chat, card).text).toContain('Running.');
      project.write('go', '');
      await postWith(chat, 'Noted later');
      expect(current(chat, card).text).toContain('Outcome: done');
      expect(effects()).toEqual(['later']);
    });

    test('turns away, in private, those who may not decide, and audits who did', async () => {
      const { chat, bot, effects } = await setUp({
        files: noteSkill(risky),
        registry: (chat) => ({
          roles: { oncall: [chat.group('dev', 'ops')] },
          skills: { note: { approval: { by: ['oncall'], self: false } } },
        }),
      });
      await chat.say('dev', '!note second');
      const card = await postWith(chat, 'Approve');
      await chat.click('guest', card, 'Approve');
      await chat.click('guest', card, 'Deny');
      await chat.click('dev', card, 'Approve');
      await expect
        .poll(() => chat.notices.map((notice) => notice.to).sort())
        .toEqual(['dev', 'guest', 'guest'].map(chat.id));
      expect(chat.notices.find((notice) => notice.to === chat.id('guest')).text).toContain(chat.id('guest'));
      expect(chat.notices.find((notice) => notice.to === chat.id('dev')).text).toContain('someone else in oncall');
      expect(current(chat, card).buttons).toHaveProperty('Approve');
      expect(effects()).toEqual([]);

      await chat.click('ops', card, 'Approve');
      await postWith(chat, 'Noted second');
      expect(effects()).toEqual(['second']);
      const decision = {
        event: 'answered',
        requester: chat.id('dev'),
        by: chat.id('ops'),
        detail: 'approval: approve',
      };
      expect(await bot.audit()).toContainEqual(expect.objectContaining(decision));
    });

    test('expires a card across a restart, tells the requester once, and leaves a newer card alone', async () => {
      const { chat, bot, launch, effects } = await setUp({ files: noteSkill(risky) });
      const thread = chat.compose('dev', 'start');
      await chat.say('dev', '!note first', { thread });
      const first = await postWith(chat, 'Approve');
      await bot.stop();
      const restarted = await launch({ ahead: HOUR + 1000 });
      await postWith(chat, 'Send it again');
      await chat.say('dev', '!note second', { thread });
      const second = await postWith(chat, 'Approve');
      await chat.click('lead', first, 'Approve');
      await expect.poll(() => chat.notices[0]?.text).toContain('expired');
      await restarted.idle(chat.surface);
      expect(current(chat, first).buttons).toEqual({});
      expect(current(chat, second).buttons).toHaveProperty('Approve');
      expect(chat.posts.filter((post) => post.text.includes('Send it again'))).toHaveLength(1);
      expect(effects()).toEqual([]);
    });

    test.each([
      ['5,000 characters', `${'SELECT 1;\n'.repeat(499)}DELETE FROM notes`],
      ['2,950 characters with 100 ampersands', `${'&'.repeat(100)}${'x'.repeat(2850)}`],
    ])('shows all of a preview of %s before the buttons', async (_, text) => {
      const body = `input: z.object({ text: z.string() }), prepare: ({ text }) => ({ action: text, preview: text }), run: () => 'Ran'`;
      const { chat, idle } = await setUp({ files: moduleSkill('sql', risky, body) });
      await chat.say('dev', `!sql ${text}`);
      const card = await postWith(chat, 'Approve');
      const code = () =>
        chat.posts.flatMap((post) => [...post.text.matchAll(/```\n(.*?)\n```/gs)].map((match) => match[1]));
      expect(code().join('').replaceAll('\n', '')).toBe(text.replaceAll('\n', ''));
      expect(card.id).toBe(chat.posts.at(-1).id);
      await chat.click('lead', card, 'Deny');
      await postWith(chat, 'did not run');
      await idle();
      expect(current(chat, card).text).toContain(`Denied by ${chat.mention('lead')}`);
      expect(chat.posts.flatMap((post) => Object.keys(post.buttons))).toEqual([]);
    });

    test('lets the person choose between conflicting skills, and asks for what is missing', async () => {
      const files = {
        ...noteSkill({ ...harmless, keywords: ['jot'], conflicts_with: ['memo'] }),
        ...noteSkill({ ...harmless, keywords: ['jot'] }, { name: 'memo' }),
      };
      const { chat, effects } = await setUp({ files });
      const thread = chat.compose('dev', 'start');
      await chat.say('dev', 'jot', { thread });
      await chat.click('dev', await postWith(chat, 'memo'), 'The memo skill');
      await postWith(chat, 'Reply with the value');
      await chat.say('dev', 'buy <milk> & eggs', { thread });
      await postWith(chat, 'Noted buy <milk> & eggs');
      expect(effects()).toEqual(['buy <milk> & eggs']);
    });

    test('lets the asker, and nobody else, say "Not what I meant" and pick another skill', async () => {
      const files = {
        ...moduleSkill('menu', { effect: 'pure', keywords: ['lunch'] }, "run: () => 'Soup'"),
        ...moduleSkill(
          'order',
          { effect: 'pure', description: 'Order lunch' },
          "run: (_, { text }) => 'Ordered: ' + text",
        ),
      };
      const { chat } = await setUp({ files });
      await chat.say('dev', 'get me lunch');
      const reply = await postWith(chat, 'Soup');
      await chat.click('ops', reply, 'Not what I meant');
      await expect.poll(() => chat.notices[0]?.text).toContain('Only the person who asked');
      await chat.click('dev', reply, 'Not what I meant');
      const choice = await postWith(chat, 'Which of these');
      expect(choice.buttons).not.toHaveProperty('The menu skill');
      await chat.click('dev', choice, 'Order lunch');
      await postWith(chat, 'Ordered: get me lunch');
    });

    test('brings the card of a request made in a DM to its approvers', async () => {
      const { chat } = await setUp({ files: noteSkill(risky) });
      await chat.say('dev', '!note quiet', { direct: true });
      await expect.poll(() => chat.posts.map((post) => post.channel)).toEqual(['dev', 'lead'].map(chat.directChannel));
      await chat.click('lead', withoutStatus(chat)[1], 'Approve');
      expect(await postWith(chat, 'Noted quiet')).toMatchObject({ channel: chat.directChannel('dev') });
    });

    test('answers the asker alone for a private skill, and where the channel is closed to the bot', async () => {
      const { chat } = await setUp({ files: noteSkill({ ...harmless, private: true }) });
      await chat.say('dev', '!note hush');
      await postWith(chat, 'Noted hush');
      await chat.command('dev', 'calculator 3 * 3', { channel: chat.closedChannel });
      await postWith(chat, '= 9');
      expect(chat.posts.map((post) => post.channel)).toEqual(['dev', 'dev'].map(chat.directChannel));
    });

    test('refuses an outsider, showing their id, and a message older than the retention', async () => {
      const { chat, effects } = await setUp({ files: noteSkill(harmless) });
      await chat.say('outsider', '!note no', { direct: true });
      await postWith(chat, `your id is ${chat.id('outsider')}`);
      await chat.say('dev', '!note stale', { at: Date.now() - 31 * 24 * HOUR });
      await postWith(chat, 'more than 30d old');
      expect(effects()).toEqual([]);
    });
  });
}
