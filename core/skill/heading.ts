import { z } from 'zod';
import { abridge, visible } from '../base/content.ts';
import type { Json, JsonObject } from '../base/json.ts';
import { propertiesOf, REQUEST_FORMAT } from '../base/shape.ts';
import { expandText, lookUp, referencesIn, textOf } from '../base/template.ts';
import { labelFor } from '../base/words.ts';
import type { Manifest } from './manifest.ts';

const MAX_TITLE_LENGTH = 100;
/** A longer value counts as prose. */
const MAX_VALUE_LENGTH = 150;
const MAX_FIELDS = 10;
const MAX_CAPTION_LENGTH = 140;

/** A call in words. */
export const Heading = z.object({
  title: z.string(),
  fields: z.array(z.object({ label: z.string(), value: z.string(), isProse: z.boolean().optional() })),
});
export type Heading = z.infer<typeof Heading>;

type Described = Pick<Manifest, 'title' | 'description'>;

export const inWords = (value: Json): string => (typeof value === 'boolean' ? (value ? 'yes' : 'no') : textOf(value));

/** The skill's `title` if these arguments fill it, and else the first sentence of its description. */
export function titleOf({ title, description }: Described, input: JsonObject = {}): string {
  const isFilled = title && referencesIn(title).every((reference) => textOf(lookUp(reference, { input })));
  const text = isFilled ? expandText(title, { input }) : description.replace(/(?<=\w{3})\.(\s+\p{Lu}.*)?$/su, '');
  return abridge(visible(text).replace(/\s+/g, ' ').trim(), MAX_TITLE_LENGTH);
}

/** For a skill that is known by its name alone, and may be gone. */
export function titleIn(skills: Map<string, { manifest: Described }>, name: string): string {
  const manifest = skills.get(name)?.manifest;
  return manifest ? titleOf(manifest) : name;
}

/** Whether a preview holds the value, as it is or as a URL or JSON would. */
function isShownIn(preview: string, value: Json): boolean {
  if (typeof value === 'object') return Object.values(value ?? {}).every((item) => isShownIn(preview, item));
  const text = `${value}`.toWellFormed();
  const forms = [text, encodeURIComponent(text), JSON.stringify(text).slice(1, -1)];
  return forms.some((form) => preview.toLowerCase().includes(form.toLowerCase()));
}

/** Mask the arguments first: a value may be cut. One that the skill's `preview` leaves out may be secret, and stays out. */
export function headingOf(skill: Described, args: JsonObject = {}, schema: JsonObject = {}, preview?: string): Heading {
  const declared = propertiesOf(schema);
  const fields = [...new Set([...declared.keys(), ...Object.keys(args)])].flatMap((name) => {
    const { title, format, writeOnly } = declared.get(name) ?? {};
    const value = Object.hasOwn(args, name) ? inWords(args[name] ?? null) : '';
    const isHidden =
      writeOnly || format === 'password' || (preview !== undefined && !isShownIn(preview, args[name] ?? null));
    if (!value.trim() || isHidden) return [];
    const label = typeof title === 'string' ? title : labelFor(name);
    const isProse = value.length > MAX_VALUE_LENGTH || value.includes('\n') || format === REQUEST_FORMAT;
    return isProse
      ? { label, value: abridge(value.replace(/\s+/g, ' '), MAX_VALUE_LENGTH), isProse }
      : { label, value };
  });
  return { title: titleOf(skill, args), fields: fields.slice(0, MAX_FIELDS) };
}

/** Prose and code are left to the exact action, which shows them whole. */
export const shortFields = ({ fields }: Heading) =>
  fields.flatMap(({ label, value, isProse }) => (isProse ? [] : { label, value }));

/** On one line: the title, and the values that it does not give. A bare number or "yes" would say nothing. */
export function captionOf({ title, fields }: Heading): string {
  const isInTitle = (value: string) =>
    ` ${title} `.includes(value.length > MAX_TITLE_LENGTH / 2 ? value.slice(0, MAX_TITLE_LENGTH / 2) : ` ${value} `);
  const values = fields
    .filter(({ value }) => !isInTitle(value))
    .map(({ label, value }) => (/^(yes|no|-?\d+(\.\d+)?)$/.test(value) ? `${label.toLowerCase()}: ${value}` : value));
  return values.length > 0 ? `${title} (${abridge(values.join(', '), MAX_CAPTION_LENGTH - title.length)})` : title;
}
