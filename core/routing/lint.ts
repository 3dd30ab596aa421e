import { reasonOf } from '../base/errors.ts';
import type { Path } from '../base/json.ts';
import { aliasesOf, coerce, optionsIn, propertiesOf, requiredOf, type Shape } from '../base/shape.ts';
import { spaced, wordsOf } from '../base/words.ts';
import { unknown } from '../base/yaml-file.ts';
import { sharesOf, tokensIn } from '../model/budget.ts';
import type { Catalog } from '../skill/catalog.ts';
import { chainFault } from '../skill/links.ts';
import type { Registry } from '../skill/registry.ts';
import type { Skill } from '../skill/skill.ts';
import { runawayGroupIn } from './backtracking.ts';
import { routable } from './routable.ts';
import { byStrength, ruleMatcher } from './rules.ts';

const MAX_REQUIRED = 3;
const MIN_TELLING_WORDS = 2;
/** The share of their telling words that two descriptions may have in common. */
const MAX_OVERLAP = 0.7;
const EMPTY_WORDS = new Set(
  `a an the of to for and or in on at by with from as is it its this that one any all some various general misc other
  do does handle handles manage manages help helps helper process processes thing things stuff task tasks data tool
  skill utility useful todo description`.split(/\s+/),
);

export interface Remark {
  /** The first is the one whose file the message points at. */
  skills: Skill[];
  message: string;
  /** The skill cannot work as written. */
  fatal: boolean;
}

interface Finding {
  path: Path;
  problem: string;
  fatal?: true;
  other?: Skill;
}

/** Mistakes that no single file shows, or that only make routing worse. Loads every body that is on offer. */
export async function lint(catalog: Catalog, registry: Registry): Promise<Remark[]> {
  const remarks: Remark[] = [];
  for (const skill of [...catalog.skills.values()].filter(({ folder }) => !folder))
    await skill
      .load()
      .catch((error) => remarks.push({ skills: [skill], message: `${skill.name}: ${reasonOf(error)}`, fatal: true }));
  const matchRules = ruleMatcher([...catalog.skills.values()].map(routable));
  const telling = new Map(catalog.all.map((skill) => [skill, tellingWords(skill)]));
  for (const skill of catalog.all.filter(({ folder }) => folder)) {
    const loaded = catalog.skills.has(skill.name)
      ? await Promise.all([skill.load(), ...skill.tools.map((tool) => tool.load())])
          .then(([own]) => own)
          .catch((error) => void remarks.push({ skills: [skill], message: reasonOf(error), fatal: true }))
      : undefined;
    const inChain = loaded && skill.manifest.steps ? await chainFault(skill, catalog) : undefined;
    const findings: Finding[] = [
      ...(inChain ? [{ ...inChain, fatal: true as const }] : []),
      ...wording(skill, telling),
      ...(skill.manifest.agent && loaded ? lengthOf(loaded.instructions, registry) : []),
      ...references(skill, catalog),
      ...runaways(skill, loaded?.body.input),
      ...capturedExamples(skill, matchRules, catalog),
      ...(loaded ? argumentsOf(skill, loaded.body.input) : []),
    ];
    for (const { path, problem, fatal = false, other } of findings) {
      const inRegistry = ['skills', skill.name, ...path];
      const source = catalog.sources.get(skill.folder)?.source;
      const error =
        !source || registry.source.has(inRegistry.slice(0, 3))
          ? registry.source.error(inRegistry, problem)
          : source.error(path, problem);
      remarks.push({ skills: other ? [skill, other] : [skill], message: error.message, fatal });
    }
  }
  return remarks;
}

function* lengthOf(prompt: string, { model }: Registry): Generator<Finding> {
  const needed = Math.ceil((tokensIn(prompt) / sharesOf(model.context).instructions) * model.context);
  if (needed > model.context)
    yield {
      path: ['agent'],
      problem: `the model sees only a part of this prompt. Shorten it, or raise model.context to ${needed}`,
    };
}

function tellingWords({ manifest }: Skill): Set<string> {
  return new Set(
    wordsOf(manifest.description)
      .filter((word) => !EMPTY_WORDS.has(word))
      .map((word) => word.replace(/s$/, '')),
  );
}

function* wording(skill: Skill, telling: Map<Skill, Set<string>>): Generator<Finding> {
  const own = telling.get(skill) ?? new Set();
  if (own.size < MIN_TELLING_WORDS)
    yield { path: ['description'], problem: 'this is too vague to route by. Say what it does, and to what' };
  if (skill.examples.length === 0)
    yield { path: ['examples'], problem: 'there are no examples, so the bot will often have to ask. Add about five' };
  const keywords = (each: Skill) => (each.manifest.keywords ?? []).map(spaced);
  for (const [other, words] of telling) {
    if (other === skill) break;
    if (skill.manifest.conflicts_with?.includes(other.name) || other.manifest.conflicts_with?.includes(skill.name))
      continue;
    const common = [...own].filter((word) => words.has(word)).length;
    if (common > MAX_OVERLAP * (own.size + words.size - common)) {
      yield {
        path: ['description'],
        other,
        problem: `this overlaps with the description of ${other.name}. Tell them apart, or use conflicts_with`,
      };
    }
    const shared = keywords(skill).find((keyword) => keywords(other).includes(keyword));
    if (shared)
      yield {
        path: ['keywords'],
        other,
        problem: `"${shared.trim()}" is also a keyword of ${other.name}. Keep it on one, or use conflicts_with`,
      };
  }
}

