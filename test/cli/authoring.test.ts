import { readFileSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { z } from 'zod';
import { KINDS } from '../../cli/choices.ts';
import { Manifest } from '../../core/skill/manifest.ts';
import { RegistryFile } from '../../core/skill/registry.ts';
import { runCommand, runJson } from '../support/bot.ts';
import { makeProject, yamlSkill } from '../support/project.ts';

test('new writes each kind of skill with a test that passes, and that can fail', async () => {
  const project = makeProject();
  for (const kind of KINDS) expect((await runJson(project, ['new', `my_${kind}`, '--kind', kind])).code).toBe(0);
  expect(await runJson(project, ['check'])).toMatchObject({ code: 0, problems: [] });
  const { code, stdout } = await runCommand(project, ['test']);
  expect([code, stdout]).toEqual([0, expect.stringContaining(`pass ${KINDS.length}`)]);
  project.write('skills/team/my_python/main.py', 'print(\'{"words": 0}\')');
  expect((await runJson(project, ['test', 'my_python'])).code).toBe(1);
  for (const name of ['my_http', 'calculator', 'Bad-Name'])
    expect((await runJson(project, ['new', name])).code).toBe(2);
});

test('check finds what makes routing fail, with the line', async () => {
  const text = { type: 'string' };
  const skill = (name, manifest) =>
    yamlSkill(name, { description: `Feed the ${name} twice`, examples: [name], command: ['true'], ...manifest });
  const project = makeProject(
    {},
    {
      ...skill('ant', { description: 'Handles stuff', examples: [], keywords: ['Picnic'] }),
      ...skill('bee', { description: 'Restart one web service', keywords: ['picnic'], fallback: { timeout: 'cat' } }),
      ...skill('cat', { description: 'Restarts a web service', fallback: { timeout: 'bee', not_found: 'bea' } }),
      ...skill('dog', {
        examples: [{ text: 'walk', args: { a: [] } }, 'what is 1 + 1'],
        patterns: ['walk (?<z>.+)'],
        input: { type: 'object', required: ['a', 'b', 'c', 'd'], properties: { a: text, b: text, c: text, d: text } },
      }),
    },
  );
  const { code, problems, warnings } = await runJson(project, ['check']);
  const matching = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));
  expect(code).toBe(2);
  expect(problems).toEqual(
    matching(
      /bee.skill.yaml:\d+: fallback.timeout: .*bee → cat → bee/,
      /cat.*circular/,
      /cat.*Did you mean "bee"/,
      /dog.*examples.0.args: a: must be string/,
      /dog.*patterns.0: unknown argument "z"/,
    ),
  );
  expect(warnings).toEqual(
    matching(
      /ant.skill.yaml:2: .*too vague/,
      /ant.*no examples/,
      /bee.*"picnic" is also a keyword of ant/,
      /cat.*overlaps.*bee/,
      /dog.*a rule of calculator/,
      /dog.*4 required/,
    ),
  );
});

test.each([
  ['skill', Manifest, 'skills/ops/shell_run/skill.yaml'],
  ['registry', RegistryFile, 'skills.registry.yaml'],
])(
  'the JSON Schema of a %s is current, takes the shipped file, and knows a misspelt key',
  async (name, type, sample) => {
    const schema = z.toJSONSchema(type, { io: 'input', unrepresentable: 'any' });
    await expect(`${JSON.stringify(schema)}\n`).toMatchFileSnapshot(`../../schemas/${name}.json`);
    const validate = new Ajv2020({ strict: false, logger: false }).compile(schema);
    const file = parse(readFileSync(sample, 'utf8'));
    expect([validate(file), validate({ ...file, skils: {} })]).toEqual([true, false]);
  },
);
