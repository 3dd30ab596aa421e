import { JsonObject, mapStrings } from '../base/json.ts';
import { is, tokensOf } from '../base/language/lexicon.ts';
import { coerce, propertiesOf, REQUEST_FORMAT, requiredOf } from '../base/shape.ts';
import { textOf } from '../base/template.ts';
import { hasEffects } from '../policy/rules.ts';
import { attachmentsOf } from '../request/record.ts';
import { parseArguments, unfenced } from '../routing/arguments.ts';
import type { Candidate } from '../routing/routing.ts';
import type { Skill } from '../skill/skill.ts';
import type { ConversationStep } from './deps.ts';
import { borrowFiles, withAttachments } from './files.ts';
import { completed } from './form.ts';
import { fill, type Wording } from './model/fill.ts';

/** Gathers valid arguments: from the call or the rule, then from the model, and the rest from the person. */
export function bind(
  parent: ConversationStep,
  pick: Candidate,
  wording: Wording = { id: 'bind', text: parent.text, data: '' },
): Promise<JsonObject> {
  return parent.run({ kind: 'bind', id: wording.id, result: JsonObject }, async (step) => {
    const { skill, body } = await step.deps.gate.open(step, pick.skill);
    const { schema, check } = body.input;
    const fields = propertiesOf(schema);

    const given = { ...pick.args, ...(pick.line && parseArguments(pick.line, schema, positionsOf(step, schema))) };
    const whole = [...fields].find(
      ([name, { format }]) => format === REQUEST_FORMAT && !(name in given) && pick.line === undefined,
    )?.[0];
    const known = {
      ...mapStrings(given, (text) => (pick.exact ? unfenced(text) : text)),
      ...(whole && { [whole]: wording.text }),
    };
    await borrowFiles(step, body.input, known, pick.line === undefined);
    let args = withAttachments(step, schema, known);
    // A follow-up brings all that is known, so the model would only invent the rest.
    const isSpelt = pick.line !== undefined || (parent.path === '' && step.request.basis?.pick !== undefined);
    // Where a reading explains every word, what it lacks was not said.
    const isRead = pick.confirm !== undefined && !pick.loose;
    const isValid = (pick.args ?? whole) !== undefined && !pick.loose && check(coerce(args, schema)).ok;
    if (!isSpelt && !isRead && !isValid && fields.size > 0) {
      const filled = await fill(step, skill, { ...wording, id: 'model' });
      const found = wording.data ? filled : unguessed(wording.text, skill, filled);
      // A pattern can only cut a message's body out of a sentence. The model makes a sentence of it.
      const yields = (name: string) =>
        name in found && name !== whole && (name === 'body' || pick.loose?.includes(name));
      args = { ...found, ...Object.fromEntries(Object.entries(args).filter(([name]) => !yields(name))) };
    }

    return completed(step, { skill, input: body.input }, args, pick);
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

/** "Restart it" names no target, so one that the model comes up with is a guess. */
function unguessed(text: string, skill: Skill, args: JsonObject): JsonObject {
  const words = tokensOf(text).filter(({ kind }) => kind !== 'mark');
  if (!hasEffects(skill.effect) || words.length > 4 || !is(words.at(-1), 'reference')) return args;
  const said = Object.entries(args).filter(([, value]) => text.toLowerCase().includes(textOf(value).toLowerCase()));
  return Object.fromEntries(said);
}
