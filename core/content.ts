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

/** Spells out characters that could hide or reorder what an approver reads, or drive a terminal. Joiners are spelling. */
export function visible(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/[[\p{Cc}\p{Cf}]--[\n\t\u200c\u200d]]/gv, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}

/** The start of a long text, with a note of how much is missing. */
export function clip(parts: Part[], limit: number): Part[] {
  const total = plainText(parts).length;
  if (total <= limit) return parts;
  let room = limit;
  const kept = parts.flatMap((part): Part[] => {
    const text = plainText([part]);
    const start = text.slice(0, Math.max(room, 0)).replace(/[\ud800-\udbff]$/, '');
    room -= text.length + 1;
    if (start === text) return [part];
    return start ? [typeof part === 'object' && 'code' in part ? { code: start } : start] : [];
  });
  return [...kept, `[cut: ${total - limit} more characters]`];
}
