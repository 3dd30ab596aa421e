import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { yamlSkill } from './project.ts';

/** An invented team, and what its people say. */
export const hotel = parse(readFileSync(new URL('../teams/hotel.yaml', import.meta.url), 'utf8'));

/** Its skills. Each notes its call in calls.jsonl, and does nothing else. */
export const hotelSkills = Object.assign(
  {},
  ...hotel.skills.map(({ name, group, ...manifest }) => ({
    ...yamlSkill(name, { ...manifest, allow: ['everyone'] }, group),
    [`skills/${group}/${name}/index.js`]: `import fs from 'node:fs';
export default { run(args) {
  fs.appendFileSync(new URL('../../../calls.jsonl', import.meta.url), JSON.stringify({ name: '${name}', args }) + '\\n');
  return 'Done.';
} };
`,
  })),
);
