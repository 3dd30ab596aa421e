import { JsonObject } from '../../base/json.ts';
import { fit } from '../../model/budget.ts';
import { attachmentsOf } from '../../request/record.ts';
import { fillArguments } from '../../routing/fill.ts';
import type { Skill } from '../../skill/skill.ts';
import type { ConversationStep } from '../deps.ts';
import { PersonMemory } from '../memory/facts.ts';

/** The words that ask for a skill, if they are not the whole message, and what else is known. */
export interface Wording {
  id: string;
  text: string;
  data: string;
}

/** The arguments that the model finds in the words, as a recorded step. */
export function fill(parent: ConversationStep, skill: Skill, { id, text, data }: Wording): Promise<JsonObject> {
  return parent.run({ kind: 'model', id, result: JsonObject }, async (step) => {
    const { deps, origin } = step;
    if (!deps.config.model) return {};
    const memory = await new PersonMemory(deps, origin).recall(text, skill.name);
    const attached = attachmentsOf(step.request).map(({ name }) => `attached: ${name}`);
    const known = fit([...memory, ...attached, data].join('\n').trim(), deps.config.registry.model.context / 2);
    return fillArguments(deps.config.model, await skill.fillable(), text, step.urgency(data ? 'subtask' : 'reply'), {
      data: known,
    });
  });
}
