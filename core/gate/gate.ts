import { visible } from '../base/content.ts';
import { mapStrings } from '../base/json.ts';
import { Waiting } from '../engine/step.ts';
import { hasEffects } from '../policy/rules.ts';
import { type Frozen, Outcome } from '../request/record.ts';
import type { Step } from '../request/step.ts';
import type { Loaded, Skill } from '../skill/skill.ts';
import { approveTogether } from './approval.ts';
import { admitTo, authorize, load, settleAction } from './authorize.ts';
import { runChain } from './chain.ts';
import type { Call, CallSkill, Cleared, GateDeps, GateStep } from './deps.ts';
import { execute } from './execute.ts';
import { withFallbacks } from './fallback.ts';
import { recordHealth } from './health.ts';
import { attempt, consultLedger } from './ledger.ts';
import { reporting } from './runner.ts';

/** A request that gave up its worker is called back when its turn comes. This is in case that process is gone. */
const THROTTLED_RETRY_MS = 6000;
const CLOSING_RETRY_MS = 1000;

/** The one gate. Whatever wants a skill to run comes through here, as the person who asked. */
export class Gate {
  readonly #deps: GateDeps;

  constructor(deps: GateDeps) {
    this.#deps = deps;
  }

  call(parent: Step, id: string, call: Call): Promise<Outcome> {
    return callSkill(parent.with(this.#deps), id, call);
  }

  /** The skill, if it is on offer and the person may do anything with it. None of its code has run yet. */
  admit(step: Step, name: string): Promise<Skill> {
    return admitTo(step.with(this.#deps), name);
  }

  /** The same, with its body loaded. */
  async open(step: Step, name: string): Promise<Loaded & { skill: Skill }> {
    const skill = await this.admit(step, name);
    return { ...(await load(step.with(this.#deps), skill.load())), skill };
  }

  /** Prepares, checks and freezes the action of a later call, so that it can be approved ahead. */
  async prepare(step: Step, call: Call): Promise<Frozen> {
    return (await settleAction(step.with(this.#deps), call)).frozen;
  }

  /** One card for the actions of several steps that need the same approval. Each step then uses it for its own, once. */
  approveTogether(step: Step, actions: [Step, Frozen][]): Promise<void> {
    return approveTogether(step.with(this.#deps), actions);
  }
}

const callSkill: CallSkill = (parent, id, call) => withFallbacks(parent, id, call, callOnce);

const callOnce: CallSkill = (parent, id, call) =>
  parent.run({ kind: 'call', id, result: Outcome }, (step) =>
    throttled(step, call.skill, () => reporting(step, () => perform(step, call))),
  );

async function perform(step: GateStep, call: Call): Promise<Outcome> {
  for (let news: string[] | undefined; ; ) {
    const known = await consultLedger(step);
    if (known) return { ...known, reply: [...known.reply, ...(news ?? [])] };

    const cleared = await authorize(step, call);
    const { skill, frozen } = cleared;
    const recorded = step.deps.hooks.standIn?.(step.path, frozen);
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
async function runSteps(step: GateStep, cleared: Cleared, call: Call): Promise<Outcome> {
  const { skill, frozen } = cleared;
  // What no card has shown is still a guess in each of its steps.
  const unseen = !frozen.approval && {
    confirm: call.confirm,
    mayLeak: call.mayLeak && !skill.manifest.internal,
    note: frozen.notes?.join('\n'),
  };
  const work = skill.manifest.steps
    ? runChain(step, cleared, (parent, id, inner) => callSkill(parent, id, { ...inner, ...unseen }))
    : step.deps.hooks.runAgent(step, cleared);
  const outcome = step.deps.secrets.mask(await work);
  return { ...outcome, reply: mapStrings(outcome.reply, visible) };
}

async function throttled<T>(step: GateStep, skill: string, work: () => Promise<T>): Promise<T> {
  const { config, throttle } = step.deps;
  if (config.catalog.skills.get(skill)?.makesSteps) return work();
  const ticket = { key: step.requestKey, path: step.path, receivedAt: step.request.receivedAt };
  const leave = await throttle.enter(skill, ticket, step.cancelled);
  if (leave) return work().finally(leave);
  step.report({ progress: `Waiting for its turn: ${skill} is busy.` });
  step.retryAt(step.now() + (throttle.isClosed ? CLOSING_RETRY_MS : THROTTLED_RETRY_MS), { holdsLine: true });
  throw new Waiting();
}

async function timed<T>(step: GateStep, work: () => Promise<T>): Promise<T> {
  const startedAt = performance.now();
  try {
    return await work();
  } finally {
    step.setOwn({ ranMs: (step.record.ranMs ?? 0) + Math.round(performance.now() - startedAt) });
  }
}
