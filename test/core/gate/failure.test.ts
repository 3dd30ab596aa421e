import { expect, test } from 'vitest';
import { serve } from '../../stand-ins/loopback.ts';
import { startModelFor } from '../../stand-ins/model.ts';
import { startBot } from '../../support/bot.ts';
import { makeProject, moduleSkill, noteSkill, yamlSkill } from '../../support/project.ts';

const down = (name, manifest) =>
  moduleSkill(
    name,
    manifest,
    "run() { if (!fs.existsSync(home('up'))) throw new SkillError('unavailable', 'Down.'); return 'Up'; }",
  );

test('after the substitute comes a marked guess, for a skill without effects only, and then a question', async () => {
  const fallback = { unavailable: 'spare' };
  const project = makeProject(
    {},
    {
      ...down('look', { effect: 'pure', fallback }),
      ...down('save', { effect: 'write', fallback }),
      ...down('spare', { effect: 'pure' }),
    },
  );
  const bot = await startBot(project, (await startModelFor({ prose: 'Probably 7.' })).env);
  expect(await bot.ask('!look')).toMatchObject({
    status: 'partial',
    text: expect.stringMatching(/tried spare.*only the model’s guess:\nProbably 7/s),
  });
  const question = await bot.ask('!save');
  expect(question.question.options).toEqual(['again', 'leave']);
  expect(question.text).not.toContain('Probably');
  project.write('up', '');
  expect(await bot.answer(question, 'again')).toMatchObject({ status: 'done', text: 'Up' });
});

test('trying again goes by the card as it was edited', async () => {
  const andThen = "throw new SkillError('unavailable', 'It is down.');";
  const files = {
    ...noteSkill({ fallback: { unavailable: 'spare' } }, { andThen }),
    ...down('spare', { effect: 'pure' }),
  };
  const project = makeProject({}, files);
  const bot = await startBot(project);
  let report = await bot.ask('!note milk');
  for (const value of ['edit text=tea', 'approve', 'again', 'approve']) report = await bot.answer(report, value);
  expect(project.lines('effects.txt')).toEqual(['tea', 'tea']);
});

test('a result with a confidence under a half leads to a question', async () => {
  const bot = await startBot(
    makeProject(
      {},
      moduleSkill('hunch', { effect: 'pure' }, "run: () => ({ status: 'success', confidence: 0.4, data: 'Maybe' })"),
    ),
  );
  expect(await bot.answer(await bot.ask('!hunch'), 'accept')).toMatchObject({ status: 'done', data: 'Maybe' });
  expect((await bot.answer(await bot.ask('!hunch'), 'discard')).status).toBe('cancelled');
});

test('a read is tried again after a passing fault, and not after a refusal', async () => {
  const server = await serve(() => ({ text: 'ok' }));
  const bot = await startBot(makeProject({}, yamlSkill('get', { effect: 'read', http: { url: server.url } })));
  for (const fault of [{ status: 503 }, 'drop']) server.fail(/GET/, fault);
  expect((await bot.ask('!get')).status).toBe('done');
  server.fail(/GET/, { status: 404 });
  expect((await bot.ask('!get')).status).toBe('failed');
  expect(server.requests).toHaveLength(4);
});

test('three failures in a row take a skill out of routing until a trial succeeds, but bad input does not', async () => {
  const picky = moduleSkill(
    'picky',
    { effect: 'pure', patterns: ['pick'] },
    "run() { throw new SkillError('invalid', 'Not so.'); }",
  );
  const project = makeProject({}, { ...down('look', { effect: 'pure', patterns: ['peek'] }), ...picky });
  const bot = await startBot(project);
  const say = async (text) => (await bot.ask(text)).text;
  for (let count = 0; count < 4; count++) expect(await say('pick')).toMatch(/Not so\.\n\(request \S+\)$/);
  expect([await say('peek'), await say('peek')].join()).not.toContain('out of routing');
  expect(await say('peek')).toContain('out of routing');
  project.write('up', '');
  expect(await say('peek')).toContain('leaving it alone');
  bot.clock.ahead = 61_000;
  expect(await say('peek')).toBe('Up\nlook works again, and is back in routing.');
  expect(await say('peek')).toBe('Up');
});

test('a cached result holds for the same arguments, person, words and file, and for its time', async () => {
  const body = `input: z.object({ n: z.string() }), async run({ n }, context) {
    fs.appendFileSync(home('runs.txt'), 'run\\n');
    return n + (n === 'text' ? context.text : '') + fs.readFileSync(await context.files.resolve('a.txt'), 'utf8');
  }`;
  const manifest = { effect: 'pure', cache: '10m', access: { read: ['./files'] } };
  const project = makeProject(
    {},
    {
      ...moduleSkill('slow', manifest, body),
      'files/a.txt': '!',
      ...yamlSkill('bad', { cache: '1m', command: ['true'] }),
    },
  );
  const bot = await startBot(project);
  async function ran(...what) {
    const before = project.lines('runs.txt').length;
    await bot.ask(...what);
    return project.lines('runs.txt').length > before;
  }
  expect([
    await ran('!slow 1'),
    await ran('!slow n=1'),
    await ran('!slow 2'),
    await ran('!slow 1', { user: 'dev' }),
  ]).toEqual([true, false, true, true]);
  expect([await ran('!slow text'), await ran('!slow text'), await ran('!slow n=text')]).toEqual([true, false, true]);
  project.write('files/a.txt', '?!');
  expect(await ran('!slow 1')).toBe(true);
  bot.clock.ahead = 11 * 60_000;
  expect(await ran('!slow 1')).toBe(true);
  expect(bot.core.catalog.problems).toEqual([expect.stringContaining('only a pure or a read skill')]);
});

test('a fallback neither repeats a chain’s effects nor turns a read into a write unasked', async () => {
  const fallback = { unavailable: 'jot' };
  const steps = [
    { id: 'a', skill: 'note', args: { text: 'once' } },
    { id: 'b', skill: 'plain' },
  ];
  const project = makeProject(
    {},
    {
      ...noteSkill({ effect: 'write' }),
      ...moduleSkill('jot', { effect: 'write' }, "run: () => fs.appendFileSync(home('effects.txt'), 'jot\\n')"),
      ...down('plain', { effect: 'pure' }),
      ...down('look', { effect: 'pure', fallback }),
      ...yamlSkill('both', { steps, fallback }),
    },
  );
  const bot = await startBot(project);
  expect(await bot.ask('!both')).toMatchObject({ status: 'failed', text: expect.stringContaining('Noted once') });
  expect((await bot.ask('!look')).status).toBe('needs_approval');
  expect(project.lines('effects.txt')).toEqual(['once']);
});

test('a read that meets a 500 counts as unavailable', async () => {
  const { url } = await serve(() => ({ status: 500 }));
  const look = yamlSkill('look', { effect: 'read', http: { url }, fallback: { unavailable: 'spare' } });
  const bot = await startBot(
    makeProject({}, { ...look, ...moduleSkill('spare', { effect: 'pure' }, "run: () => 'Spare'") }),
  );
  expect(await bot.ask('!look')).toMatchObject({ status: 'done', data: 'Spare' });
});

test('a substitute with effects that drops an argument is shown first', async () => {
  const input = { type: 'object', properties: { env: { type: 'string' } } };
  const files = {
    ...down('flush', { effect: 'write', input, fallback: { unavailable: 'flush_all' } }),
    ...down('flush_all', { effect: 'write' }),
  };
  const bot = await startBot(makeProject({}, files));
  expect((await bot.ask('!flush env=staging')).status).toBe('needs_approval');
});
