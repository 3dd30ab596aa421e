import { join } from 'node:path';
import { createRecall } from '../../cli/models.ts';
import { readSetup } from '../../cli/project.ts';
import { readCases, readSkills, shuffled } from '../../core/routing/eval/data-set.ts';

/** A folder with skills.json and dev.jsonl, and the recall that the environment asks for. */
export function openBench(folder) {
  const skills = readSkills(join(folder, 'skills.json'));
  const cases = shuffled(
    readCases(
      join(folder, 'dev.jsonl'),
      skills.map(({ name }) => name),
    ),
  );
  const setup = readSetup({});
  return { setup, skills, cases, recall: createRecall(setup) };
}

export const print = (row) => process.stdout.write(`${JSON.stringify(row)}\n`);
