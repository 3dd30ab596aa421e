import { createHash } from 'node:crypto';
import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { milliseconds } from '../base/duration.ts';
import { digest, type JsonObject } from '../base/json.ts';
import { BUILT_IN_SKILLS } from '../base/package.ts';
import type { Shape } from '../base/shape.ts';
import { secretsIn } from '../base/template.ts';
import { within } from '../policy/files.ts';
import { type ArgumentRule, type Effect, hasEffects, type Rule, rulesIn, strongest } from '../policy/rules.ts';
import type { Body } from './bodies/body.ts';
import type { Learned } from './learned.ts';
import { compilePattern, type Manifest } from './manifest.ts';
import type { Override } from './registry.ts';

export interface Example {
  text: string;
  args?: JsonObject | undefined;
}

export interface Fillable {
  name: string;
  description: string;
  instructions: string;
  examples: Example[];
  input: Shape;
}

export interface Loaded {
  body: Body;
  instructions: string;
  /** Changes with any of the skill's files or settings. */
  revision: string;
}

export interface SkillSources {
  folder: string;
  /** For a skill without a folder, the text of its functions. */
  code?: string[] | undefined;
  own: Manifest;
  override: Override | undefined;
  learned: Learned | undefined;
}

const asExample = (example: string | Example): Example => (typeof example === 'string' ? { text: example } : example);

/** A skill's `skill.yaml` with the operator's keys laid over it, and its body on demand. */
export class Skill {
  readonly folder: string;
  readonly manifest: Omit<Manifest, 'approval'> & Override & Pick<Manifest, 'description'>;
  /** What the registry alone says. Only this can waive an approval. */
  readonly override: Override;
  /** The operator's rules by argument, in order. */
  readonly rules: ArgumentRule[];
  /** The entries of the operator's settings that have an `allow` or an `approval` of their own. */
  readonly entries: Rule[];
  readonly name: string;
  readonly group: string;
  readonly effect: Effect;
  readonly allow: string[];
  readonly timeoutMs: number;
  readonly settings: JsonObject;
  readonly examples: Example[];
  /** Messages that should reach this skill, and that routing has not seen. */
  readonly cases: Example[];
  readonly patterns: RegExp[];
  /** Whether it is a chain or a sub-agent. */
  readonly makesSteps: boolean;
  /** The skills that it names, once the catalog has linked them. */
  parts: Skill[] = [];
  /** Skills that only this sub-agent can call. */
  tools: Skill[] = [];
  readonly #code: string[] | undefined;
  readonly #open: () => Promise<Omit<Loaded, 'revision'>>;
  #loaded: Loaded | undefined;

  constructor(
    { folder, code, own, override = {}, learned }: SkillSources,
    open: () => Promise<Omit<Loaded, 'revision'>>,
  ) {
    this.settings = { ...own.settings, ...override.settings };
    const manifest = Object.assign({}, own, override, { settings: this.settings });
    this.folder = folder;
    this.#code = code;
    this.manifest = manifest;
    this.override = override;
    this.rules = override.rules ?? [];
    this.entries = rulesIn(override.settings).map(({ rule }) => rule);
    this.name = manifest.name;
    this.group = manifest.group ?? basename(dirname(folder));
    this.makesSteps = Boolean(manifest.steps ?? manifest.agent);
    this.effect = this.makesSteps ? 'pure' : (manifest.effect ?? 'risky');
    this.allow = manifest.allow ?? [this.effect === 'pure' ? 'everyone' : 'admin'];
    this.timeoutMs = milliseconds(manifest.timeout ?? '30s');
    this.examples = [...(manifest.examples ?? []), ...(learned?.examples ?? [])].map(asExample);
    this.cases = [...(manifest.cases ?? []), ...(learned?.cases ?? [])].map(asExample);
    this.patterns = (manifest.patterns ?? []).map(compilePattern);
    this.#open = open;
  }

  get callees(): string[] {
    const { steps = [], agent } = this.manifest;
    return [...[...steps, agent?.first, agent?.last].flatMap((call) => call?.skill ?? []), ...(agent?.skills ?? [])];
  }

  /** The strongest effect that calling it can lead to. */
  get reach(): Effect {
    return [...this.parts, ...this.tools].map((part) => part.reach).reduce(strongest, this.effect);
  }

  get isBuiltIn(): boolean {
    return this.folder !== '' && within([BUILT_IN_SKILLS], this.folder);
  }

  get secretNames(): string[] {
    return [...(this.manifest.access?.secrets ?? []), ...secretsIn(this.settings)];
  }

  async load(): Promise<Loaded> {
    return this.#loaded ?? this.reload();
  }

  /** The shape of its arguments. Undefined if its code does not load, which whoever calls it is told. */
  input(): Promise<Shape | undefined> {
    return this.load().then(
      ({ body }) => body.input,
      () => undefined,
    );
  }

  /** What the model is shown when it fills in the arguments. */
  async fillable(): Promise<Fillable> {
    const { body, instructions } = await this.load();
    return { ...this.manifest, examples: this.examples, input: body.input, instructions };
  }

  /** Looks at the disk again, so that the code that runs is the code that the revision names. */
  async reload(): Promise<Loaded> {
    const revision = digest([this.manifest, this.#code ?? (await fingerprint(this.folder))]);
    if (this.#loaded?.revision !== revision) this.#loaded = { ...(await this.#open()), revision };
    return this.#loaded;
  }
}

/** A sub-agent's own tool is called `agent:tool`. */
export function findSkill(skills: Map<string, Skill>, name: string): Skill | undefined {
  return skills.get(name) ?? skills.get(name.split(':')[0] ?? '')?.tools.find((tool) => tool.name === name);
}

/** Whether calling it can have an effect. An unknown skill is taken to. */
export const mayAct = (skills: Map<string, Skill>, name = '') => hasEffects(findSkill(skills, name)?.reach ?? 'risky');

/** Folders that tools fill, and that are not the skill's own files. */
export const isGenerated = (name: string) => /^(\.|node_modules$|__pycache__$)/.test(name);

async function fingerprint(path: string): Promise<unknown> {
  const found = await stat(path).catch(() => undefined);
  if (found?.isFile())
    return createHash('sha256')
      .update(await readFile(path))
      .digest('hex');
  if (!found?.isDirectory()) return null;
  const entries = await readdir(path, { withFileTypes: true });
  const names = entries.filter((entry) => entry.isFile() || !isGenerated(entry.name)).map((entry) => entry.name);
  return Promise.all(names.sort().map(async (name) => [name, await fingerprint(join(path, name))]));
}

export interface Offer {
  /** The skills on offer, by name. */
  skills: Map<string, Skill>;
  /** For each skill that exists but is not on offer, the reason. */
  withheld: Map<string, string>;
}
