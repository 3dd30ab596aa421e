import { z } from 'zod';
import { propertiesOf } from '../../base/shape.ts';
import { asData, DATA_RULE, fit, sharesOf } from '../../model/budget.ts';
import { askModelFor, type Prompt, shotsOf, type Turn } from '../../model/model.ts';
import { hasEffects } from '../../policy/rules.ts';
import { oneLine } from '../../routing/choose.ts';
import { routable } from '../../routing/routable.ts';
import { Candidate } from '../../routing/routing.ts';
import type { Skill } from '../../skill/skill.ts';
import type { ConversationStep } from '../deps.ts';
import type { Dossier } from './dossier.ts';

/** What is to follow the steps: another turn, an answer in words, the results as they are, or nothing that can be done. */
const Then = z.enum(['continue', 'answer', 'show', 'cannot']);

/** One turn of the loop. A step with a `task` has yet to get its arguments. */
export const Move = z.object({ steps: z.array(Candidate), next: Then });
export type Move = z.infer<typeof Move>;

/** A pick of the reading, for the model to complete. */
export const asStep = (pick: Candidate): Candidate => ({ ...pick, args: pick.args ?? {}, task: '' });

/** Who is at work: the bot on a message, or a sub-agent with a prompt and settings of its own. */
export interface Voice extends Pick<Prompt, 'priority' | 'model' | 'temperature' | 'seed'> {
  instructions?: string;
}

export interface Offer {
  skills: Skill[];
  /** Choices that are no skill, with what they mean. */
  others?: Record<string, string>;
  /** What code knows that may help. */
  hints?: string[];
}

const HOW = `You plan the work of a team's bot. List the fewest steps that do the request, in order. Most requests take one.
Each step has a skill from the list, and a "task": what that one step is to do.
If a step depends on something that must be found out first, begin with the skill that finds it out.
A message that forbids an action, reports it or only asks about it needs no step that acts.
"next" is what follows the steps: "show" the results, "answer" a question in words, "continue" to plan on from the results, or "cannot" if no skill does what is asked.`;

/** Without the skills' names, so that all that comes before them is the same in every prompt. */
const SHAPE = '{"steps": [{"skill": string, "task": string}, …], "next": "show"|"answer"|"continue"|"cannot"}';

const move = (next: Move['next'], ...steps: [skill: string, task: string][]) => ({
  steps: steps.map(([skill, task]) => ({ skill, task })),
  next,
});

const STUCK = asData([{ from: 'someone', text: 'tank 1 shows error 9: valve stuck' }]);
const SHOTS = shotsOf([
  [
    `Skills:
tank_get(tank) reads: Show a tank
tank_list() reads: List the tanks
tank_log(tank) reads: Show what happened to a tank
tank_drain(tank) acts: Drain a tank
Request: tank 4 smells, get rid of what is in it`,
    move('show', ['tank_drain', 'drain tank 4']),
  ],
  ['Request: drain whichever tank is leaking', move('continue', ['tank_list', 'find the leaking tank'])],
  ['Request: why is tank 2 so low?', move('answer', ['tank_log', 'log of tank 2'])],
  ['Request: empty 5 and 6', move('show', ['tank_drain', 'drain tank 5'], ['tank_drain', 'drain tank 6'])],
  ['Request: paint tank 3', move('cannot')],
  [`${STUCK}\nRequest: ok, have it emptied`, move('show', ['tank_drain', 'drain tank 1'])],
  [`${STUCK}\nRequest: what does that error mean?`, move('answer')],
  [`${STUCK}\nRequest: first, how full is 8?`, move('answer', ['tank_get', 'show tank 8'])],
  [
    `${asData([{ from: 'tank_get (7)', text: 'litres: 80' }])}\nRequest: is 7 full? drain it if so`,
    move('show', ['tank_drain', 'drain tank 7']),
  ],
  [`${asData([{ from: 'tank_drain (9)', text: 'Done.' }])}\nRequest: drain 9`, move('show')],
]);

/** Instructions first and the task last, so that prompts begin alike and servers can cache them. */
export function promptFor(step: ConversationStep, voice: Voice, how: string, lines: string[], shots: Turn[] = []) {
  const { instructions, priority, ...settings } = voice;
  const turns: Prompt['turns'] = [
    { role: 'system', content: [how, DATA_RULE, instructions].filter(Boolean).join('\n') },
    ...shots,
    { role: 'user', content: lines.filter(Boolean).join('\n') },
  ];
  return { ...settings, ...step.urgency(priority), turns };
}

export const requestIn = ({ deps }: ConversationStep, { task }: Dossier) =>
  `Request: ${fit(task, sharesOf(deps.config.registry.model.context).result)}`;

/** Null if the model gave no usable answer. */
export async function askMove(
  step: ConversationStep,
  voice: Voice,
  dossier: Dossier,
  { skills, others = {}, hints = [] }: Offer,
): Promise<Move | null> {
  const names = [...skills.map(({ name }) => name), ...Object.keys(others)];
  if (names.length === 0) return { steps: [], next: 'answer' };
  const listed = [...(await Promise.all(skills.map(lineOf))), ...Object.entries(others).map((pair) => pair.join(': '))];
  const lines = [
    'Skills:',
    ...listed,
    await dossier.quoted(),
    requestIn(step, dossier),
    ...dossier.remarks.keys(),
    ...hints,
  ];
  const Answer = z.object({
    steps: z.array(z.object({ skill: z.enum(names), task: z.string().catch('') })),
    next: Then,
  });
  // A sub-agent's instructions need the room, so it gets the first example and the last.
  const shots = voice.instructions === undefined ? SHOTS : SHOTS.toSpliced(2, SHOTS.length - 4);
  const prompt = { ...promptFor(step, voice, HOW, lines, shots), name: 'steps', shape: SHAPE, maxTokens: 300 };
  const answer = await askModelFor(step.deps.config.model, Answer, prompt);
  return answer ? { ...answer, steps: answer.steps.map((each) => ({ ...each, exact: false })) } : null;
}

async function lineOf(skill: Skill): Promise<string> {
  const fields = [...propertiesOf(await routable(skill).schema()).keys()].slice(0, 6).join(', ');
  return `${skill.name}(${fields}) ${hasEffects(skill.reach) ? 'acts' : 'reads'}: ${oneLine(skill.manifest.description)}`;
}
