import { expect, inject, test } from 'vitest';
import { startModel } from '../stand-ins/model.ts';
import { runCommand, runJson, WITH_ENCODERS } from '../support/bot.ts';
import { makeProject, tempFolder, yamlSkill } from '../support/project.ts';

const THINGS = [
  'printer',
  'router',
  'laptop',
  'monitor',
  'scanner',
  'projector',
  'keyboard',
  'webcam',
  'tablet',
  'headset',
];
const skills = THINGS.flatMap((thing) =>
  ['repair', 'order'].map((verb) => ({
    name: `${verb}_${thing}`,
    group: verb,
    description: `${verb} a ${thing}`,
    examples: [`${verb} the ${thing}`, `please ${verb} my ${thing}`],
  })),
);
// Words settle the first of each three. The second fits two skills, and the third none.
const cases = THINGS.flatMap((thing) => [
  { text: `please repair the ${thing}`, skill: `repair_${thing}` },
  { text: `my ${thing} please`, skill: `order_${thing}` },
  { text: `zzz ${thing.length} qqq ${THINGS.indexOf(thing)}`, skill: null },
]);
const jsonl = (rows) => rows.map((row) => JSON.stringify(row)).join('\n');

function setUp(files = {}) {
  const { home } = makeProject({}, { 'skills.json': JSON.stringify(skills), 'cases.jsonl': jsonl(cases), ...files });
  const args = ['eval', '--skills', `${home}/skills.json`, '--cases', `${home}/cases.jsonl`];
  const elsewhere = { home: tempFolder() };
  return { args, elsewhere, run: (extra = [], env = {}) => runJson(elsewhere, [...args, ...extra], env) };
}

const optionsOf = ({ name, schema }) => schema.properties[name].enum;

test('scores a data set with no registry, and names the confused pairs', async () => {
  const wrong = { text: 'please order the printer', skill: 'repair_webcam' };
  const stray = { text: 'please order my tablet', skill: null };
  const { run } = setUp({
    'cases.jsonl': `\ufeff${jsonl([cases[0], cases[3], wrong, stray, cases[2]]).replaceAll('\n', '\r\n')}\r\n\r\n`,
  });
  expect(await run()).toEqual({
    code: 0,
    cases: 5,
    misread: [],
    done: 0.6667,
    top1: 0.6667,
    top5: 0.6667,
    accuracy: 0.6667,
    out_of_scope_recall: 0.5,
    auto_share: 0.6667,
    auto_precision: 0.5,
    args_accuracy: null,
    model_calls: 0,
    prompt_tokens: 0,
    p50_ms: expect.any(Number),
    confused: expect.arrayContaining([
      { expected: 'repair_webcam', got: 'order_printer', count: 1, example: wrong.text },
    ]),
  });
  expect([(await run(['--min', '0.6'])).code, (await run(['--min', 'auto_precision=0.6'])).code]).toEqual([0, 1]);
});

test('a capable model settles what recall cannot, and is not asked about the rest', async () => {
  const model = await startModel((call) => {
    const wanted = cases.find(({ text }) => text === call.messages.at(-1).content).skill ?? 'none';
    return { [call.name]: optionsOf(call).find((option) => wanted.startsWith(option)) };
  });
  const { run } = setUp();
  expect(await run()).toMatchObject({ accuracy: 1, auto_share: 0.5 });
  const scores = await run([], model.env);
  expect(scores).toMatchObject({ auto_share: 1, auto_precision: 1, out_of_scope_recall: 1 });
  expect(scores.model_calls).toBeCloseTo(model.calls.length / 30, 3);
  expect(scores.prompt_tokens).toBeCloseTo((100 * model.calls.length) / 30, 3);
  expect(model.calls.filter((call) => call.messages.at(-1).content.startsWith('please repair'))).toEqual([]);
  expect(Math.max(...model.calls.map((call) => optionsOf(call).length))).toBeLessThanOrEqual(11);
});

test.each([
  ['says none', (call) => ({ [call.name]: 'none' })],
  ['talks nonsense', () => 'As a language model'],
  ['is down', undefined],
])('a model that %s leaves routing no worse', async (_, answer) => {
  const model = await startModel(...(answer ? [answer] : []));
  expect(await setUp().run([], model.env)).toMatchObject({
    accuracy: 1,
    auto_share: 0.5,
    auto_precision: 1,
    out_of_scope_recall: 1,
  });
  expect(model.calls).not.toEqual([]);
});

test.skipIf(!inject('encoders'))('a model that always takes the first option leaves routing no worse', async () => {
  const model = await startModel((call) => ({ [call.name]: optionsOf(call)[0] }));
  const { run } = setUp();
  const { accuracy, auto_precision, out_of_scope_recall } = await run([], WITH_ENCODERS);
  expect(await run([], { ...WITH_ENCODERS, ...model.env })).toMatchObject({
    accuracy,
    auto_precision,
    out_of_scope_recall,
  });
  expect(model.calls).not.toEqual([]);
});

test('scores arguments, for cases that bring their own tools', async () => {
  const properties = { city: { type: 'string' }, days: { type: 'integer', optional: true }, units: { type: 'string' } };
  const tools = [
    {
      name: 'weather.get',
      description: 'Get the weather',
      parameters: { type: 'object', properties, required: ['city'] },
    },
  ];
  const row = (city) => ({
    text: `weather in ${city} for the coming pair of days`,
    tools,
    skill: 'weather.get',
    args: { city: [city], days: [2], units: ['', 'C'] },
  });
  const model = await startModel(() => ({ city: 'new york', days: '2', units: null }));
  const { run } = setUp({ 'cases.jsonl': jsonl([row('New York'), row('Oslo')]) });
  expect(await run()).toMatchObject({ top1: 1, args_accuracy: 0, done: 0 });
  expect((await run()).misread.map(({ args }) => args.city).toSorted()).toEqual(['New York', 'Oslo']);
  // The reading has the city, and the model only adds to it.
  expect(await run([], model.env)).toMatchObject({ top1: 1, args_accuracy: 1 });
});

test.each([
  [{ 'cases.jsonl': `${jsonl([cases[0]])}\n{"text": oops}` }, [], 'cases.jsonl:2: not valid JSON'],
  [{ 'cases.jsonl': jsonl([{ text: 'x', skill: 'gone' }]) }, [], 'cases.jsonl:1: there is no skill gone'],
  [{ 'skills.json': JSON.stringify([skills[0], skills[0]]) }, [], 'two skills are called'],
  [{}, ['--min', '95'], '--min takes a share'],
])('bad input is named: %#', async (files, extra, message) => {
  const { args, elsewhere } = setUp(files);
  expect(await runCommand(elsewhere, [...args, ...extra])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
});

test('a team’s own cases are scored without those of the built-in skills', async () => {
  const disk = yamlSkill('disk', {
    command: ['df'],
    examples: ['how full are the disks'],
    cases: ['are the disks full'],
  });
  const project = makeProject({ routing: { out_of_scope_cases: ['sing a song'] } }, disk);
  expect(await runJson(project, ['eval'])).toMatchObject({ cases: 2, top1: 1, out_of_scope_recall: 1 });
});
