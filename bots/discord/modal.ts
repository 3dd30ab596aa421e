import {
  type APILabelComponent,
  type APIModalInteractionResponseCallbackData,
  ComponentType,
  TextInputStyle,
} from 'discord.js';
import { abridge } from '../../core/base/content.ts';
import type { Dialog, Field } from '../../core/base/surface.ts';
import { buttonId } from '../intake.ts';

const LIMITS = { fields: 5, label: 45, description: 100, id: 100, input: 4000, options: 25, option: 100 };

/** Undefined if no field fits. One that is left out stays as it is, or is asked for next. */
export function encodeDialog({ opener, title, fields }: Dialog): APIModalInteractionResponseCallbackData | undefined {
  const shown = fields.filter(({ name, value }) => name && name.length <= LIMITS.id && value.length <= LIMITS.input);
  const components = shown.slice(0, LIMITS.fields).map(encodeField);
  return shown.length > 0
    ? { custom_id: buttonId(opener), title: abridge(title, LIMITS.label), components }
    : undefined;
}

function encodeField({ name, hint, required, options, multiline, value, error }: Field): APILabelComponent {
  const selectable =
    options.length > 0 &&
    options.length <= LIMITS.options &&
    options.every((each) => each && each.length <= LIMITS.option);
  const advice = error ? `⚠ ${error}` : [hint, !selectable && options.join(', ')].filter(Boolean).join('; ');
  const common = { custom_id: name, required };
  return {
    type: ComponentType.Label,
    label: abridge(name, LIMITS.label),
    ...(advice && { description: abridge(advice, LIMITS.description) }),
    component: selectable
      ? {
          ...common,
          type: ComponentType.StringSelect,
          min_values: required ? 1 : 0,
          options: options.map((each) => ({ label: each, value: each, default: each === value })),
        }
      : {
          ...common,
          type: ComponentType.TextInput,
          style: multiline ? TextInputStyle.Paragraph : TextInputStyle.Short,
          ...(value && { value }),
        },
  };
}