function* runaways({ patterns }: Skill, input: Shape | undefined): Generator<Finding> {
  const inSchema = [...propertiesOf(input?.schema ?? {})].flatMap(([name, { pattern, format }]) =>
    typeof pattern === 'string' && !format ? { path: ['input', 'properties', name, 'pattern'], source: pattern } : [],
  );
  for (const { path, source } of [
    ...patterns.map(({ source }, at) => ({ path: ['patterns', at], source })),
    ...inSchema,
  ]) {
    const group = runawayGroupIn(source);
    const problem = `${group} can match one text in very many ways, so an ordinary message can take too long. Use one repetition, such as [\\w ]+`;
    if (group) yield { path, fatal: true, problem };
  }
}

function referencesOf({ manifest }: Skill): [Path, string][] {
  const under = (path: Path, names: object = {}) =>
    Object.entries(names).map(([key, name]): [Path, string] => [[...path, key], name]);
  return [
    ...under(['fallback'], manifest.fallback),
    ...under(['requires', 'skills'], manifest.requires?.skills),
    ...under(['conflicts_with'], manifest.conflicts_with),
    ...under(['next'], manifest.next && { skill: manifest.next.skill }),
  ];
}

function* references(skill: Skill, { all, skills, withheld }: Catalog): Generator<Finding> {
  const known = [...skills.keys(), ...withheld.keys()];
  /** The way from a skill back to this one, over references of one kind. */
  function wayBack(name: string, kind: PropertyKey | undefined, seen: string[]): string[] | undefined {
    if (name === skill.name) return [...seen, name];
    const next = seen.includes(name) ? undefined : all.find((each) => each.name === name);
    const onward = next ? referencesOf(next).filter(([path]) => path[0] === kind) : [];
    return onward.map(([, target]) => wayBack(target, kind, [...seen, name])).find(Boolean);
  }
  for (const [path, name] of referencesOf(skill)) {
    if (!known.includes(name)) yield { path, fatal: true, problem: unknown('skill', name, known) };
    const circle =
      path[0] === 'conflicts_with' || path[0] === 'next' ? undefined : wayBack(name, path[0], [skill.name]);
    if (circle) yield { path, fatal: true, problem: `this is circular (${circle.join(' → ')}). Remove one link` };
  }
}

/** An example that another skill's rule takes will never reach its own. */
function* capturedExamples(
  skill: Skill,
  matchRules: ReturnType<typeof ruleMatcher>,
  { skills }: Catalog,
): Generator<Finding> {
  for (const [index, { text }] of skills.has(skill.name) ? skill.examples.entries() : []) {
    const matches = matchRules(text);
    const own = matches.find((match) => match.skill.name === skill.name);
    const other = skills.get(
      matches.find((match) => own && match !== own && byStrength(match, own) <= 0)?.skill.name ?? '',
    );
    if (other)
      yield {
        path: ['examples', index],
        other,
        problem: `a rule of ${other.name} matches this too. Reword it, or raise the priority`,
      };
  }
}

function* argumentsOf({ manifest, patterns }: Skill, { schema, check }: Shape): Generator<Finding> {
  const fields = [...propertiesOf(schema).keys()];
  const required = requiredOf(schema);
  if (required.length > MAX_REQUIRED) {
    yield {
      path: ['input'],
      problem: `${required.length} required arguments are more than ${MAX_REQUIRED}. Give some a default, or split the skill`,
    };
  }
  for (const [name, field] of propertiesOf(schema)) {
    const listed = optionsIn(field);
    const stray = aliasesOf(field).find(([, value]) => !listed.includes(`${value}`));
    if (stray)
      yield {
        path: ['input', 'properties', name, 'aliases'],
        fatal: true,
        problem: unknown('value', `${stray[1]}`, listed),
      };
  }
  for (const list of ['examples', 'cases'] as const) {
    for (const [index, example] of (manifest[list] ?? []).entries()) {
      const args = typeof example === 'string' ? {} : (example.args ?? {});
      const checked = check(coerce(args, schema));
      // An example may leave arguments to be asked for.
      const wrong = checked.ok ? undefined : checked.problems.find(({ field }) => Object.hasOwn(args, field));
      const stranger = Object.keys(args).find((name) => !fields.includes(name));
      const problem = stranger
        ? unknown('argument', stranger, fields)
        : wrong && `${wrong.message}. Correct the example or the schema`;
      if (problem) yield { path: [list, index, 'args'], fatal: true, problem };
    }
  }
  for (const [index, { source }] of patterns.entries()) {
    const stranger = [...source.matchAll(/\(\?<(\w+)>/g)].find(([, name = '']) => !fields.includes(name))?.[1];
    if (stranger) yield { path: ['patterns', index], fatal: true, problem: unknown('argument', stranger, fields) };
  }
}
