import { existsSync } from 'node:fs';
import { z } from 'zod';
import { visible } from '../../core/base/content.ts';
import { ConfigError } from '../../core/base/errors.ts';
import { BUILT_IN_SKILLS } from '../../core/base/package.ts';
import { openModel } from '../../core/model/open.ts';
import { type Case, readCases, readSkills, routableOf, shuffled } from '../../core/routing/eval/data-set.ts';
import { type Bench, fillableOf, runCases } from '../../core/routing/eval/run.ts';
import { type Scores, SHARES, scoresOf } from '../../core/routing/eval/scores.ts';
import { routable } from '../../core/routing/routable.ts';
import { defaultSettings } from '../../core/skill/registry.ts';
import type { Skill } from '../../core/skill/skill.ts';
import { openGuarded } from '../guard.ts';
import { createRecall, modelServerOf } from '../models.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { progressBar } from '../progress-bar.ts';
import type { CliProject } from '../project.ts';
import { readSetup, registryFileOf, storeOf } from '../project.ts';

interface EvalOptions extends GlobalOptions {
  skills?: string;
  cases?: string;
  examples?: string;
  sample?: string;
  min?: string[];
}

const Bound = z.tuple([z.enum(SHARES), z.string().min(1).transform(Number).pipe(z.number().min(0).max(1))]);

export async function evaluate(options: EvalOptions): Promise<Output> {
  const bounds = (options.min ?? []).map(boundOf);
  const [examples, sample] = [countOf('--examples', options.examples), countOf('--sample', options.sample)];
  if (options.skills && !options.cases) throw new ConfigError('--skills needs --cases.');
  const standsAlone = options.cases && !options.registry && !existsSync(registryFileOf(options));
  const project = standsAlone ? undefined : await openGuarded(options);
  const setup = project ?? readSetup(options);
  const settings = project?.registry ?? defaultSettings();
  for (const problem of project?.catalog.problems ?? []) setup.log.error(problem);

  const { skills, fillable } = options.skills || !project ? skillsInFile(options.skills) : skillsInProject(project);
  const names = skills.map(({ name }) => name);
  const all = options.cases ? readCases(options.cases, names) : project && casesInProject(project);
  const cases = shuffled(all ?? []).slice(0, sample);
  if (cases.length === 0)
    throw new ConfigError(`There are no cases in ${options.cases ?? 'any skill.yaml'}. Add some.`);

  const store = project
    ? await storeOf(project)
    : (await import('../../core/storage/sqlite.ts')).openSqlite(':memory:');
  const server = modelServerOf(setup);
  const bench: Bench = {
    ...settings,
    skills: skills.map((skill) => ({ ...skill, examples: skill.examples.slice(0, examples) })),
    fillable,
    recall: createRecall(setup),
    model: server && (await openModel(server, settings.model, { ...setup, store })),
  };
  const scores = scoresOf(await runCases(bench, cases, progressBar(setup.log)));

  const misses = bounds.filter(([measure, least]) => (scores[measure] ?? -1) < least);
  for (const [measure, least] of misses)
    setup.log.error(`${measure} is ${scores[measure] ?? 'not measured'}, and --min asks for ${least}.`);
  return { json: scores, text: describe(scores), exitCode: misses.length > 0 ? EXIT.failed : EXIT.ok };
}

function skillsInFile(file: string | undefined): Pick<Bench, 'skills' | 'fillable'> {
  const described = file ? readSkills(file) : [];
  const fillable = async (name: string) => described.filter((skill) => skill.name === name).map(fillableOf)[0];
  return { skills: described.map(routableOf), fillable };
}

function skillsInProject({ catalog: { skills } }: CliProject): Pick<Bench, 'skills' | 'fillable'> {
  return { skills: [...skills.values()].map(routable), fillable: async (name) => skills.get(name)?.fillable() };
}

/** The built-in skills' cases count only for a team that has written none. */
function casesInProject({ catalog, registry }: CliProject): Case[] {
  const shipped = (skill: Skill) =>
    skill.folder.startsWith(BUILT_IN_SKILLS) && !skill.override.cases ? (skill.manifest.cases?.length ?? 0) : 0;
  const casesOf = (skip: (skill: Skill) => number) =>
    [...catalog.skills.values()].flatMap((skill) =>
      skill.cases.slice(skip(skill)).map(({ text, args }) => ({
        text,
        skill: skill.name,
        args: args && Object.fromEntries(Object.entries(args).map(([field, value]) => [field, [value]])),
      })),
    );
  const own = casesOf(shipped);
  const strays = registry.routing.out_of_scope_cases.map((text) => ({ text, skill: null }));
  return [...(own.length > 0 ? own : casesOf(() => 0)), ...strays];
}

function boundOf(text: string): z.infer<typeof Bound> {
  const bound = Bound.safeParse(text.includes('=') ? text.split('=') : ['accuracy', text]);
  if (bound.success) return bound.data;
  throw new ConfigError(`--min takes a share from 0 to 1, alone or after one of ${SHARES.join('=, ')}=.`);
}

function countOf(option: string, text: string | undefined): number | undefined {
  if (text !== undefined && !/^\d+$/.test(text)) throw new ConfigError(`${option} takes a whole number.`);
  return text === undefined ? undefined : Number(text);
}

function describe({ confused, misread, ...figures }: Scores): string {
  const rows = Object.entries(figures).map(([name, value]) => `${name.padEnd(21)}${value ?? '-'}`);
  const brief = (text: string) => text.replace(/\s+/g, ' ').slice(0, 80);
  const section = (heading: string, lines: string[]) => (lines.length > 0 ? ['', heading, ...lines] : []);
  const pairs = confused.map(({ expected, got, count, example }) => {
    return `${String(count).padStart(4)}  ${expected ?? '(none)'} → ${got ?? '(none)'}: ${brief(example)}`;
  });
  const readings = misread.map(({ text, args }) => `  ${brief(text)} → ${JSON.stringify(args)}`);
  return visible(
    [
      ...rows,
      ...section('Most confused (expected → ranked first):', pairs),
      ...section('Wrong arguments (case → what was read):', readings),
    ].join('\n'),
  );
}
