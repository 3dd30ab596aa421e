import { expect, test } from 'vitest';
import { serve } from '../../stand-ins/loopback.ts';
import { startBot } from '../../support/bot.ts';
import { makeProject, moduleSkill, noteSkill } from '../../support/project.ts';

const roles = { admin: ['terminal:lead', 'terminal:ops'], oncall: ['terminal:dev'] };

async function setUp(note = {}, files = noteSkill()) {
  const project = makeProject({ roles, skills: { note } }, files);
  const restartWith = async (registry) => {
    project.write('skills.registry.yaml', { roles, ...registry });
    return startBot(project);
  };
  return { project, restartWith, bot: await startBot(project), effects: () => project.lines('effects.txt') };
}

test('a skill that declares nothing is for admins, and needs approval', async () => {
  const { bot, effects } = await setUp();
  expect(await bot.ask('!note x', { user: 'dev' })).toMatchObject({
    status: 'refused',
    question: null,
    text: expect.stringContaining('terminal:dev'),
  });
  const asked = await bot.ask('!note x');
  expect(asked).toMatchObject({
    status: 'needs_approval',
    question: { kind: 'approval', options: ['approve', 'deny'] },
  });
  expect(effects()).toEqual([]);
  expect(await bot.answer(asked, 'approve')).toMatchObject({ status: 'done', data: 'Noted x' });
  expect((await bot.answer(asked, 'approve')).notice).toContain('already approved by terminal:local');
  expect(effects()).toEqual(['x']);
});

test('an empty allow-list allows nobody', async () => {
  const { bot } = await setUp({ allow: [] });
  expect((await bot.ask('!note x')).status).toBe('refused');
});

test('a count of two needs two different people, and not the requester', async () => {
  const { bot, effects } = await setUp({ approval: { count: 2 } });
  const asked = await bot.ask('!note x');
  expect((await bot.answer(asked, 'approve')).notice).toContain('someone else');
  expect(await bot.answer(asked, 'approve', 'lead')).toMatchObject({
    status: 'needs_approval',
    text: expect.stringContaining('so far by terminal:lead'),
  });
  expect((await bot.answer(asked, 'approve', 'lead')).notice).toContain('already counted');
  expect(effects()).toEqual([]);
  expect((await bot.answer(asked, 'approve', 'ops')).status).toBe('done');
});

test('one denial ends it, even after an approval', async () => {
  const { bot, effects } = await setUp({ approval: { count: 2 } });
  const asked = await bot.ask('!note x');
  await bot.answer(asked, 'approve', 'lead');
  expect(await bot.answer(asked, 'deny', 'ops')).toMatchObject({
    status: 'denied',
    text: 'terminal:ops denied it, so it did not run.',
  });
  expect(effects()).toEqual([]);
});

test.each([
  [{ count: 3 }],
  [{ by: ['terminal:local'], self: false }],
  [{ by: ['slack:U1', 'discord:role:1'] }],
  [{ by: [] }],
])('a rule that nobody could satisfy refuses before any card: %j', async (approval) => {
  const { bot } = await setUp({ approval });
  expect(await bot.ask('!note x')).toMatchObject({ status: 'refused', question: null });
});

test('an approval after the expiry runs nothing', async () => {
  const { bot, effects } = await setUp({ approval: { expires: '15m' } });
  const asked = await bot.ask('!note x');
  bot.clock.ahead = 15 * 60_000;
  expect(await bot.answer(asked, 'approve')).toMatchObject({
    status: 'expired',
    notice: expect.stringContaining('expired'),
  });
  expect(effects()).toEqual([]);
});

test('a change to the skill’s files asks again, and the new code is what runs', async () => {
  const { bot, project, effects } = await setUp();
  const asked = await bot.ask('!note x');
  for (const [path, content] of Object.entries(noteSkill({}, { andThen: "return 'new code';" })))
    project.write(path, content);
  const again = await bot.answer(asked, 'approve');
  expect(again).toMatchObject({ status: 'needs_approval', text: expect.stringContaining('asking again') });
  expect(again.question.id).not.toBe(asked.question.id);
  expect(effects()).toEqual([]);
  expect((await bot.answer(again, 'approve')).data).toBe('new code');
});

test('a change to the skill’s settings asks again', async () => {
  const { bot, restartWith } = await setUp({ settings: { target: 'staging' } });
  const asked = await bot.ask('!note x');
  const restarted = await restartWith({ skills: { note: { settings: { target: 'prod' } } } });
  expect((await restarted.answer(asked, 'approve')).status).toBe('needs_approval');
});

