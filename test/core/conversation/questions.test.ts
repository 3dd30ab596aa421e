import { expect, test } from 'vitest';
import { startBot } from '../../support/bot.ts';
import { makeProject } from '../../support/project.ts';
import { serviceSkills } from '../../support/services.ts';

const files = {
  ...serviceSkills,
  'handbook/kiln.md': '# Kiln\n\nThe kiln cools for nine hours before anyone opens it.\n',
  'handbook/glaze.md': '# Glaze\n\nCobalt glaze is kept in the locked cupboard.\n',
  'handbook/api.md': '# Restarts\n\nBefore you restart the api in prod, drain its queue.\n',
};
const KILN = 'how many hours does the kiln cool?';
const start = (more) =>
  startBot(makeProject({ skills: { doc_search: { settings: { roots: ['./handbook'] }, ...more } } }, files));

test('a question that fits no skill, or is about an action, is answered from the documents', async () => {
  const bot = await start();
  expect(await bot.ask(KILN)).toMatchObject({
    status: 'done',
    skill: 'doc_search',
    text: expect.stringContaining('nine hours'),
  });
  expect((await bot.ask('how do I restart the api in prod?')).text).toContain('drain its queue');
  expect((await bot.ask('restart the api in prod')).status).toBe('needs_approval');
  for (const text of ['why are zebras striped?', 'the kiln cooled for nine hours'])
    expect((await bot.ask(text)).skill, text).not.toBe('doc_search');
});

test.each([{ allow: [] }, { private: true }, { approval: { by: ['admin'] } }])(
  'the documents are not consulted unasked with %j',
  async (rule) => {
    const report = await (await start(rule)).ask(KILN);
    expect(report.skill).not.toBe('doc_search');
    expect(report.status).not.toMatch(/needs_approval|refused/);
    expect(report.text).not.toContain('nine');
  },
);
