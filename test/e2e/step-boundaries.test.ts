import { describe, expect, test } from 'vitest';
import { terminalMessage } from '../../bots/terminal/surface.ts';
import { advance } from '../../core/request/advance.ts';
import { answer } from '../../core/request/answer.ts';
import { receive } from '../../core/request/inbox.ts';
import { LEASE_MS } from '../../core/request/lease.ts';
import { keyOf } from '../../core/request/storage.ts';
import { startModelFor } from '../stand-ins/model.ts';
import { runCommand, runJson, startBot } from '../support/bot.ts';
import { makeProject, moduleSkill, noteSkill, yamlSkill } from '../support/project.ts';

const steps = ['a', 'b', 'c'].map((text) => ({ id: text, skill: 'note', args: { text } }));
const files = {
  ...noteSkill({ effect: 'write' }),
  ...yamlSkill('chain', { steps }),
  ...yamlSkill('agent', { agent: { skills: ['note'] } }),
  'skills/team/agent/prompt.md': 'Take notes.',
};

function scriptedAgent() {
  const following = (prompt) => ['a', 'b', 'c'][prompt.match(/note \(done\)/g)?.length ?? 0] ?? '';
  return startModelFor({
    think: ({ prompt }) => ({ learnt: '', next: following(prompt) ? 'note' : 'finish', task: following(prompt) }),
    arguments: ({ messages }) => ({ text: messages.at(-1).content.at(-1) }),
    prose: 'All noted.',
  });
}

// A process can only die between two writes, so dying before each write in turn covers every boundary.
test.each(['chain', 'agent'])(
  'the worker of a %s dies before each of its writes, and no effect happens twice',
  async (name) => {
    const project = makeProject({}, files);
    const bot = await startBot(project, (await scriptedAgent()).env);
    const { runtime } = bot;
    let doubts = 0;
    let died = true;
    for (let fatal = 1; died; fatal++) {
      project.write('effects.txt', '');
      const id = `r${fatal}`;
      await receive(
        runtime,
        terminalMessage({
          id,
          user: 'terminal:local',
          channel: 'c',
          thread: id,
          text: `!${name}`,
          sentAt: runtime.now(),
        }),
      );
      let writes = 0;
      died = false;
      for (let report; report?.status !== 'done'; ) {
        if (!died) {
          died = await new Promise((resolve) => {
            const commit = (batch) =>
              ++writes < fatal ? runtime.store.commit(batch) : new Promise(() => resolve(true));
            void advance({ ...runtime, store: { ...runtime.store, commit } }, keyOf(id)).then(() => resolve(false));
          });
          if (died) bot.clock.ahead += LEASE_MS + 1;
        }
        report = await bot.status(id);
        if (report.status === 'done') break;
        if (report.status === 'unknown') doubts++;
        expect(['unknown', 'needs_approval']).toContain(report.status);
        await answer(runtime, report.question.id, {
          user: 'terminal:local',
          value: report.status === 'unknown' ? 'happened' : 'approve',
        });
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
    for (const _ of steps) expect((await runCommand(project, ask)).code).toBeNull();
    expect((await runJson(project, ask)).status).toBe('done');
    expect(project.lines('effects.txt')).toEqual(['a', 'b', 'c']);
  });
});
