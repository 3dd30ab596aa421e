import { answer, findQuestion, type Verdict } from '../../core/request/answer.ts';
import { ACTIONS } from '../../core/request/buttons.ts';
import { submitDialog } from '../../core/request/dialog.ts';
import { parseArguments } from '../../core/routing/arguments.ts';
import type { Runtime } from '../../core/runtime.ts';
import { propertiesOf } from '../../core/skill/shape.ts';
import { textOf } from '../../core/skill/template.ts';

/** A terminal has no dialogs. It says "deny REASON" and "edit key=value" to a card in their place. */
export async function answerInWords(runtime: Runtime, target: string, user: string, text: string): Promise<Verdict> {
  const found = await findQuestion(runtime, target);
  const form = 'question' in found && found.question.kind === 'approval' ? found.question.form : undefined;
  const [, reason, pairs] = /^(?:deny[:,]? (.+)|(?:edit )?(\w+=.*))$/s.exec(text) ?? [];
  if (!form || !(reason ?? pairs)) return answer(runtime, target, { user, value: text });

  const schema = (await runtime.catalog.skills.get(form.skill)?.load())?.body.input.schema ?? {};
  const given = Object.entries(reason ? { reason } : parseArguments(pairs ?? '', schema, []));
  const stranger = given.find(([name]) => !reason && !propertiesOf(schema).has(name));
  if (stranger) return { kind: 'invalid', notice: `${form.skill} has no argument ${stranger[0]}.` };
  const values = Object.fromEntries(given.map(([name, value]) => [name, textOf(value)]));
  const result = await submitDialog(runtime, { target, user, value: reason ? ACTIONS.reason : ACTIONS.edit }, values);
  if (!('errors' in result)) return result;
  return {
    kind: 'invalid',
    notice: Object.entries(result.errors)
      .map(([name, error]) => `${name}: ${error}`)
      .join('\n'),
  };
}
