import type { JsonObject } from '../base/json.ts';
import { propertiesOf, requiredOf } from '../base/shape.ts';
import type { Model, Urgency } from '../model/model.ts';
import type { Fillable } from '../skill/skill.ts';
import { fillArguments } from './fill.ts';
import { type Field, fieldOf } from './reading/fields.ts';
import { isSaid } from './reading/stated.ts';
import type { Moment } from './reading/times.ts';

export function fieldsOf({ input: { schema }, examples }: Fillable): Field[] {
  return [...propertiesOf(schema)].map(([name, property]) =>
    fieldOf(
      name,
      property,
      requiredOf(schema).includes(name),
      examples.flatMap(({ args }) => args?.[name] ?? []),
    ),
  );
}

/** Those of the arguments that the model finds in a person's words, and that the words do give. It `mayWrite` free text. */
export async function statedArguments(
  model: Model,
  skill: Fillable,
  text: string,
  { urgency, moment, mayWrite }: { urgency: Urgency; moment: Moment; mayWrite?: boolean },
): Promise<JsonObject> {
  const found = await fillArguments(model, skill, text, urgency);
  const isKept = (field: Field) =>
    field.name in found &&
    ((mayWrite && field.kind === 'text') ||
      [found[field.name] ?? null].flat().every((value) => isSaid(field, value, text, moment)));
  return Object.fromEntries(
    fieldsOf(skill).flatMap((field) => (isKept(field) ? [[field.name, found[field.name] ?? null]] : [])),
  );
}
