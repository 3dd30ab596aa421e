import { Lexer, type MarkedToken, type Token } from 'marked';
import { type Part, plainSpan, type Span } from './content.ts';

type Piece = { span: Span } | { block: Part };

const isOwn = (token: Token): token is MarkedToken => token.type !== 'generic';
const wordsOf = (tokens: Token[]) => tokens.flatMap(spansOf).map(plainSpan).join('');

/**
 * Markdown as parts of a reply: bold, code, lists and tables. All else stays as it was written, and a link shows its
 * address, so the text can neither ping nor mislead.
 *
 * @example reply: ({ count }) => markdown(`Found **${count}**.`)
 */
export function markdown(text: string): Part[] {
  const parts: Part[] = [];
  let spans: Span[] = [];
  function flush(): void {
    const isBlank = (span: Span | undefined) => typeof span === 'string' && !span.trim();
    while (isBlank(spans[0])) spans.shift();
    while (isBlank(spans.at(-1))) spans.pop();
    if (spans.length > 0)
      parts.push(spans.every((span) => typeof span === 'string') ? spans.join('') : { line: spans });
    spans = [];
  }
  for (const piece of Lexer.lex(text).flatMap((token) => piecesOf(token, ''))) {
    if ('span' in piece) spans.push(piece.span);
    else {
      flush();
      parts.push(piece.block);
    }
  }
  flush();
  return parts;
}

function piecesOf(token: Token, indent: string): Piece[] {
  if (!isOwn(token)) return [];
  const inline = (...spans: Span[]) => [...spans, /\n*$/.exec(token.raw)?.[0] ?? ''].map((span) => ({ span }));
  switch (token.type) {
    case 'code':
      return [{ block: { code: token.text } }];
    case 'table': {
      const rows = token.rows.map((row) => row.map((cell) => wordsOf(cell.tokens)));
      return [{ block: { table: { columns: token.header.map((cell) => wordsOf(cell.tokens)), rows } } }];
    }
    case 'heading':
      return inline({ strong: wordsOf(token.tokens) });
    case 'list':
      return token.items.flatMap((item, index) => [
        { span: `${index > 0 ? '\n' : ''}${indent}${token.ordered ? `${Number(token.start) + index}.` : '•'} ` },
        ...item.tokens.flatMap((inner) => piecesOf(inner, `${indent}  `)),
      ]);
    case 'paragraph':
    case 'text':
      return inline(...(token.tokens ?? [token]).flatMap(spansOf));
    default:
      return [{ span: token.raw }];
  }
}

function spansOf(token: Token): Span[] {
  if (!isOwn(token)) return [];
  // Not __this__, which is more often a name in code.
  if (token.type === 'strong' && token.raw.startsWith('*')) return [{ strong: wordsOf(token.tokens) }];
  if (token.type === 'codespan') return [{ mono: token.text }];
  if (token.type === 'link' && token.raw.startsWith('[')) return [`${wordsOf(token.tokens)} (${token.href})`];
  return [token.type === 'escape' ? token.text : token.raw];
}
