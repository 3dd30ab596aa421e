import { propertiesOf } from '../base/shape.ts';
import { textOf } from '../base/template.ts';
import { answer, findQuestion, type Verdict } from '../gate/answer.ts';
import { ACTIONS } from '../posts/buttons.ts';
import { parseArguments } from '../routing/arguments.ts';
import type { ConversationDeps } from './deps.ts';
import { submitDialog } from './dialog.ts';

/** Where there are no dialogs, a person says "deny REASON" and "edit key=value" to a card in their place. */
export async function answerInWords(
  deps: ConversationDeps,
  target: string,
  user: string,
  text: string,
): Promise<Verdict> {
  const found = await findQuestion(deps, target);
  const form = 'question' in found && found.question.kind === 'approval' ? found.question.form : undefined;
  const [, reason, pairs] = /^(?:deny[:,]? (.+)|(?:edit )?(\w+=.*))$/s.exec(text) ?? [];
  if (!form || !(reason ?? pairs)) return answer(deps, target, { user, value: text });

  if (!reason && Object.keys(form.args).length === 0)
    return { kind: 'invalid', notice: 'This card cannot be edited. Deny it, and ask again with the change.' };
  const schema = (await deps.config.catalog.skills.get(form.skill)?.input())?.schema ?? {};
  const given = Object.entries(reason ? { reason } : parseArguments(pairs ?? '', schema, []));
  const stranger = given.find(([name]) => !reason && !propertiesOf(schema).has(name));
  if (stranger) return { kind: 'invalid', notice: `${form.skill} has no argument ${stranger[0]}.` };
  const values = Object.fromEntries(given.map(([name, value]) => [name, textOf(value)]));
  const result = await submitDialog(deps, { target, user, value: reason ? ACTIONS.reason : ACTIONS.edit }, values);
  if (!('errors' in result)) return result;
  return {
    kind: 'invalid',
    notice: Object.entries(result.errors)
      .map(([name, error]) => `${name}: ${error}`)
      .join('\n'),
  };
}
