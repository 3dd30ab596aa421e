import { z } from 'zod';
import { abridge, plainText } from '../../base/content.ts';
import { digest } from '../../base/json.ts';
import { textOf } from '../../base/template.ts';
import type { Call } from '../../gate/deps.ts';
import { type Planned, reporting, StepRunner, showSteps } from '../../gate/runner.ts';
import { fit } from '../../model/budget.ts';
import { type Frozen, Outcome } from '../../request/record.ts';
import { Stop } from '../../request/step.ts';
import type { Candidate } from '../../routing/routing.ts';
import { bind } from '../bind.ts';
import { callOf } from '../call.ts';
import type { ConversationStep } from '../deps.ts';
import { condense } from './condense.ts';
import { checkBudget } from './limits.ts';
import { type Plan, withinLimit } from './planner.ts';

/** Stands for the skill of a request that has several. */
const PLAN = '(plan)';

const MAX_LABEL_LENGTH = 80;
const CONCLUSION_TOKENS = 100;

/** For calls that were read out of one message. */
export function planOf(top: ConversationStep, picks: Candidate[]): Plan {
  const taskOf = ({ args = {} }: Candidate) => Object.values(args).map(textOf).join(' ');
  return withinLimit(
    top,
    picks.map((pick) => ({ pick: { ...pick, loose: undefined }, task: taskOf(pick) || pick.skill, waits: false })),
  );
}

/** Runs the steps in order, and stops at the first that does not succeed. */
export function runPlan(top: ConversationStep, plan: Plan): Promise<Outcome> {
  top.set({ skill: PLAN });
  return top.run({ kind: 'plan', result: Outcome }, (step) => reporting(step, () => follow(step, plan)));
}

const idOf = (index: number) => `step${index + 1}`;

async function follow(step: ConversationStep, plan: Plan): Promise<Outcome> {
  const { gate } = step.deps;
  const runner = new StepRunner(step);
  async function callAt(index: number, { pick, task, waits }: Plan[number]): Promise<Call> {
    const id = `${idOf(index)}-bind`;
    checkBudget(step, id);
    const data = [
      `The whole request: ${step.text}`,
      ...(waits ? await conclusions(step, task, plan, runner.outcomes) : []),
    ].join('\n');
    const args = await bind(step, pick, { id, text: task, data });
    // A call that the person spelt out needs no confirmation. One that was guessed does.
    return callOf(step, { ...pick, confirm: !pick.exact }, args);
  }
  const steps = plan.map(
    (planned, index): Planned => ({
      id: idOf(index),
      label: `${abridge(planned.task, MAX_LABEL_LENGTH)} (${planned.pick.skill})`,
      uses: planned.waits && index > 0 ? [idOf(index - 1)] : [],
      after: Array.from({ length: index }, (_, at) => idOf(at)),
      async perform() {
        if (!step.child(idOf(index)).hasAttempts) checkBudget(step, idOf(index));
        return gate.call(step, idOf(index), await callAt(index, planned));
      },
    }),
  );
  showSteps(step, steps);

  await step.run({ kind: 'approval', result: z.null() }, async (own) => {
    for (const { pick } of plan) await gate.admit(own, pick.skill);
    const known: [ConversationStep, Frozen][] = [];
    for (const [index, planned] of plan.entries()) {
      const child = step.child(idOf(index), 'call');
      const frozen = planned.waits ? undefined : await preview(child, await callAt(index, planned));
      if (frozen?.approval) known.push([child, frozen]);
    }
    // One card for each set of approvers.
    for (const rule of new Set(known.map(([, { approval }]) => digest(approval))))
      await gate.approveTogether(
        own.child(rule.slice(0, 8)),
        known.filter(([, { approval }]) => digest(approval) === rule),
      );
    return null;
  });

  const failure = await runner.run(steps);
  if (!failure) return runner.conclude(runner.outcomes.flatMap(({ reply }, at) => (plan[at + 1]?.waits ? [] : reply)));
  const left = plan.length - runner.outcomes.length;
  const rest = left > 0 ? [`The ${left === 1 ? 'step' : `${left} steps`} after that did not run.`] : [];
  return { ...failure, reply: [...failure.reply, ...rest] };
}

/**
 * Undefined if the action cannot be prepared yet, as when an earlier step is to make its file. A refusal ends the
 * plan.
 */
async function preview(step: ConversationStep, call: Call): Promise<Frozen | undefined> {
  try {
    return await step.deps.gate.prepare(step, call);
  } catch (error) {
    if (error instanceof Stop && error.outcome.error?.kind === 'not_found') return undefined;
    throw error;
  }
}

/** The latest result is read whole. Those before it are folded into their first lines. */
async function conclusions(step: ConversationStep, task: string, plan: Plan, outcomes: Outcome[]): Promise<string[]> {
  const texts = outcomes.map(({ reply }) => plainText(reply));
  const latest = await condense(step, texts.pop() ?? '', task);
  return [...texts.map((text) => fit(text, CONCLUSION_TOKENS)), latest].map(
    (text, at) => `Result of ${plan[at]?.pick.skill}: ${text}`,
  );
}
