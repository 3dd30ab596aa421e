import fc from 'fast-check';
import { describe, expect, inject, test } from 'vitest';
import { dot, solve } from '../../../core/routing/recall/algebra.ts';
import { Classifier } from '../../../core/routing/recall/classifier.ts';
import { SkillIndex } from '../../../core/routing/recall/skill-index.ts';
import { Space } from '../../../core/routing/recall/space.ts';
import { runJson, startBot, WITH_ENCODERS } from '../../support/bot.ts';
import { builtInsOnly, makeProject, moduleSkill } from '../../support/project.ts';

test('solves a positive definite system', () => {
  const vector = fc.float32Array({ minLength: 6, maxLength: 6, min: -1, max: 1, noNaN: true });
  const solves = fc.property(fc.array(vector, { minLength: 1, maxLength: 9 }), (rows) => {
    const entry = (row, column) => dot(rows[row], rows[column]) + (row === column ? 0.1 : 0);
    const x = solve(
      entry,
      rows.map((row) => row[0]),
    );
    for (const [row, [wanted]] of rows.entries()) {
      expect(x.reduce((sum, value, column) => sum + value * entry(row, column), 0)).toBeCloseTo(wanted, 3);
    }
  });
  fc.assert(solves, { seed: 1 });
});

test('an example is judged as if it had been left out', () => {
  const texts = [
    ['red apples', 'green apples', 'purple xylophone'],
    ['fast trains', 'slow trains', 'purple trains'],
  ];
  const space = new Space(texts.flat(), []);
  const classes = texts.map((some) => ({ points: some.map((text) => space.place(text, [])) }));
  const classifier = new Classifier(classes);
  expect(classifier.rank(space.place('purple xylophone', []))[0].index).toBe(0);
  expect(classifier.rank(classes[0].points[2])[0].index).toBe(1);
});

test('not_when lowers a skill for what it names, and spares the rest', async () => {
  const score = async (text, not_when) => {
    const skill = { name: 'restart', description: 'restart the billing service', not_when, examples: [] };
    return (await new SkillIndex([skill]).recall(text)).hits[0].score;
  };
  const kept = async (text) => (await score(text, 'they ask whether the service is healthy')) / (await score(text));
  expect(await kept('is the billing service healthy')).toBeLessThan(0.7);
  expect(await kept('restart the billing service')).toBeGreaterThan(0.95);
});

test('any text gets finite scores, from any number of skills', async () => {
  const skill = fc.record({
    name: fc.string(),
    description: fc.string(),
    examples: fc.array(fc.string({ unit: 'grapheme' }), { maxLength: 3 }),
  });
  const finite = fc.asyncProperty(
    fc.array(skill, { maxLength: 3 }),
    fc.string({ unit: 'grapheme' }),
    async (skills, text) => {
      const { hits, stray, floor, gap } = await new SkillIndex(skills).recall(text);
      expect([...hits.map((hit) => hit.score), stray, floor, gap].every(Number.isFinite)).toBe(true);
      expect(hits).toHaveLength(skills.length);
    },
  );
  await fc.assert(finite, { seed: 1, numRuns: 50 });
});

describe.skipIf(!inject('encoders'))('with the default encoders', () => {
  test('the built-in skills pass their own routing cases', async () => {
    const routing = {
      out_of_scope_cases: ['order pizza for the team', 'book a flight to Paris', 'who is on call', 'thanks!'],
    };
    const bounds = ['done=0.55', '0.95', 'top1=0.85', 'auto_precision=0.95', 'out_of_scope_recall=1'];
    const env = { ...WITH_ENCODERS, SMTP_URL: 'smtp://127.0.0.1:1' };
    const scores = await runJson(makeProject({ routing }), ['eval', '--min', ...bounds], env);
    expect(scores, JSON.stringify(scores)).toMatchObject({ code: 0 });
    expect(scores.cases).toBeGreaterThan(150);
  });

  test('a message is understood in other words and other languages, and a stray is not', async () => {
    const examples = [
      'how full are the disks',
      'is there any storage space left',
      'show the disk usage',
      'are we running out of space',
    ];
    const files = {
      ...moduleSkill('disk', { effect: 'pure', description: 'Show free disk space', examples }, 'run() {}'),
      ...moduleSkill(
        'leave',
        { effect: 'pure', description: '申请休假', examples: ['我想请假三天', '下周一我要休年假', '帮我提交病假申请'] },
        'run() {}',
      ),
      ...moduleSkill(
        'wipe',
        { effect: 'write', description: 'Wipe the cache', examples: ['wipe the cache', 'wipe it'], keywords: ['wipe'] },
        'run() {}',
      ),
    };
    const bot = await startBot(
      makeProject({ skills: builtInsOnly('calculator', 'file_read', 'shell_run') }, files),
      WITH_ENCODERS,
    );
    const first = async (text) => (await bot.core.dryRun({ text })).routing.candidates[0].skill;
    expect(await bot.ask('how much room remains on the hard drives?')).toMatchObject({ status: 'done', skill: 'disk' });
    expect(await first('磁盘还剩多少空间')).toBe('disk');
    expect(await first('Wie voll ist die Festplatte?')).toBe('disk');
    expect(await bot.ask('我明天想请一天假')).toMatchObject({ status: 'done', skill: 'leave' });
    expect((await bot.ask('book a flight to Paris')).status).toBe('no_skill');
    for (const text of ['wipe', 'wipe your feet']) expect((await bot.ask(text)).status).toBe('needs_choice');
    expect((await bot.ask('do not wipe the cache')).status).toBe('no_skill');
  });
});
