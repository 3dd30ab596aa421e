import { expect, inject, test } from 'vitest';
import { move, startModelFor } from '../stand-ins/model.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { runCommand, spawnBot, startBot } from '../support/bot.ts';
import { connect, current, enter, postWith } from '../support/chat.ts';
import { RELEASED_MAIN } from '../support/prerequisites.ts';
import { noteSkill, restartSkill, yamlSkill } from '../support/project.ts';
import { onBothStores } from '../support/stores.ts';

const open = { effect: 'write', allow: ['everyone'] };
const chain = (...skills) => ({
  allow: ['everyone'],
  steps: skills.map((skill, index) => ({ id: `s${index}`, skill, args: { text: `${skills[1]} chain ${index}` } })),
});
/** What the released build sends. */
const OLD_WAYS = ['plain_text with a newline', 'a section that may be folded'];

const files = {
  ...noteSkill(open),
  ...noteSkill({ allow: ['everyone'] }, { name: 'risky' }),
  ...noteSkill({ ...open, timeout: '200ms' }, { name: 'silent', andThen: 'await new Promise(() => {});' }),
  ...noteSkill(open, { name: 'hangs', andThen: 'await new Promise(() => {});' }),
  ...restartSkill(),
  ...yamlSkill('killed_chain', chain('note', 'hangs', 'note')),
};

onBothStores('an upgrade from the released build', (storeEnv) => {
  test.skipIf(!inject('released'))('everything goes on, and no effect is repeated', async () => {
    const [chat, env] = [await startSlack('http'), await storeEnv()];
    chat.tolerated = OLD_WAYS;
    const { bot: old, project } = await connect(chat, { files, env: { ...env, MAIN: RELEASED_MAIN }, start: spawnBot });
    const effects = () => project.lines('effects.txt');
    async function say(text, wanted, options) {
      await chat.say('dev', text, options);
      return postWith(chat, wanted);
    }

    const finished = chat.compose('dev', '!note finished');
    await finished.send();
    await postWith(chat, 'Noted finished');
    const card = await say('!risky card', 'Approve');
    const form = await say('!restart', 'Fill in');
    const doubt = await say('!silent doubt', 'It happened');
    await say('remind me in 10 minutes to stretch', 'I will remind you');
    await say('schedule in 10 minutes !note scheduled', 'Scheduled note');
    await say('remember that my desk is 42', 'desk is 42');
    await chat.say('dev', '!killed_chain');
    await expect.poll(effects).toContain('hangs chain 1');
    await old.kill();
    const { stdout } = await runCommand(project, ['audit', '--format', 'jsonl'], { ...env, MAIN: RELEASED_MAIN });
    const [before, audited] = [
      effects(),
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ];
    expect(before).toEqual(['finished', 'doubt', 'hangs chain 0', 'hangs chain 1']);

    const bot = await startBot(project, { ...chat.env, ...env }, { ahead: 10_000 });
    chat.route(bot);
    expect(audited.length).toBeGreaterThan(5);
    expect((await bot.audit()).slice(0, audited.length)).toMatchObject(audited.map(({ at, ...entry }) => entry));

    await finished.send(1);
    expect(await bot.core.observe.trace(`slack:T1:C1:${finished.id}`)).toMatchObject({ status: 'done', skill: 'note' });

    await chat.click('lead', await postWith(chat, 'whether *hangs*'), 'It happened');
    await postWith(chat, 'Noted hangs chain 2');

    await chat.click('lead', card, 'Approve');
    await postWith(chat, 'Noted card');
    await expect.poll(() => current(chat, card).buttons).toEqual({});

    await enter(chat, 'dev', form, 'Fill in', { service: 'api', env: 'prod' });
    await chat.click('lead', await postWith(chat, 'api in prod'), 'Approve');
    await postWith(chat, 'Restarted api in prod');

    await chat.click('dev', doubt, 'It happened');
    await postWith(chat, 'confirmed that “silent” happened');

    const later = () => ({ at: Date.now() + bot.clock.ahead });
    const notes = chat.posts.length;
    await chat.say('dev', 'what do you remember about me', later());
    await expect.poll(() => chat.posts.slice(notes).map(({ text }) => text)).toEqual([expect.stringContaining('42')]);

    bot.clock.ahead += 10 * 60_000;
    expect((await postWith(chat, 'your reminder')).text).toContain('stretch');
    await postWith(chat, 'Noted scheduled');
    await bot.idle('slack');
    expect(effects()).toEqual([...before, 'hangs chain 2', 'card', 'api prod', 'scheduled']);
    expect(chat.posts.filter(({ text }) => /Noted finished|your reminder/.test(text))).toHaveLength(2);

    const refused = await runCommand(project, ['ask', '!note old'], { ...env, MAIN: RELEASED_MAIN });
    expect([refused.stderr, effects().at(-1)]).toEqual([expect.stringContaining('newer'), 'scheduled']);
  });
});

test.skipIf(!inject('released'))('a plan and a sub-agent of the released build go on in the loop', async () => {
  const notes = ['plan 1', 'agent 1', 'agent 2', 'plan 2'];
  const model = await startModelFor({
    plan: { steps: ['first', 'second'].map((skill, at) => ({ skill, task: skill, needs_result: at > 0 })) },
    think: { next: 'first', task: 'more' },
    arguments: () => ({ text: notes.length > 1 ? notes.shift() : notes[0] }),
    steps: move('answer'),
    prose: 'All noted.',
  });
  const skills = {
    ...noteSkill({ allow: ['everyone'], keywords: ['jot'] }, { name: 'first' }),
    ...noteSkill({ allow: ['everyone'], keywords: ['pen'] }, { name: 'second' }),
    ...yamlSkill('helper', { agent: { skills: ['first'] } }),
    'skills/team/helper/prompt.md': 'Take notes.',
  };
  const chat = await startSlack('http');
  chat.tolerated = OLD_WAYS;
  const { bot: old, project } = await connect(chat, {
    files: skills,
    env: { ...model.env, MAIN: RELEASED_MAIN },
    start: spawnBot,
  });
  await chat.say('dev', 'jot the plan, then pen it as plan 2');
  const plan = await postWith(chat, 'plan 1');
  await chat.say('dev', '!helper');
  await chat.click('lead', await postWith(chat, 'agent 1'), 'Approve');
  const agent = await postWith(chat, 'agent 2');
  await old.kill();

  chat.route(await startBot(project, { ...chat.env, ...model.env }, { ahead: 10_000 }));
  await chat.click('lead', agent, 'Approve');
  await postWith(chat, 'All noted.');
  await chat.click('lead', plan, 'Approve');
  await chat.click('lead', await postWith(chat, 'text: plan 2'), 'Approve');
  await postWith(chat, 'Noted plan 2');
  expect(project.lines('effects.txt')).toEqual(['agent 1', 'agent 2', 'plan 1', 'plan 2']);
});
