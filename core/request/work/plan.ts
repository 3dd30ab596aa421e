import { z } from 'zod';
import { abridge, plainText } from '../../content.ts';
import { digest } from '../../json.ts';
import { fit } from '../../memory/budget.ts';
import { approveTogether } from '../approval.ts';
import { admitTo, settleAction } from '../authorize.ts';
import { bind } from '../bind.ts';
import { partOnly } from '../endings.ts';
import type { Call } from '../gate.ts';
import { type Frozen, Outcome } from '../record.ts';
import { type Step, Stop, succeeded } from '../step.ts';
import { showSteps } from './board.ts';
import { condense } from './condense.ts';
import type { Plan } from './planner.ts';
import { checkBudget, type Gate, reporting } from './work.ts';

/** Stands for the skill of a request that has several. */
export const PLAN = '(plan)';

const MAX_LABEL_LENGTH = 80;
const CONCLUSION_TOKENS = 100;

/** Runs the steps in order, and stops at the first that does not succeed. */
export function runPlan(top: Step, plan: Plan, gate: Gate): Promise<Outcome> {
  top.lease.note((draft) => Object.assign(draft, { skill: PLAN }));
  return top.run('plan', Outcome, (step) => reporting(step, () => follow(step, plan, gate)));
}

const idOf = (index: number) => `step${index + 1}`;

async function follow(step: Step, plan: Plan, gate: Gate): Promise<Outcome> {
  showSteps(
    step,
    plan.map(({ pick, task }, at) => ({ id: idOf(at), label: `${abridge(task, MAX_LABEL_LENGTH)} (${pick.skill})` })),
  );
  const outcomes: Outcome[] = [];
  async function callOf(index: number, { pick, task, waits }: Plan[number]): Promise<Call> {
    const id = `${idOf(index)}-bind`;
    checkBudget(step, id);
    const data = [
      `The whole request: ${step.text}`,
      ...(waits ? await conclusions(step, task, plan, outcomes) : []),
    ].join('\n');
    // What the person spelt out is theirs already. What the model proposes is not.
    return {
      skill: pick.skill,
      args: await bind(step, pick, { id, text: task, data }),
      confirm: !pick.exact || step.message.late === 'retracted',
    };
  }

  await step.run('approval', z.null(), async (own) => {
    for (const { pick } of plan) await admitTo(own, pick.skill);
    const known: [Step, Frozen][] = [];
    for (const [index, planned] of plan.entries()) {
      const child = step.child(idOf(index));
      const frozen = planned.waits ? undefined : await preview(child, await callOf(index, planned));
      if (frozen?.approval) known.push([child, frozen]);
    }
    // One card for each set of approvers.
    const rules = new Set(known.map(([, { approval }]) => digest(approval)));
    for (const rule of rules)
      await approveTogether(
        own.child(rule.slice(0, 8)),
        known.filter(([, { approval }]) => digest(approval) === rule),
      );
    return null;
  });

  for (const [index, planned] of plan.entries()) {
    if (planned.waits && outcomes.at(-1)?.data === undefined)
      throw new Stop('failed', `The result of step ${index} is not known, so the rest did not run.`);
    const part = planned.waits ? outcomes.find(({ status }) => status === 'partial') : undefined;
    if (part)
      throw new Stop('failed', `${partOnly(`Step ${outcomes.indexOf(part) + 1}`, part)} So the rest did not run.`);
    if (!step.child(idOf(index)).hasAttempts) checkBudget(step, idOf(index));
    const outcome = await gate(step, idOf(index), await callOf(index, planned));
    const left = plan.length - index - 1;
    if (!succeeded(outcome))
      return {
        ...outcome,
        reply: [
          ...outcome.reply,
          ...(left > 0 ? [`The ${left === 1 ? 'step' : `${left} steps`} after that did not run.`] : []),
        ],
      };
    outcomes.push(outcome);
  }
  return {
    status: outcomes.some(({ status }) => status === 'partial') ? 'partial' : 'done',
    data: outcomes.at(-1)?.data ?? null,
    reply: outcomes.flatMap(({ reply }, at) => (plan[at + 1]?.waits ? [] : reply)),
  };
}

/** Undefined if the action cannot be prepared yet, as when an earlier step is to make its file. A refusal ends the plan. */
async function preview(step: Step, call: Call): Promise<Frozen | undefined> {
  try {
    return (await settleAction(step, call)).frozen;
  } catch (error) {
    if (error instanceof Stop && error.outcome.error?.kind === 'not_found') return undefined;
    throw error;
  }
}

/** The latest result is read whole. Those before it are folded into their first lines. */
async function conclusions(step: Step, task: string, plan: Plan, outcomes: Outcome[]): Promise<string[]> {
  const texts = outcomes.map(({ reply }) => plainText(reply));
  const latest = await condense(step, texts.pop() ?? '', task);
  return [...texts.map((text) => fit(text, CONCLUSION_TOKENS)), latest].map(
    (text, at) => `Result of ${plan[at]?.pick.skill}: ${text}`,
  );
}
