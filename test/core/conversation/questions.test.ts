import { expect, inject, test } from 'vitest';
import { startBot, WITH_ENCODERS } from '../../support/bot.ts';
import { makeProject } from '../../support/project.ts';
import { serviceSkills } from '../../support/services.ts';

const files = {
  ...serviceSkills,
  'handbook/kiln.md': '# Kiln\n\nThe kiln cools for nine hours before anyone opens it.\n',
  'handbook/glaze.md': '# Glaze\n\nCobalt glaze is kept in the locked cupboard.\n',
  'handbook/hours.md': '# Opening hours\n\nOn Saturday the studio is open from ten to two. 发票\n',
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

test.skipIf(!inject('encoders'))(
  'a weekday, words inside files and a request after a form find their skills',
  async () => {
    const handbook = { settings: { roots: ['./handbook'] } };
    const bot = await startBot(
      makeProject({ skills: { doc_search: handbook, file_search: handbook } }, files),
      WITH_ENCODERS,
    );
    const say = async (text) => (await bot.ask(text, { thread: 't' })).text;
    expect(await say('what are the opening hours on Saturday?')).toContain('ten to two');
    expect(await say('which files mention Cobalt?')).toContain('glaze.md');
    expect(await say('find files containing 发票')).toContain('hours.md');
    expect(await say('!file_search')).toContain('needs');
    expect(await say('find files named kiln')).toContain('kiln.md');
  },
);
