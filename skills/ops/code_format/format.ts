import { join } from 'node:path';
import { type SkillContext, SkillError, z } from 'skillbot';
import { inThread } from './thread.ts';

const MAX_FAULT_LENGTH = 200;

const Answer = z.union([
  z.object({ formatted: z.string() }),
  z.object({ fault: z.string(), line: z.number().optional() }),
]);
const OutOfMemory = z.object({ code: z.literal('ERR_WORKER_OUT_OF_MEMORY') });

/** In a thread of its own: Prettier does not yield, and some inputs keep it busy for minutes. */
export async function format(code: string, parser: string, { folder, signal }: SkillContext): Promise<string> {
  try {
    const answer = Answer.parse(await inThread(join(folder, 'worker.js'), { code, parser }, signal));
    if ('formatted' in answer) return answer.formatted;
    // Prettier follows the cause with its position and an excerpt.
    const cause = answer.fault
      .replace(/\n.*/s, '')
      .slice(0, MAX_FAULT_LENGTH)
      .replace(/\.?( \(\d+:\d+\))?$/, '');
    const lead = answer.line ? `There is a syntax error on line ${answer.line}` : 'Prettier cannot format that';
    throw new SkillError('invalid', `${lead}: ${cause}.`);
  } catch (error) {
    throw OutOfMemory.safeParse(error).success
      ? new SkillError('invalid', 'That code is too complex to format.')
      : error;
  }
}
