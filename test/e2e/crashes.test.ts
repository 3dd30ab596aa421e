import { expect, test } from 'vitest';
import { serve } from '../stand-ins/loopback.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { startSmtp } from '../stand-ins/smtp.ts';
import { SHORT_LEASE, spawnBot } from '../support/bot.ts';
import { connect, current, postWith } from '../support/chat.ts';
import { moduleSkill, noteSkill, yamlSkill } from '../support/project.ts';
import { onBothStores } from '../support/stores.ts';

const harmless = { effect: 'write', allow: ['everyone'] };

onBothStores('real processes that die', (storeEnv) => {
  async function setUp({ env, ...rest }) {
    const chat = await startSlack('http');
    return {
      chat,
      ...(await connect(chat, { ...rest, env: { ...(await storeEnv()), ...SHORT_LEASE, ...env }, start: spawnBot })),
    };
  }

  test('a kill -9 right after the acknowledgement loses nothing', async () => {
    // The skill cannot finish before the kill, however the two race.
    const files = moduleSkill('slow', { effect: 'pure' }, "async run() { await until('go'); return 'Here'; }");
    const { chat, bot, launch, project } = await setUp({ files });
    await Promise.all([1, 2, 3].map(() => chat.say('dev', '!slow')));
    await bot.kill();
    project.write('go', '');
    await launch();
    await expect.poll(() => chat.posts.map((post) => post.text)).toEqual(['Here', 'Here', 'Here']);
  });

  test('a kill -9 in mid-effect ends in a question, not in a second e-mail', async () => {
    const smtp = await startSmtp();
    smtp.fault = 'hang';
    const registry = { skills: { email_send: { settings: { from: 'bot@example.com', domains: ['example.com'] } } } };
    const { chat, bot, launch } = await setUp({ env: smtp.env, registry });
    await chat.say('lead', '!email_send ops@example.com Hello It is over');
    await chat.click('lead', await postWith(chat, 'Approve'), 'Approve');
    await expect.poll(() => smtp.mails.length).toBe(1);
    await bot.kill();
    smtp.fault = undefined;
    await launch();

    const question = await postWith(chat, 'It happened');
    expect(question.text).toContain('It is unknown whether *Send an e-mail to ops@example.com');
    expect(Object.keys(question.buttons)).toEqual(['It happened', 'Leave it']);
    await chat.click('lead', question, 'It happened');
    await postWith(chat, 'confirmed that “Send an e-mail');
    expect(smtp.mails).toHaveLength(1);
  });

  test('a second worker does not repeat a POST whose result died with the first', async () => {
    const target = await serve(() => ({ json: {} }));
    target.fail(/POST/, 'hang');
    const files = yamlSkill('hook', { ...harmless, http: { method: 'POST', url: `${target.url}/hook` } });
    const { chat, bot, launch } = await setUp({ files });
    await chat.say('dev', '!hook');
    await expect.poll(() => target.requests.length).toBe(1);
    await launch();
    await bot.kill();
    await postWith(chat, 'It is unknown whether');
    expect(target.requests).toHaveLength(1);
  });

  test('a kill -9 between a post and its record leaves one post', async () => {
    const { chat, bot, launch } = await setUp({});
    const thread = chat.compose('dev', 'start');
    chat.fail(chat.postRoute, 'hang');
    await chat.say('dev', 'what is 12 * 12', { thread });
    await postWith(chat, '144');
    await bot.kill();
    await launch();
    await chat.say('dev', 'what is 1 + 1', { thread });
    await postWith(chat, '= 2');
    expect(chat.posts).toHaveLength(2);
  });

  test('a worker frozen past its lease cannot repeat the effect, and its late result is taken', async () => {
    const { chat, bot, launch, project } = await setUp({
      files: noteSkill(harmless, { andThen: "await until('go');" }),
    });
    await chat.say('dev', '!note frozen');
    await expect.poll(() => project.lines('effects.txt')).toEqual(['frozen']);
    await launch();
    await freezeOutsideWrites(bot, chat);
    const question = await postWith(chat, 'It happened');
    project.write('go', '');
    bot.child.kill('SIGCONT');
    await postWith(chat, 'Noted frozen');
    expect(current(chat, question).buttons).toEqual({});
    expect(project.lines('effects.txt')).toEqual(['frozen']);
  });

  test('SIGTERM lets running work finish', async () => {
    const { chat, bot, project } = await setUp({ files: noteSkill(harmless, { andThen: "await until('go');" }) });
    await chat.say('dev', '!note last');
    await expect.poll(() => project.lines('effects.txt')).toEqual(['last']);
    const ended = bot.kill('SIGTERM');
    await expect.poll(() => bot.stderr).toContain('Stopping');
    project.write('go', '');
    expect((await ended).code).toBe(0);
    expect(chat.posts.map((post) => post.text)).toEqual(['Noted last']);
  });
});

/** A process stopped inside an SQLite write would block the other one too, so try until the other can store. */
async function freezeOutsideWrites(bot, chat) {
  for (;;) {
    bot.child.kill('SIGSTOP');
    if (await chat.compose('ops', 'what is 1 + 1').send()) return;
    bot.child.kill('SIGCONT');
  }
}
