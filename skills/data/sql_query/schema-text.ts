import { tokensIn } from 'skillbot';
import type { Context } from './database.ts';
import { topicsOf } from './relevance.ts';
import type { Column, Definition } from './schema.ts';
import { stemsOf } from './words.ts';

const MAX_TOKENS = 1100;
/** So that one wide table leaves room for those it is joined to. */
const MAX_TABLE_TOKENS = 400;
const MAX_VALUES = 12;
const MAX_HINT_LENGTH = 200;

/** On one line. It is masked first, since a secret that is cut would no longer be found. */
export function abridged(text: string, length: number, mask: Context['mask']): string {
  const line = mask(text).replace(/\s+/g, ' ');
  return line.length > length ? `${line.slice(0, length).toWellFormed()}…` : line;
}

/** As many of the tables as fit, in the form that models know best. */
export function schemaText(question: string, tables: Definition[], mask: Context['mask']): string {
  const topics = topicsOf(question);
  const lines: string[] = [];
  let left = MAX_TOKENS;
  for (const table of tables.filter(({ columns }) => columns.length > 0)) {
    const line = tableText(table, topics, mask);
    if (tokensIn(line) >= left) continue;
    left -= tokensIn(line) + 1;
    lines.push(line);
  }
  return lines.join('\n');
}

/** A table that is too wide keeps the columns that the question names, then its keys, then its dates and lists. */
function tableText({ name, columns }: Definition, topics: Set<string>, mask: Context['mask']): string {
  const worth = (column: Column) =>
    4 * stemsOf(`${column.name} ${column.values.join(' ')}`).filter((stem) => topics.has(stem)).length +
    (column.isKey || column.references ? 5 : 0) +
    (column.values.length > 0 || /date|time/.test(column.type) ? 1 : 0);
  const isOnlyKey = columns.filter(({ isKey }) => isKey).length === 1;
  const entries = columns.map((column) => ({ text: columnText(column, isOnlyKey, mask), worth: worth(column) }));
  let left = MAX_TABLE_TOKENS;
  const kept = new Set(
    entries
      .toSorted((a, b) => b.worth - a.worth)
      .filter(({ text }) => {
        left -= tokensIn(`${text}, `);
        return left >= 0;
      }),
  );
  const list = entries.flatMap((entry) => (kept.has(entry) ? entry.text : [])).join(', ');
  return `CREATE TABLE ${name} (${list});${kept.size < entries.length ? ` -- and ${entries.length - kept.size} more columns` : ''}`;
}

function columnText(
  { name, type, isKey, references, values, comment }: Column,
  isOnlyKey: boolean,
  mask: Context['mask'],
): string {
  const listed = `${values.slice(0, MAX_VALUES).join(', ')}${values.length > MAX_VALUES ? ', …' : ''}`;
  const hint = abridged([listed && `one of ${listed}`, comment].filter(Boolean).join('; '), MAX_HINT_LENGTH, mask);
  const parts = [
    name,
    type,
    isKey && isOnlyKey && 'PRIMARY KEY',
    references && `REFERENCES ${references}`,
    hint && `/* ${hint} */`,
  ];
  return parts.filter(Boolean).join(' ');
}
