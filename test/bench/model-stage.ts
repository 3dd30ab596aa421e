// Four ways to choose a skill, on one sample, with the model at OPENAI_BASE_URL.
// npx jiti test/bench/model-stage.ts FOLDER SAMPLE_SIZE
import { openModel } from '../../core/model/open.ts';
import { choose, chooseSkill, optionOf } from '../../core/routing/choose.ts';
import { routableOf } from '../../core/routing/eval/data-set.ts';
import { SHOWN_TO_MODEL } from '../../core/routing/router.ts';
import { openSqlite } from '../../core/storage/sqlite.ts';
import { openBench, print } from './setup.ts';

const [folder, size] = process.argv.slice(2);
const { setup, skills, cases, recall } = openBench(folder);
const real = await openModel(setup, { timeout: '5m' }, openSqlite(':memory:'));
let tokens = 0;
async function complete(prompt) {
  const answer = await real.complete(prompt);
  tokens += answer.promptTokens;
  return answer;
}
const chooser = { model: { id: real.id, complete }, priority: 'reply' };
const routables = new Map(skills.map((skill) => [skill.name, routableOf(skill)]));

async function contendersFor(text) {
  const { hits } = await recall.recall(skills, text);
  return hits.slice(0, SHOWN_TO_MODEL).map(({ name, examples }) => ({ skill: routables.get(name), examples }));
}
const everySkill = [...routables.values()].map((skill) => optionOf({ skill, examples: [] }));
const ways = {
  'recall alone': async (text) => (await contendersFor(text))[0].skill,
  'model alone, all skills': (text) => choose(chooser, 'skill', text, everySkill),
  'group then skill': async (text) => chooseSkill(chooser, text, await contendersFor(text), {}),
  'one step over the candidates': async (text) => {
    const contenders = (await contendersFor(text)).map((each) => ({ ...each, examples: each.examples.slice(0, 1) }));
    return choose(chooser, 'skill', text, contenders.map(optionOf));
  },
};

const sample = cases.filter(({ skill }) => skill !== null).slice(0, Number(size));
await recall.recall(skills, '');
for (const [way, pick] of Object.entries(ways)) {
  tokens = 0;
  let right = 0;
  const startedAt = performance.now();
  for (const { text, skill } of sample) if ((await pick(text))?.name === skill) right += 1;
  const seconds = (performance.now() - startedAt) / 1000 / sample.length;
  print({ way, right, of: sample.length, prompt_tokens: tokens / sample.length, seconds });
}
recall.close();
