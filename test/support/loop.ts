import { startModelFor } from '../stand-ins/model.ts';
import { startBot } from './bot.ts';
import { builtInsOnly, makeProject, moduleSkill } from './project.ts';
import { serviceSkills } from './services.ts';

/** Every call of it is a line in reads.txt. */
function read(name, input, examples, result, manifest = {}) {
  const run = `run(args) {
    fs.appendFileSync(home('reads.txt'), ['${name}', ...Object.values(args)].join(' ') + '\\n');
    ${result}
  }`;
  const keys = { effect: 'read', allow: ['everyone'], description: name.replace('_', ' '), examples, ...manifest };
  return moduleSkill(name, keys, `input: z.object({ ${input} }), ${run}`);
}

const files = {
  ...serviceSkills,
  ...read(
    'service_status',
    "service: z.enum(['api', 'web', 'worker'])",
    ['status of api', 'is web up'],
    "return { healthy: args.service !== 'worker', version: '1.9.0', replicas: 6 };",
  ),
  ...read(
    'ticket_get',
    'id: z.string().regex(/^OPS-\\d+$/)',
    ['show OPS-1', 'read ticket OPS-2'],
    `if (!fs.existsSync(home(args.id))) throw new SkillError('not_found', 'No such ticket.');
    return fs.readFileSync(home(args.id), 'utf8');`,
  ),
  ...read('payroll_get', '', ['show the payroll'], "return 'Ada earns 91234, account DE02-7788';"),
  ...read('wiki_search', 'query: z.string()', ['search the wiki for leave'], "return 'A page';", { internal: true }),
  ...read('news_search', 'query: z.string()', ['search the news for storms'], "return 'An article';"),
  ...read('page_get', 'url: z.url(), page: z.int().optional()', ['open https://example.com/'], "return 'A page';"),
  ...moduleSkill(
    'note_add',
    { effect: 'write', allow: ['everyone'], examples: [{ text: 'note that it rains', args: { text: 'it rains' } }] },
    `input: z.object({ text: z.string(), day: z.iso.date().optional(), minutes: z.int().optional() }), run(args) {
      if (args.text === 'invalid') throw new SkillError('invalid', 'Use other words.');
      if (args.text === 'stuck') throw new SkillError('permission', 'Locked.');
      fs.appendFileSync(home('effects.txt'), Object.values(args).join(' ') + '\\n');
      return 'Noted';
    }`,
  ),
};

/** A small team, and a model that gives these answers. Its `arguments` are listed by skill, and used up in order, unless `fill` gives them. */
export async function startTeam({ arguments: args = {}, fill, ...answers }, { registry, extra } = {}) {
  const model = await startModelFor({
    arguments(call) {
      if (fill) return fill(call);
      const own = args[/The arguments of "(.+?)"/.exec(call.prompt)[1]] ?? {};
      return Array.isArray(own) ? (own.length > 1 ? own.shift() : own[0]) : own;
    },
    ...answers,
  });
  const project = makeProject({ skills: builtInsOnly(), ...registry }, { ...files, ...extra });
  return {
    bot: await startBot(project, model.env),
    calls: (name) => model.calls.filter((call) => !name || call.name === name),
    effects: () => project.lines('effects.txt'),
    reads: () => project.lines('reads.txt'),
  };
}
