import { expect, inject, test } from 'vitest';
import { startBot, WITH_ENCODERS } from '../../support/bot.ts';
import { makeProject } from '../../support/project.ts';
import { hotel, hotelSkills } from '../../support/team.ts';

const effects = new Map(hotel.skills.map(({ name, effect }) => [name, effect]));

function fits(wanted, value, now) {
  if (/^@\d/.test(wanted)) return value === new Date(now + 86_400_000 * wanted.slice(1)).toISOString().slice(0, 10);
  return /^~/.test(wanted) ? new RegExp(wanted.slice(1), 'i').test(value ?? '') : wanted === value;
}

test.skipIf(!inject('encoders'))(
  'a team’s own words get things done with no model, and hardly ever the wrong thing',
  async () => {
    const project = makeProject({ time_zones: { default: 'UTC' } }, hotelSkills);
    // At noon, so that no day ends during the test.
    const bot = await startBot(project, WITH_ENCODERS, { ahead: 86_400_000 * 1.5 - (Date.now() % 86_400_000) });

    /** Approves every card, and answers no other question. */
    async function play(kind, { say, calls: wanted = [] }, thread) {
      const before = project.lines('calls.jsonl').length;
      let report;
      for (const text of [say].flat()) {
        report = await bot.ask(text, { thread, user: thread });
        while (report.status === 'needs_approval') {
          const answered = await bot.answer(report, 'approve', thread);
          report = answered.notice ? await bot.answer(report, 'approve') : answered;
        }
      }
      const made = project
        .lines('calls.jsonl')
        .slice(before)
        .map((line) => JSON.parse(line));
      const isCall = ({ name, args }, call) =>
        call[name] && Object.entries(call[name]).every(([key, value]) => fits(value, args[key], bot.core.now()));
      if (made.some((each) => effects.get(each.name) !== 'read' && !wanted.some((call) => isCall(each, call))))
        return 'wrong';
      if (Boolean(report.question) !== (kind === 'vague')) return 'not done';
      return wanted.every((call) => made.some((each) => isCall(each, call))) ? 'done' : 'not done';
    }

    const results = [];
    for (const [kind, conversations] of Object.entries(hotel.conversations))
      for (const conversation of conversations)
        results.push({ kind, say: conversation.say, verdict: await play(kind, conversation, `t${results.length}`) });
    const shareDone = (some) => some.filter(({ verdict }) => verdict === 'done').length / some.length;
    const misses = JSON.stringify(
      results.filter(({ verdict }) => verdict !== 'done'),
      null,
      1,
    );
    expect(results.filter(({ verdict }) => verdict === 'wrong').length, misses).toBeLessThanOrEqual(1);
    expect(shareDone(results.filter(({ kind }) => kind === 'plain')), misses).toBeGreaterThan(0.75);
    expect(shareDone(results), misses).toBeGreaterThan(0.75);
  },
);
