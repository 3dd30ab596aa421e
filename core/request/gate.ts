import { z } from 'zod';
import { JsonObject } from '../json.ts';
import { hasEffects } from '../policy/rules.ts';
import { propertiesOf } from '../skill/shape.ts';
import { authorize } from './authorize.ts';
import { execute } from './execute.ts';
import { attempt, consultLedger, doubtsOf } from './ledger.ts';
import { Outcome } from './record.ts';
import { type Step, Stop } from './step.ts';

const Call = z.object({
  skill: z.string(),
  args: JsonObject,
  /** An effect that needs no approval needs the requester's word all the same. */
  confirm: z.boolean().optional(),
});
export type Call = z.infer<typeof Call>;

/** The one gate. Whatever wants a skill to run comes through here, as the person who asked. */
export async function callSkill(parent: Step, id: string, call: Call): Promise<Outcome> {
  const outcome = await pass(parent, id, call);
  if (outcome.status !== 'failed') return outcome;
  // The card may have been edited.
  const args = parent.child(id).record.frozen?.given ?? call.args;
  const substitute = await parent.run(`${id}-substitute`, Call.nullable(), (step) =>
    substituteFor(step, { ...call, args }, outcome),
  );
  if (!substitute) return outcome;
  const second = await pass(parent, `${id}-fallback`, substitute);
  return { ...second, reply: [...outcome.reply, `I tried ${substitute.skill} in its place:`, ...second.reply] };
}

function pass(parent: Step, id: string, call: Call): Promise<Outcome> {
  return parent.run(id, Outcome, async (step) => {
    try {
      for (;;) {
        const known = await consultLedger(step);
        if (known) return known;
        const cleared = await authorize(step, call);
        // An approval is used once, so whatever was approved goes through the ledger too.
        if (!hasEffects(cleared.frozen.effect) && !cleared.frozen.approval) return await execute(step, cleared);
        await attempt(step, cleared);
      }
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      return { ...error.outcome, reply: [...error.outcome.reply, ...doubtsOf(step)] };
    }
  });
}

/** The call that a skill's `fallback` names for this failure, with the arguments that it takes. */
async function substituteFor({ runtime }: Step, call: Call, { error }: Outcome): Promise<Call | null> {
  const { skills } = runtime.catalog;
  const fallbacks = new Map(Object.entries(skills.get(call.skill)?.manifest.fallback ?? {}));
  const skill = skills.get(fallbacks.get(error?.kind ?? '') ?? '');
  const loaded = await skill?.load().catch(() => undefined);
  if (!skill || !loaded) return null;
  const fields = propertiesOf(loaded.body.input.schema);
  return {
    ...call,
    skill: skill.name,
    args: Object.fromEntries(Object.entries(call.args).filter(([name]) => fields.has(name))),
  };
}
