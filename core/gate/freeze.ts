import { inspect, isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { visible } from '../base/content.ts';
import { isProgram } from '../base/ids.ts';
import { isObject, type Json, JsonObject, toJson } from '../base/json.ts';
import { fileArguments, propertiesOf, takesFiles } from '../base/shape.ts';
import { approvalOf, Effect, hasEffects, Rule } from '../policy/rules.ts';
import { attachmentsOf, type Frozen } from '../request/record.ts';
import type { Body } from '../skill/bodies/body.ts';
import { headingOf } from '../skill/heading.ts';
import { keepsInside, termsOf } from '../skill/permission.ts';
import { isBug, resultOfError } from '../skill/result.ts';
import { outline } from '../skill/show-data.ts';
import type { Loaded, Skill } from '../skill/skill.ts';
import { invoke } from './context/invoke.ts';
import type { Call, GateStep } from './deps.ts';
import { broken, failure, refusal } from './stops.ts';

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
  args: JsonObject.optional(),
  effect: Effect.optional(),
  rule: Rule.optional(),
});

/** Validates the arguments and lets the skill turn them into the one action that may run. */
export async function freeze(
  step: GateStep,
  skill: Skill,
  { body, revision }: Loaded,
  call: Call,
  given = call.args,
): Promise<Frozen> {
  const checked = body.input.check(given);
  if (!checked.ok) {
    const problems = checked.problems.map((problem) => problem.message).join('; ');
    throw refusal(step, skill.name, `${skill.name} cannot take those arguments (${problems}).`);
  }

  const args = toJson(checked.value);
  const values = isObject(args) ? args : {};
  let returned: unknown = { action: checked.value };
  let realPaths: JsonObject = {};
  try {
    const { prepare } = body;
    await fetchAttachments(step, fileArguments(body.input.schema, given));
    if (prepare) returned = await invoke(step, skill, body, (context) => prepare(checked.value, context)).inTime;
    realPaths = await realPathsOf(step, skill, body, values);
  } catch (thrown) {
    step.stopIfCancelled();
    if (isBug(thrown)) throw broken(step, `${skill.folder}: prepare failed: ${inspect(thrown)}`);
    const { error } = resultOfError(thrown);
    const refused = error.kind === 'refused' || error.kind === 'invalid' || error.kind === 'error';
    throw refused ? refusal(step, skill.name, error.message, error) : failure(error);
  }

  const prepared = Prepared.safeParse(returned);
  if (!prepared.success) {
    const advice = 'Its arguments, or the { action, preview } that prepare returns, must be plain JSON.';
    throw broken(step, `${skill.folder}: ${advice} ${z.prettifyError(prepared.error)}`);
  }
  const action = toJson(prepared.data.action);
  const terms = termsOf(skill, values, { ...prepared.data, args: { ...realPaths, ...prepared.data.args } });
  if (!terms) {
    const advice = 'Ask for one at a time, spelt as usual';
    throw refusal(step, skill.name, `Those values could fall under different rules. ${advice}.`);
  }
  const needsConfirming = (call.confirm && hasEffects(terms.effect)) || (call.mayLeak && !keepsInside(skill));
  const notes = notesOn(call, given);
  const { secrets } = step.deps;
  const preview = secrets.mask(prepared.data.preview ?? outline(secrets.mask(action)));
  return {
    skill: skill.name,
    version: skill.manifest.version,
    revision,
    given,
    args,
    heading: headingOf(skill.manifest, secrets.mask(values), body.input.schema, body.prepare && preview),
    action,
    preview: visible(preview),
    ...(call.mayLeak && { mayLeak: true }),
    idempotent: skill.manifest.idempotent ?? false,
    ...terms,
    ...(notes.length > 0 && { notes: secrets.mask(notes) }),
    approval: terms.approval ?? (needsConfirming ? approvalOf({ by: confirmersOf(step) }) : null),
  };
}

/** A program cannot confirm, so that falls to its person and the admins. */
function confirmersOf({ origin: { user }, deps }: GateStep): string[] {
  return isProgram(user) ? [deps.config.registry.roles.principalOf(user) ?? [], 'admin'].flat() : [user];
}

/** A value that was edited on the card no longer has its source. */
function notesOn({ args, sources = {}, note }: Call, given: JsonObject): string[] {
  const kept = Object.entries(sources).filter(([name]) => isDeepStrictEqual(args[name], given[name]));
  return [note ?? [], ...kept.map(([, words]) => words)].flat();
}

/** A rule judges the file that an argument leads to, however its path was written. */
async function realPathsOf(step: GateStep, skill: Skill, body: Body, args: JsonObject): Promise<JsonObject> {
  const judged = [...propertiesOf(body.input.schema)].filter(
    ([name, field]) => takesFiles(field) && args[name] && skill.rules.some(({ when = {} }) => name in when),
  );
  if (judged.length === 0) return {};
  return invoke(step, skill, body, async ({ files }) => {
    const resolve = (paths: Json = []): Promise<Json> =>
      Array.isArray(paths) ? Promise.all(paths.map(resolve)) : files.resolve(String(paths));
    return Object.fromEntries(await Promise.all(judged.map(async ([name]) => [name, await resolve(args[name])])));
  }).inTime;
}

/** So that a file which is too large or out of reach is refused before any card, and cannot change after one. */
async function fetchAttachments(step: GateStep, names: string[]): Promise<void> {
  for (const attachment of attachmentsOf(step.request).filter(({ name }) => names.includes(name))) {
    const signal = AbortSignal.any([step.cancelled, AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS)]);
    await step.deps.attachments.bytesOf(step.origin.surface, attachment, signal);
  }
}
