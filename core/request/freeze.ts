import { inspect } from 'node:util';
import { z } from 'zod';
import { bytesOf } from '../attachments.ts';
import { visible } from '../content.ts';
import { toJson } from '../json.ts';
import { termsOf } from '../policy/permission.ts';
import { approvalOf, Effect, hasEffects, Rule } from '../policy/rules.ts';
import { isBug, resultOfError } from '../skill/result.ts';
import { fileArguments } from '../skill/shape.ts';
import type { Loaded, Skill } from '../skill/skill.ts';
import { outline } from '../skill/wording.ts';
import { broken, failure, refusal } from './endings.ts';
import type { Call } from './gate.ts';
import { invoke } from './invoke.ts';
import { attachmentsOf, type Frozen } from './record.ts';
import type { Step } from './step.ts';

const DOWNLOAD_TIMEOUT_MS = 60_000;

/** What survives being stored: a Date or a Buffer would come back as something else. */
const Storable: z.ZodType = z.lazy(() =>
  z.union(
    [z.string(), z.number(), z.boolean(), z.null(), z.undefined(), z.array(Storable), z.record(z.string(), Storable)],
    {
      error: 'must be plain JSON',
    },
  ),
);

const Prepared = z.strictObject({
  action: Storable,
  preview: z.string().optional(),
  effect: Effect.optional(),
  rule: Rule.optional(),
});

/** Validates the arguments and lets the skill turn them into the one action that may run. */
export async function freeze(step: Step, skill: Skill, { body, revision }: Loaded, call: Call): Promise<Frozen> {
  const given = call.args;
  const checked = body.input.check(given);
  if (!checked.ok) {
    const problems = checked.problems.map((problem) => problem.message).join('; ');
    throw refusal(step, skill.name, `${skill.name} cannot take those arguments (${problems}).`);
  }

  let returned: unknown = { action: checked.value };
  try {
    const { prepare } = body;
    await fetchAttachments(step, fileArguments(body.input.schema, given));
    if (prepare) returned = await invoke(step, skill, body, (context) => prepare(checked.value, context)).inTime;
  } catch (thrown) {
    step.stopIfCalledOff();
    if (isBug(thrown)) throw broken(step, `${skill.folder}: prepare failed: ${inspect(thrown)}`);
    const { error } = resultOfError(thrown);
    const refused = error.kind === 'refused' || error.kind === 'invalid' || error.kind === 'error';
    throw refused ? refusal(step, skill.name, error.message) : failure(error);
  }

  const prepared = Prepared.safeParse(returned);
  if (!prepared.success) {
    const advice = 'Its arguments, or the { action, preview } that prepare returns, must be plain JSON.';
    throw broken(step, `${skill.folder}: ${advice} ${z.prettifyError(prepared.error)}`);
  }
  const action = toJson(prepared.data.action);
  const terms = termsOf(skill, prepared.data);
  return {
    skill: skill.name,
    version: skill.manifest.version,
    revision,
    given,
    args: toJson(checked.value),
    action,
    preview: visible(step.runtime.secrets.mask(prepared.data.preview ?? outline(step.runtime.secrets.mask(action)))),
    idempotent: skill.manifest.idempotent ?? false,
    ...terms,
    approval:
      terms.approval ?? (call.confirm && hasEffects(terms.effect) ? approvalOf({ by: [step.message.user] }) : null),
  };
}

/** So that a file which is too large or out of reach is refused before any card, and cannot change after one. */
async function fetchAttachments({ runtime, lease, message }: Step, names: string[]): Promise<void> {
  for (const attachment of attachmentsOf(lease.request).filter(({ name }) => names.includes(name))) {
    const signal = AbortSignal.any([lease.cancelled, AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS)]);
    await bytesOf(runtime, message.surface, attachment, signal);
  }
}
