// TOKENIZER=FOLDER npm run bench -- context
// The model is scripted, so that both ways take the same steps and only their prompts differ.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { move, startModelFor } from '../stand-ins/model.ts';
import { startBot, WITH_ENCODERS } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';
import { print } from './setup.ts';
import { openTokenizer } from './tokens.ts';

const { count, countTurns } = openTokenizer(process.env.TOKENIZER);
const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const registry = parse(read('skills.registry.yaml'));
const TASK = 'find the file about architecture, read it, summarise it, and archive it';
const SUMMARY =
  'A request is one stored record that any worker can take up. Effects are entered in a ledger before they run. So a crash repeats nothing.';

async function scripted(answers) {
  const spent = [];
  const model = await startModelFor(
    new Proxy(answers, {
      get: (_, name) => (call) => {
        const answer = answers[name](call);
        const prompt = countTurns(call.messages);
        spent.push({ prompt, total: prompt + count(JSON.stringify(answer)), room: call.max_tokens });
        return answer;
      },
    }),
  );
  return { model, spent };
}

/** One loop in which the model sees every tool and all that has happened, and writes the summary itself. */
async function oneLoop({ catalog }, document) {
  const tools = [];
  for (const skill of catalog.skills.values()) {
    const parameters = (await skill.load()).body.input.schema;
    tools.push({ name: skill.name, description: skill.manifest.description, parameters });
  }
  const history = [{ content: JSON.stringify(tools) }, { content: TASK }];
  const exchanges = [
    ['file_search {"query":"architecture"}', 'architecture.md'],
    ['file_read {"path":"architecture.md"}', document],
    ['file_move {"path":"architecture.md","folder":"archive/project_docs/2026/12"}', 'Moved'],
    [SUMMARY, ''],
  ];
  return exchanges.reduce((total, [said, result]) => {
    history.push({ content: said });
    const sum = total + countTurns(history);
    history.push({ content: result });
    return sum;
  }, 0);
}

test.for([1500, 6000, 24_000])('search, read, summarise and archive a document of %i characters', async (length) => {
  const document = ['architecture', 'configuration', 'writing-skills', 'routing', 'built-in-skills']
    .map((page) => read(`docs/${page}.md`))
    .join('\n')
    .slice(0, length);
  const steps = ['file_search', 'file_read', 'summarize', 'doc_archive'];
  const { model, spent } = await scripted({
    steps: ({ prompt }) =>
      prompt.includes(TASK) ? move('show', ...steps.map((skill, at) => [skill, TASK.split(', ')[at]])) : move('answer'),
    stance: ({ prompt }) => ({ stance: prompt.includes('Action: doc_archive') ? 'request' : 'other' }),
    arguments: ({ prompt }) =>
      prompt.includes('"file_search"') ? { query: 'architecture' } : { path: 'architecture.md' },
    result: () => ({ summary: SUMMARY, category: 'project_docs' }),
    prose: () => SUMMARY,
    group: () => ({ group: 'none', reason: '' }),
    skill: () => ({ skill: 'none', reason: '' }),
  });
  const bot = await startBot(makeProject(registry, { 'files/architecture.md': document }), {
    ...model.env,
    ...WITH_ENCODERS,
  });
  let report = await bot.ask(TASK);
  if (report.question) report = await bot.answer(report, 'approve');
  expect(report.text).toContain('archive/project_docs');
  const [ours, loop] = [spent.reduce((sum, { total }) => sum + total, 0), await oneLoop(bot.core, document)];
  const largest = Math.max(...spent.map(({ prompt, room }) => prompt + room));
  print({
    document_tokens: count(document),
    calls: spent.length,
    tokens: ours,
    one_loop: loop,
    ratio: ours / loop,
    largest,
  });
});

test('the prompt at turn 20 and at turn 100 of a thread', async () => {
  const { model, spent } = await scripted({
    steps: () => move('answer'),
    prose: () => SUMMARY,
    group: () => ({ group: 'none', reason: '' }),
    skill: () => ({ skill: 'none', reason: '' }),
  });
  const bot = await startBot(makeProject(registry), model.env);
  const sizes = [];
  for (let turn = 1; turn <= 100; turn++) {
    const question = `why do zebras of herd ${100 + turn} have stripes?`;
    expect((await bot.ask(question, { thread: 'long' })).text).toContain(SUMMARY);
    sizes[turn] = spent[model.calls.findIndex(({ stream, prompt }) => stream && prompt.endsWith(question))].prompt;
  }
  print({ turn_20: sizes[20], turn_100: sizes[100], largest: Math.max(...sizes.slice(1)) });
});
