// The same cases against a data set's skills, and against those among 1,000. The model is a stand-in that always knows
// the answer, so its figures are a ceiling. Tokens are counted with a real tokenizer.
// npx jiti test/bench/scale.ts FOLDER TOKENIZER_FOLDER
import { routableOf } from '../../core/routing/eval/data-set.ts';
import { runCases } from '../../core/routing/eval/run.ts';
import { scoresOf } from '../../core/routing/eval/scores.ts';
import { defaultSettings } from '../../core/skill/registry.ts';
import { openBench, print } from './setup.ts';
import { openTokenizer } from './tokens.ts';

const SAMPLE = 1500;
const SYSTEMS = `database,cluster,mail server,firewall,build pipeline,wiki,ticket queue,load balancer,data warehouse,
  chat workspace,code repository,object store,VPN,domain,container registry,search index,message broker,cache,
  monitoring dashboard,staging site,payroll system,customer portal,mobile app,print server,phone system,laptop fleet,
  design library,help desk,newsletter list,status page,log archive,secret vault,test lab,webshop`.split(/,\s*/);
const ACTIONS = `restart,back up,restore,resize,rename,upgrade,audit,lock down,clone,archive,migrate,patch,pause,
  benchmark,document,clean up,hand over,rebuild,inspect,relocate,encrypt,throttle,decommission,provision,
  roll back`.split(/,\s*/);
const PHRASINGS = [
  'X the Y',
  'please X our Y',
  'can you X the Y today',
  'I need to X a Y',
  'we should X that Y now',
  'how do I X the Y',
  'time to X the main Y',
  'would you X my Y',
  'go and X the old Y',
  'help me X this Y',
];

const [folder, tokenizerFolder] = process.argv.slice(2);
const { skills, cases, recall } = openBench(folder);
const { count, countTurns } = openTokenizer(tokenizerFolder);

const invented = SYSTEMS.flatMap((system) =>
  ACTIONS.map((action) => ({
    name: `${action} ${system}`.replaceAll(' ', '_'),
    group: system.replaceAll(' ', '_'),
    description: `${action} the ${system}`,
    examples: PHRASINGS.map((phrasing) => phrasing.replace('Y', system).replace('X', action)),
  })),
);

const answers = new Map(cases.map(({ text, skill }) => [text.trim(), skills.find(({ name }) => name === skill)]));
const oracle = {
  id: 'oracle',
  async complete({ name, turns, schema }) {
    const wanted = answers.get(turns.at(-1).content)?.[name === 'group' ? 'group' : 'name'];
    const answer = schema.properties[name].enum.includes(wanted) ? wanted : 'none';
    const promptTokens = countTurns(turns);
    return { text: JSON.stringify({ [name]: answer }), promptTokens };
  },
};

const asTool = ({ name, description }) => ({
  type: 'function',
  function: { name, description, parameters: { type: 'object', properties: {} } },
});
print({ skills: skills.length, tokens_as_tools: count(JSON.stringify(skills.map(asTool))) });
for (const set of [skills, [...skills, ...invented].slice(0, 1000)]) {
  for (const model of [undefined, oracle]) {
    const bench = { ...defaultSettings(), skills: set.map(routableOf), recall, model, fillable: async () => undefined };
    const { confused: _, misread: __, ...scores } = scoresOf(await runCases(bench, cases.slice(0, SAMPLE), () => {}));
    print({ skills: set.length, model: model?.id ?? null, ...scores });
  }
}
recall.close();
