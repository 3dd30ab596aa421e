import { expect, test } from 'vitest';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';

test.for([
  ['on Friday do not remind me about the standup', 'refused'],
  ["tomorrow at 9am don't remind me to call Bob", 'refused'],
  ['不要提醒我明天九点开会', 'refused'],
])('“%s” is %s', async ([text, status]) => {
  expect((await (await startBot(makeProject())).ask(text)).status).toBe(status);
});

test('snooze does not bring forward a reminder that is still to come', async () => {
  const bot = await startBot(makeProject());
  await bot.ask('remind me in 3 days to renew the certificate');
  const before = (await bot.ask('!task_list')).data;
  expect((await bot.ask('snooze')).text).toContain('no run before then');
  expect((await bot.ask('!task_list')).data).toEqual(before);
});

test.for(['tomorrow at 9am remind me not to deploy', 'remind me tomorrow at 9am not to deploy'])(
  '“%s” keeps its “not”',
  async (text) => {
    expect((await (await startBot(makeProject())).ask(text)).data.what).toBe('not to deploy');
  },
);
