import { JsonObject, mapStrings } from '../base/json.ts';
import { propertiesOf, REQUEST_FORMAT, requiredOf } from '../base/shape.ts';
import { attachmentsOf } from '../request/record.ts';
import { parseArguments, unfenced } from '../routing/arguments.ts';
import type { Candidate } from '../routing/routing.ts';
import type { ConversationStep } from './deps.ts';
import { borrowFiles, withAttachments } from './files.ts';
import { completed } from './form.ts';

/** Gathers valid arguments: those of the pick, any files, and the rest from the person. */
export function bind(parent: ConversationStep, pick: Candidate, id = 'bind'): Promise<JsonObject> {
  return parent.run({ kind: 'bind', id, result: JsonObject }, async (step) => {
    const { skill, body } = await step.deps.gate.open(step, pick.skill);
    const { schema } = body.input;
    const fields = propertiesOf(schema);

    const given = { ...pick.args, ...(pick.line && parseArguments(pick.line, schema, positionsOf(step, schema))) };
    const whole = [...fields].find(
      ([name, { format }]) => format === REQUEST_FORMAT && !(name in given) && pick.line === undefined,
    )?.[0];
    const known = {
      ...mapStrings(given, (text) => (pick.exact ? unfenced(text) : text)),
      ...(whole && { [whole]: step.text }),
    };
    await borrowFiles(step, body.input, known, pick.line === undefined);
    return completed(step, { skill, input: body.input }, withAttachments(step, schema, known), pick);
  });
}

/** The arguments as they were given, with nothing asked or converted. An attachment still fills its own. */
export async function bindStrictly(step: ConversationStep, { skill, args }: { skill: string; args: JsonObject }) {
  if (attachmentsOf(step.request).length === 0) return args;
  return withAttachments(step, (await step.deps.gate.open(step, skill)).body.input.schema, args);
}

/** An attachment fills its argument, so the words that follow the name go to the others. */
function positionsOf(step: ConversationStep, schema: JsonObject): string[] {
  const attached = withAttachments(step, schema, {});
  const rest = requiredOf(schema).filter((name) => !Object.hasOwn(attached, name));
  // With none required, words can only be meant for the first.
  const otherwise = [...requiredOf(schema), ...propertiesOf(schema).keys()].slice(0, 1);
  return rest.length > 0 ? rest : otherwise;
}
