import { z } from 'zod';

const Span = z.union([
  z.string(),
  z.object({ strong: z.string() }),
  z.object({ person: z.string() }),
  z.object({ time: z.number() }),
]);
export type Span = z.infer<typeof Span>;

/** What the bot says, free of any platform's markup. Every string is literal: a surface escapes it. */
export const Part = z.union([z.string(), z.object({ code: z.string() }), z.object({ line: z.array(Span) })]);
export type Part = z.infer<typeof Part>;

/** A sentence with people, times or emphasis in it: line`Approved by ${{ person }}.` */
export function line(words: TemplateStringsArray, ...values: (Span | Span[])[]): Part {
  return { line: words.flatMap((text, index) => [text, values[index] ?? []].flat()).filter((span) => span !== '') };
}

export function people(ids: string[]): Span[] {
  return ids.flatMap((person, index) => (index === 0 ? [{ person }] : [', ', { person }]));
}

export function plainSpan(span: Span): string {
  if (typeof span === 'string') return span;
  if ('time' in span) return `${new Date(span.time).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return 'person' in span ? span.person : span.strong;
}

export function plainText(parts: Part[]): string {
  return parts
    .map((part) => (typeof part === 'string' ? part : 'code' in part ? part.code : part.line.map(plainSpan).join('')))
    .join('\n');
}

/** Spells out characters that could hide or reorder what an approver reads, or drive a terminal. */
export function visible(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(
      /[[\p{Cc}\u202a-\u202e\u2066-\u2069]--[\n\t]]/gv,
      (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
    );
}
