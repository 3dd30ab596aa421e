import { describe, expect, test } from 'vitest';
import { runJson, spawnBot } from '../support/bot.ts';
import { connect, PLATFORMS, postWith, withoutStatus } from '../support/chat.ts';
import { noteSkill } from '../support/project.ts';
import { onBothStores } from '../support/stores.ts';

onBothStores('two processes', (storeEnv) => {
  describe.each(['Slack over HTTP', 'Discord'])('%s', (platform) => {
    test('ten clicks at once give one effect, and of Approve and Deny one wins', async () => {
      const chat = await PLATFORMS[platform]();
      const env = await storeEnv();
      const registry = { roles: { admin: [chat.id('lead'), chat.id('ops')] } };
      const { bot, launch, project } = await connect(chat, { env, registry, files: noteSkill(), start: spawnBot });
      chat.route(bot, await launch());

      const message = chat.compose('lead', '!note ten');
      await Promise.all([message.send(), message.send(1)]);
      const card = await postWith(chat, 'Approve');
      await Promise.all(
        Array.from({ length: 10 }, (_, index) => chat.click(index < 5 ? 'lead' : 'ops', card, 'Approve')),
      );
      await postWith(chat, 'Noted ten');
      await expect.poll(() => chat.notices.length).toBe(9);
      for (const notice of chat.notices) expect(notice.text).toMatch(/already approved by <@/);
      expect(project.lines('effects.txt')).toEqual(['ten']);
      expect(withoutStatus(chat)).toHaveLength(2);

      await chat.say('lead', '!note race');
      await expect.poll(() => withoutStatus(chat).length).toBe(3);
      const race = await postWith(chat, 'Approve');
      await Promise.all([
        chat.click('lead', race, 'Approve'),
        chat.click('ops', race, 'Deny'),
        chat.click('ops', race, 'Approve'),
      ]);
      await expect.poll(() => [withoutStatus(chat).length, chat.notices.length]).toEqual([4, 11]);
      const ran = withoutStatus(chat)[3].text === 'Noted race';
      expect(project.lines('effects.txt')).toEqual(ran ? ['ten', 'race'] : ['ten']);
      for (const notice of chat.notices.slice(9)) expect(notice.text).toContain(ran ? 'approved by' : 'denied by');
    });
  });

  test('the terminal can cancel a request from Slack, but not approve it', async () => {
    const chat = await PLATFORMS['Slack over HTTP']();
    const env = await storeEnv();
    const { project } = await connect(chat, { env, files: noteSkill() });
    const message = await chat.say('lead', '!note never');
    const [question] = (await postWith(chat, 'Approve')).buttons.Approve.action_id.split(':');
    expect(await runJson(project, ['answer', question, 'approve'], env)).toMatchObject({ code: 1, status: 'refused' });
    expect(await runJson(project, ['cancel', `slack:T1:C1:${message.id}`], env)).toMatchObject({ status: 'cancelled' });
    await expect.poll(() => withoutStatus(chat).map((post) => Object.keys(post.buttons))).toEqual([[], []]);
    expect(withoutStatus(chat)[1].text).toBe('Cancelled by terminal:local.');
    expect(project.lines('effects.txt')).toEqual([]);
  });
});
