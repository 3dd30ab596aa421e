import { isObject } from '../base/json.ts';
import { is, tokensOf } from '../base/language/lexicon.ts';
import { requestArgumentOf } from '../base/shape.ts';
import { hasEffects } from '../policy/rules.ts';
import { Stop } from '../request/step.ts';
import type { ConversationStep } from './deps.ts';

/** "Can you restart it?" is a request with a question mark. */
export function isQuestion(text: string): boolean {
  const tokens = tokensOf(text).filter((token) => !is(token, 'greeting', 'filler') && token.key !== ',');
  const lead = tokens.find((token) => !is(token, 'polite'));
  if (is(lead, 'interrogative', 'explain') || is(tokensOf(text)[0], 'greeting')) return true;
  return (
    !is(tokens[0], 'polite') &&
    (is(lead, 'auxiliary') || tokens.some((token) => token.key === '?' || is(token, 'questionMark')))
  );
}

/** Ends the request with what the team's documents say, if it is a question and they say anything. */
export async function consultDocuments(step: ConversationStep): Promise<void> {
  const { deps, origin, text } = step;
  if (!isQuestion(text)) return;
  // Nobody asked for such a skill, so it must not raise a card or a refusal, nor move the request to a DM.
  const consulted = [...deps.config.catalog.skills.values()].filter(
    ({ manifest, reach, rules }) =>
      manifest.consulted && !manifest.approval && rules.length === 0 && !hasEffects(reach),
  );
  for (const skill of await deps.directory.offeredTo(origin, consulted)) {
    if (await deps.visibility.needsPrivacy(step.request, skill, skill.allow)) continue;
    const question = requestArgumentOf((await deps.gate.open(step, skill.name)).body.input.schema);
    const call = { skill: skill.name, args: question ? { [question]: text } : {} };
    const outcome = await deps.gate.call(step, `consult-${skill.name}`, call);
    const found = isObject(outcome.data) ? outcome.data[skill.manifest.consulted ?? ''] : undefined;
    if (!Array.isArray(found) || found.length === 0) continue;
    step.set(call);
    throw Stop.with(outcome);
  }
}
