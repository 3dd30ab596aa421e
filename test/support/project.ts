import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { inject, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { BUILT_IN_SKILLS } from '../../core/base/package.ts';

export function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'skillbot-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** A team's folder, outside the checkout. Objects are written as YAML. */
export function makeProject(registry = {}, files = {}) {
  const home = tempFolder();
  // Compiling the built-in skills anew would take most of a test's time.
  mkdirSync(join(home, '.skillbot'));
  symlinkSync(inject('compiled'), join(home, '.skillbot/compiled'));
  const project = {
    home,
    registry: join(home, 'skills.registry.yaml'),
    write(path, content) {
      mkdirSync(dirname(join(home, path)), { recursive: true });
      const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
      writeFileSync(join(home, path), isRaw ? content : stringify(content));
    },
    /** The lines of a file, or none if it does not exist. */
    lines: (path) =>
      existsSync(join(home, path)) ? readFileSync(join(home, path), 'utf8').split('\n').slice(0, -1) : [],
  };
  for (const [path, content] of Object.entries({ 'skills.registry.yaml': registry, ...files }))
    project.write(path, content);
  return project;
}

/** The files of a skill with an `index.ts`. In `body`, `home(path)` is a path beside the registry. */
export function moduleSkill(name, manifest, body, group = 'team') {
  return {
    [`skills/${group}/${name}/skill.yaml`]: { name, description: `The ${name} skill`, ...manifest },
    [`skills/${group}/${name}/index.ts`]: `import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { defineSkill, SkillError, z } from 'skillbot';
const home = (path: string) => new URL('../../../' + path, import.meta.url);
const until = async (path: string) => { while (!fs.existsSync(home(path))) await sleep(10); };
export default defineSkill({ ${body} });
`,
  };
}

export function yamlSkill(name, manifest, group = 'team') {
  return { [`skills/${group}/${name}/skill.yaml`]: { name, description: `The ${name} skill`, ...manifest } };
}

/** A skill whose effect is one line in effects.txt, so that effects can be counted from outside. */
export function noteSkill(manifest = {}, { name = 'note', andThen = '' } = {}) {
  const body = `input: z.object({ text: z.string() }),
    async run({ text }, context) {
      fs.appendFileSync(home('effects.txt'), text + '\\n');
      ${andThen}
      return 'Noted ' + text;
    }`;
  return moduleSkill(name, manifest, body);
}

/** A risky skill with an enum and a free argument, whose effect is one line in effects.txt. */
export function restartSkill(manifest = {}) {
  const body = `input: z.object({ service: z.string().regex(/^[a-z0-9-]+$/, 'use a-z'), env: z.enum(['staging', 'prod']) }),
    prepare(args) {
      if (args.service === 'database') throw new SkillError('refused', 'Not the database.');
      return { action: args, preview: args.service + ' in ' + args.env };
    },
    run({ service, env }) {
      fs.appendFileSync(home('effects.txt'), service + ' ' + env + '\\n');
      return 'Restarted ' + service + ' in ' + env;
    }`;
  const patterns = ['restart (?<service>\\S+) in (?<env>\\w+)'];
  return moduleSkill('restart', { allow: ['everyone'], slash: 'bounce', patterns, ...manifest }, body);
}

/** For `skills` in a registry, so that a test of routing does not depend on what the other built-in skills say. */
export function builtInsOnly(...kept) {
  const names = readdirSync(BUILT_IN_SKILLS).flatMap((group) => readdirSync(join(BUILT_IN_SKILLS, group)));
  return Object.fromEntries(names.filter((name) => !kept.includes(name)).map((name) => [name, { enabled: false }]));
}
