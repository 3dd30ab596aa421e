import { z } from 'zod';
import { line } from '../base/content.ts';
import { markdown } from '../base/markdown.ts';
import { propertiesOf } from '../base/shape.ts';
import { fit } from '../model/budget.ts';
import { hasEffects } from '../policy/rules.ts';
import { type Outcome, succeeded } from '../request/record.ts';
import { Stop } from '../request/step.ts';
import type { Call, CallSkill, GateStep } from './deps.ts';

const SURE_ENOUGH = 0.5;
const MAX_TRIES = 3;
const ANSWER_WITHIN_MS = 3_600_000;
const GUESS = `A tool failed to answer this. Give your best guess from general knowledge, in at most three sentences.
Say so if you cannot know. Claim no action.`;

/** Calls the skill. Where it declares a fallback for its failure: a substitute, then a guess, then a question. */
export async function withFallbacks(parent: GateStep, id: string, asked: Call, pass: CallSkill): Promise<Outcome> {
  for (let tries = 1, call = asked; ; tries++) {
    const own = tries === 1 ? id : `${id}-${tries}`;
    const outcome = await pass(parent, own, call);
    // The card may have been edited.
    call = { ...call, args: parent.child(own).record.frozen?.given ?? call.args };
    if (outcome.status !== 'failed') return confirmed(parent, own, asked.skill, outcome);
    // Starting a chain afresh, or something in its place, would repeat the effects that it has had.
    if (parent.child(own).descendants.some(({ attempts }) => attempts.length > 0)) return outcome;
    const plan = await parent.run({ kind: 'other', id: `${own}-recovery`, result: Recovery }, (step) =>
      recoveryFor(step, call, outcome),
    );
    if (!plan) return outcome;

    // An effect is shown first if it stands in for a read, or drops an argument.
    const dropsSome = Object.keys(plan.substitute?.args ?? {}).length < Object.keys(call.args).length;
    const confirm = asked.confirm || plan.mayGuess || dropsSome;
    const second =
      plan.substitute &&
      (await pass(parent, `${own}-fallback`, { ...asked, ...plan.substitute, confirm, isNamed: false }));
    const reply = second
      ? [...outcome.reply, `I tried ${plan.substitute?.skill} in its place:`, ...second.reply]
      : outcome.reply;
    if (second && second.status !== 'failed')
      return confirmed(parent, `${own}-fallback`, asked.skill, { ...second, reply });

    // A guess is for a person to read. No later step may build on it.
    const guess =
      plan.mayGuess && parent.path === ''
        ? await parent.run({ kind: 'model', id: `${own}-guess`, result: z.string() }, guessAnswer)
        : '';
    if (guess)
      return {
        status: 'partial',
        confidence: 0,
        reply: [...reply, line`${{ strong: 'This is only the model’s guess:' }}`, ...markdown(guess)],
      };
    const again =
      tries < MAX_TRIES &&
      (await decide(parent, `${own}-again`, [...reply, 'Shall I try again?'], ['again', 'leave'])) === 'again';
    if (!again) return { ...(second ?? outcome), reply };
  }
}

const Recovery = z
  .object({
    substitute: z.object({ skill: z.string(), args: z.record(z.string(), z.json()) }).nullable(),
    mayGuess: z.boolean(),
  })
  .nullable();

/** The substitute gets those of the arguments that it takes. */
async function recoveryFor({ deps }: GateStep, call: Call, { error }: Outcome): Promise<z.infer<typeof Recovery>> {
  const { skills } = deps.config.catalog;
  const failed = skills.get(call.skill);
  const name = new Map(Object.entries(failed?.manifest.fallback ?? {})).get(error?.kind ?? '');
  if (!failed || !name) return null;
  const input = await skills.get(name)?.input();
  const fields = propertiesOf(input?.schema ?? {});
  const args = Object.fromEntries(Object.entries(call.args).filter(([field]) => fields.has(field)));
  return { substitute: input ? { skill: name, args } : null, mayGuess: !hasEffects(failed.reach) };
}

async function guessAnswer(step: GateStep): Promise<string> {
  const turns = [
    { role: 'system' as const, content: GUESS },
    { role: 'user' as const, content: fit(step.text, 1000) },
  ];
  const answer = await step.deps.config.model?.complete({
    name: 'guess',
    turns,
    maxTokens: 200,
    ...step.urgency('reply'),
  });
  return answer?.text ?? '';
}

/** A result that its skill is unsure of counts only once the person has seen it. */
async function confirmed(parent: GateStep, id: string, skill: string, outcome: Outcome): Promise<Outcome> {
  if (!succeeded(outcome) || (outcome.confidence ?? 1) >= SURE_ENOUGH) return outcome;
  const body = [`${skill} is not sure of this result:`, ...outcome.reply, 'Shall I go with it?'];
  if ((await decide(parent, `${id}-unsure`, body, ['accept', 'discard'])) === 'accept') return outcome;
  const undone = parent.child(id).hasAttempts ? ' It did run, and this does not undo it.' : '';
  return { status: 'cancelled', reply: [`I set the result of ${skill} aside.${undone}`] };
}

/** Empty if no answer came, or the request was cancelled. */
async function decide(parent: GateStep, id: string, body: Outcome['reply'], options: string[]): Promise<string> {
  const question = {
    kind: 'choice',
    topic: id,
    body,
    options,
    expiresMs: ANSWER_WITHIN_MS,
  } as const;
  try {
    return await parent.run(
      { kind: 'question', id, result: z.string() },
      async (step) => (await step.ask(question)).last.value,
    );
  } catch (error) {
    if (error instanceof Stop) return '';
    throw error;
  }
}