test('a requester who lost their role while waiting is refused', async () => {
  const { bot, restartWith, effects } = await setUp({ allow: ['oncall'] });
  const asked = await bot.ask('!note x', { user: 'dev' });
  const restarted = await restartWith({ roles: { ...roles, oncall: [] }, skills: { note: { allow: ['oncall'] } } });
  expect((await restarted.answer(asked, 'approve', 'lead')).status).toBe('refused');
  expect(effects()).toEqual([]);
});

test('the approval of someone who has since lost their role does not count', async () => {
  const note = { approval: { count: 2 } };
  const { bot, restartWith, effects } = await setUp(note);
  const asked = await bot.ask('!note x');
  await bot.answer(asked, 'approve', 'lead');
  const restarted = await restartWith({ roles: { admin: ['terminal:ops', 'terminal:new'] }, skills: { note } });
  expect((await restarted.answer(asked, 'approve', 'ops')).status).toBe('needs_approval');
  expect(effects()).toEqual([]);
});

test('what runs is what was frozen, though the file changed before the click', async () => {
  const body = `prepare: () => ({ action: fs.readFileSync(home('report.csv'), 'utf8') }), run: (content) => 'Sent ' + content`;
  const { bot, project } = await setUp({}, { ...moduleSkill('note', {}, body), 'report.csv': 'reviewed' });
  const asked = await bot.ask('!note');
  expect(asked.text).toContain('reviewed');
  project.write('report.csv', 'swapped');
  expect((await bot.answer(asked, 'approve')).text).toBe('Sent reviewed');
});

test.each([
  ['lower its effect', "effect: 'pure'"],
  ['write its own rule', "rule: { approval: false, allow: ['everyone'] }"],
])('prepare cannot %s', async (_, claim) => {
  const { bot } = await setUp(
    {},
    moduleSkill('note', {}, `prepare: () => ({ action: 1, ${claim} }), run: () => 'ran'`),
  );
  expect((await bot.ask('!note')).status).toBe('needs_approval');
});

test('the registry can waive an approval, or demand one for a harmless skill', async () => {
  const { bot, restartWith } = await setUp({ approval: false });
  expect((await bot.ask('!note x')).status).toBe('done');
  const restarted = await restartWith({ skills: { calculator: { approval: { by: ['oncall'] } } } });
  const asked = await restarted.ask('!calculator 1+1');
  expect(asked.status).toBe('needs_approval');
  expect((await restarted.answer(asked, 'approve', 'dev')).text).toBe('1+1 = 2');
});

test('a preview that is too long to read is refused, and hidden characters are spelt out', async () => {
  const body = `input: z.object({ n: z.int() }), prepare: ({ n }) => ({ action: n, preview: 'a\\u202e\\u001b[2K'.repeat(n) }), run() {}`;
  const { bot } = await setUp({}, moduleSkill('note', {}, body));
  expect((await bot.ask('!note 1')).text).toContain('a\\u{202e}\\u{1b}[2K');
  expect(await bot.ask('!note 1000')).toMatchObject({
    status: 'refused',
    text: expect.stringContaining('too long to review'),
  });
});

test('a POST to a host that is not listed is refused with no card', async () => {
  const target = await serve(() => ({}));
  const bot = await startBot(makeProject());
  expect(await bot.ask(`post ${target.url}/x`)).toMatchObject({
    status: 'refused',
    question: null,
    text: expect.stringContaining(target.host),
  });
  expect(target.requests).toEqual([]);
});

test('prepare cannot talk its way out of the operator’s approval', async () => {
  const files = moduleSkill('note', { effect: 'write' }, "prepare: () => ({ action: 1, effect: 'write' }), run() {}");
  const { bot } = await setUp({ approval: { by: ['admin'] } }, files);
  expect((await bot.ask('!note')).status).toBe('needs_approval');
});

test('where it took two to approve, one cannot run it again', async () => {
  const files = noteSkill({}, { andThen: "throw new SkillError('unknown', 'Lost.');" });
  const { bot, effects } = await setUp({ approval: { count: 2 } }, files);
  const asked = await bot.ask('!note x');
  await bot.answer(asked, 'approve', 'lead');
  const doubt = await bot.answer(asked, 'approve', 'ops');
  bot.clock.ahead = 30_000;
  expect((await bot.answer(doubt, 'again', 'lead')).status).toBe('needs_approval');
  expect(effects()).toEqual(['x']);
});
