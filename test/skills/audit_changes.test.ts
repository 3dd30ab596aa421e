import { expect, test } from 'vitest';
import { startBot } from '../support/bot.ts';
import { makeProject, noteSkill } from '../support/project.ts';

test('lists the period and the word that were asked for, and asks about anything else', async () => {
  const project = makeProject({ time_zones: { default: 'UTC' } }, noteSkill({ effect: 'write' }));
  const bot = await startBot(project, {}, { ahead: Date.parse('2027-01-11T12:00Z') - Date.now() });
  for (const text of ['prod one', 'staging two', 'prod three']) {
    await bot.ask(`!note ${text}`);
    bot.clock.ahead += 86_400_000;
  }
  for (const [question, answer] of [
    ['what changed?', '3 changes from 2027-01-08 to 2027-01-14'],
    ['what changed in prod?', '2 changes with "prod" from'],
    ['what changed yesterday?', '1 change on 2027-01-13'],
    ['What changed on Tuesday in prod.', '0 changes with "prod" on 2027-01-12'],
    ['what changed in the last 3 days', '2 changes from 2027-01-12'],
    ['what changed last week?', '0 changes from 2027-01-04 to 2027-01-10'],
    ['!audit_changes 2', '1 change from 2027-01-13'],
    ['what changed in prod by lead?', 'What does "by lead" mean'],
    ['!audit_changes question="what did we do today except in prod"', 'What does "except in prod" mean'],
    ['what changed in the last few days', 'What does "few days" mean'],
  ]) {
    expect.soft((await bot.ask(question)).text, question).toContain(answer);
  }
});
