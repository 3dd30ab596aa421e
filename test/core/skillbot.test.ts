import { createSkillbot, defineSkill, z } from 'skillbot';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/project.ts';

async function mount({ home = tempFolder(), run, ...options } = {}) {
  const effects = [];
  const body = defineSkill({
    input: z.object({ service: z.enum(['api', 'web']) }),
    run: run ?? (({ service }) => void effects.push(service)),
  });
  const bot = await createSkillbot({
    home,
    builtIns: false,
    registry: { roles: { admin: ['app:lead'] } },
    skills: [{ name: 'restart', description: 'Restart a service', effect: 'risky', allow: ['everyone'], body }],
    ...options,
  });
  onTestFinished(() => bot.close());
  const call = (args = { service: 'api' }) => bot.call({ id: 'r1', user: 'app:dev', skill: 'restart', args });
  const approve = ({ question }, user = 'app:lead') => bot.answer(question.id, { user, value: 'approve' });
  return { bot, home, effects, call, approve };
}

test('a program with no registry file gets an approval and one effect', async () => {
  const { effects, call, approve } = await mount();
  const card = await call();
  for (const user of ['app:dev', 'app:local']) expect((await approve(card, user)).kind).not.toBe('accepted');
  await approve(card);
  expect([(await call()).status, (await call()).status, effects]).toEqual(['done', 'done', ['api']]);
});

test('arguments that do not fit are refused, and text in them stays text', async () => {
  const { call } = await mount();
  expect(await call({ service: 'api service=web' })).toMatchObject({ status: 'refused', question: null });
});

test('an approval does not carry over to other code', async () => {
  const before = await mount();
  await before.approve(await before.call());
  const after = await mount({ home: before.home, run: () => 'Other code' });
  expect((await after.call()).status).toBe('needs_approval');
});
