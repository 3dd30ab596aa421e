import { describe, expect, onTestFinished, test } from 'vitest';
import { DEFAULT_LEASE_MS } from '../../core/resources.ts';
import { createSkillbot } from '../../core/skillbot.ts';
import { move, startModelFor } from '../stand-ins/model.ts';
import { openProjectWith, runCommand, runJson, SHORT_LEASE } from '../support/bot.ts';
import { makeProject, moduleSkill, noteSkill, yamlSkill } from '../support/project.ts';

const steps = ['a', 'b', 'c'].map((text) => ({ id: text, skill: 'note', args: { text } }));
const files = {
  ...noteSkill({ effect: 'write', keywords: ['jot'] }),
  ...yamlSkill('chain', { steps }),
  ...yamlSkill('agent', { agent: { skills: ['note'] } }),
  'skills/team/agent/prompt.md': 'Take notes.',
};

function scriptedAgent() {
  const following = ({ messages }) => ['a', 'b', 'c'][messages.at(-1).content.match(/"from":"note/g)?.length ?? 0];
  return startModelFor({
    steps: (call) => (following(call) ? move('continue', 'note') : move('show')),
    stance: { stance: 'request' },
    arguments: (call) => ({ text: following(call) }),
    prose: 'All noted.',
  });
}

// A process can only die between two writes, so dying before each write in turn covers every boundary.
test.each(['!chain', '!agent', 'jot a, b, c down singly'])(
  'the worker of %s dies before each of its writes, and no effect happens twice',
  async (text) => {
    const project = makeProject({}, files);
    const { options } = await openProjectWith(project, (await scriptedAgent()).env);
    const clock = { ahead: 0 };
    const now = () => Date.now() + clock.ahead;
    const bot = await createSkillbot({ ...options, now });
    onTestFinished(() => bot.close());
    const user = 'terminal:local';
    let doubts = 0;
    let died = true;
    for (let fatal = 1; died; fatal++) {
      project.write('effects.txt', '');
      const id = `r${fatal}`;
      await bot.receive({ id, surface: 'terminal', user, channel: 'c', thread: id, text, sentAt: now() });
      let [writes, onDeath] = [0];
      const commit = (batch) => (++writes < fatal ? bot.store.commit(batch) : new Promise(() => onDeath(true)));
      const doomed = await createSkillbot({ ...options, now, store: { ...bot.store, commit } });
      died = false;
      for (;;) {
        if (!died) {
          died = await new Promise((resolve) => {
            onDeath = resolve;
            void doomed.settle(id).then(() => resolve(false));
          });
          if (died) clock.ahead += DEFAULT_LEASE_MS + 1;
        }
        const report = await bot.settle(id);
        if (report.status === 'done') break;
        if (report.status === 'unknown') doubts++;
        expect(['unknown', 'needs_approval']).toContain(report.status);
        await bot.answer(report.question.id, { user, value: report.status === 'unknown' ? 'happened' : 'approve' });
      }
      expect([fatal, project.lines('effects.txt')]).toEqual([fatal, ['a', 'b', 'c']]);
    }
    expect(doubts).toBe(3);
  },
);

describe('with a real kill -9', () => {
  const killer = moduleSkill(
    'killer',
    { effect: 'pure' },
    `input: z.object({ at: z.string() }), run({ at }) {
    if (fs.existsSync(home('killed-' + at))) return;
    fs.writeFileSync(home('killed-' + at), '');
    process.kill(process.pid, 'SIGKILL');
  }`,
  );

  test('a chain that is killed after each of its effects goes on where it was', async () => {
    const chain = yamlSkill('chain', {
      steps: steps.flatMap((step) => [step, { id: `kill_${step.id}`, skill: 'killer', args: { at: step.id } }]),
    });
    const project = makeProject({}, { ...files, ...killer, ...chain });
    const ask = ['ask', '!chain', '--request-id', 'r1'];
    for (const _ of steps) expect((await runCommand(project, ask, SHORT_LEASE)).code).toBeNull();
    expect((await runJson(project, ask, SHORT_LEASE)).status).toBe('done');
    expect(project.lines('effects.txt')).toEqual(['a', 'b', 'c']);
  });
});
