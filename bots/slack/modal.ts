import type { types } from '@slack/bolt';
import { abridge, type Part } from '../../core/base/content.ts';
import type { Dialog, Field } from '../../core/base/surface.ts';
import { labelFor } from '../../core/base/words.ts';
import { buttonId } from '../intake.ts';
import { FORMS, pagesForOne } from './encode.ts';
import { literal } from './markup.ts';

const LIMITS = { title: 24, blocks: 100, blockId: 255, label: 2000, input: 3000, options: 100, option: 75 };

/** A field whose value does not fit is left out, and so stays as it is. */
export function encodeDialog({ opener, title, submit, fields }: Dialog): types.ModalView {
  const shown = fields.filter(
    ({ name, value }) => name && name.length <= LIMITS.blockId && value.length <= LIMITS.input,
  );
  const blocks = shown.slice(0, LIMITS.blocks).map(encodeField);
  if (blocks.length === 0) return encodeNotice('That is too long to edit here. Send the request again.');
  return {
    type: 'modal',
    callback_id: buttonId(opener),
    title: literal(abridge(title, LIMITS.title)),
    submit: literal(submit),
    blocks,
  };
}

export function encodeNotice(notice: Part): types.ModalView {
  const [page] = pagesForOne([notice]);
  return { type: 'modal', title: literal('Skillbot'), blocks: page ? FORMS.basic(page).blocks : [] };
}

function encodeField(field: Field): types.InputBlock {
  const { name, hint, required, options, multiline, value } = field;
  const selectable =
    options.length > 0 &&
    options.length <= LIMITS.options &&
    options.every((each) => each && each.length <= LIMITS.option);
  const option = (text: string) => ({ text: literal(text), value: text });
  const advice = [hint, !selectable && options.length > 0 && `one of ${options.join(', ')}`].filter(Boolean).join('; ');
  return {
    type: 'input',
    block_id: name,
    label: literal(labelFor(name)),
    optional: !required,
    ...(advice && { hint: literal(abridge(advice, LIMITS.label)) }),
    element: selectable
      ? {
          type: 'static_select',
          action_id: 'value',
          options: options.map(option),
          ...(options.includes(value) && { initial_option: option(value) }),
        }
      : { type: 'plain_text_input', action_id: 'value', multiline, ...(value && { initial_value: value }) },
  };
}
