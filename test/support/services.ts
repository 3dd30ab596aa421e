import { moduleSkill } from './project.ts';

const service = "service: z.enum(['api', 'web', 'worker'])";
const env = "env: z.enum(['staging', 'prod']).meta({ aliases: { live: 'prod' } })";

function skill(verb, effect, input, examples) {
  const run = `run(args) {
    const line = ['${verb}', ...Object.values(args)].join(' ');
    if (${effect !== 'read'}) fs.appendFileSync(home('effects.txt'), line + '\\n');
    return line;
  }`;
  const manifest = { effect, allow: ['everyone'], description: `${verb} a service`, examples };
  return moduleSkill(`service_${verb}`, manifest, `input: z.object({ ${input} }), ${run}`);
}

/** Skills as a hurried author writes them: no patterns, and examples without `args`. */
export const serviceSkills = {
  ...skill('restart', 'risky', `${service}, ${env}`, ['restart api in prod', 'bounce the staging worker']),
  ...skill('deploy', 'risky', `${service}, ${env}, version: z.string().regex(/^\\d+\\.\\d+\\.\\d+$/)`, [
    'deploy web 1.2.3 to staging',
    'ship api 2.0.0 to prod',
  ]),
  ...skill('logs', 'read', `${service}, ${env}.default('prod')`, ['show the worker logs', 'logs of web in staging']),
  ...moduleSkill(
    'incident_list',
    {
      effect: 'read',
      allow: ['everyone'],
      description: 'List the open incidents',
      examples: ['open incidents', 'any outages'],
    },
    "run: () => 'none'",
  ),
};
