import { visible } from '../content.ts';
import { type JsonObject, mapStrings } from '../json.ts';
import { hasEffects } from '../policy/rules.ts';
import { authorize, type Cleared } from './authorize.ts';
import { execute } from './execute.ts';
import { withFallbacks } from './failure/fallback.ts';
import { recordHealth } from './failure/health.ts';
import { attempt, consultLedger } from './ledger.ts';
import { Outcome } from './record.ts';
import type { Step } from './step.ts';
import { AgentRun } from './work/agent.ts';
import { runChain } from './work/chain.ts';
import { reporting } from './work/work.ts';

export interface Call {
  skill: string;
  args: JsonObject;
  /** An effect that needs no approval needs the requester's word all the same. */
  confirm?: boolean | undefined;
}

/** The one gate. Whatever wants a skill to run comes through here, as the person who asked. */
export function callSkill(parent: Step, id: string, call: Call): Promise<Outcome> {
  return withFallbacks(parent, id, call, pass);
}

function pass(parent: Step, id: string, call: Call): Promise<Outcome> {
  const { catalog, load } = parent.runtime;
  return parent.run(id, Outcome, (step) => {
    const work = () => reporting(step, () => perform(step, call));
    return catalog.skills.get(call.skill)?.makesSteps ? work() : load.inTurn(step, call.skill, work);
  });
}

async function perform(step: Step, call: Call): Promise<Outcome> {
  for (let news: string[] | undefined; ; ) {
    const known = await consultLedger(step);
    if (known) return { ...known, reply: [...known.reply, ...(news ?? [])] };
    const cleared = await authorize(step, call);
    const { skill, frozen } = cleared;
    const recorded = step.runtime.standIn?.(step.path, frozen);
    if (recorded) return recorded;
    if (skill.makesSteps) return timed(step, () => runSteps(step, cleared, call));
    // An approval is used once, so whatever was approved goes through the ledger too.
    if (!hasEffects(frozen.effect) && !frozen.approval) {
      const outcome = await timed(step, () => execute(step, cleared));
      return { ...outcome, reply: [...outcome.reply, ...(await recordHealth(step, cleared, outcome))] };
    }
    await timed(step, () => attempt(step, cleared));
    news ??= await recordHealth(step, cleared, step.record.attempts.at(-1)?.outcome);
  }
}

/** A chain or a sub-agent has no effect of its own. Each of its steps comes back to the gate. */
async function runSteps(step: Step, cleared: Cleared, { confirm }: Call): Promise<Outcome> {
  const work = cleared.skill.manifest.steps
    ? runChain(step, cleared, (parent, id, call) =>
        callSkill(parent, id, { ...call, confirm: confirm && !cleared.frozen.approval }),
      )
    : new AgentRun(step, cleared, callSkill).run();
  const outcome = step.runtime.secrets.mask(await work);
  return { ...outcome, reply: mapStrings(outcome.reply, visible) };
}

async function timed<T>(step: Step, work: () => Promise<T>): Promise<T> {
  const startedAt = performance.now();
  try {
    return await work();
  } finally {
    const ms = Math.round(performance.now() - startedAt);
    step.note((record) => Object.assign(record, { ranMs: (record.ranMs ?? 0) + ms }));
  }
}
