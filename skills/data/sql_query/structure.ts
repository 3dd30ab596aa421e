import { SkillError } from 'skillbot';
import { definitionsOf } from './catalog.ts';
import type { Source } from './locate.ts';
import { unknownTable } from './query.ts';
import { matchesOf } from './relevance.ts';
import { type Outcome, resultOf } from './result.ts';
import { type Column, MAX_TABLES, type Outline } from './schema.ts';
import { is, isKnown, placeOf, stemOf, stemsOf, wordsOf } from './words.ts';

const MAX_LISTED = 200;
const MAX_DESCRIBED = 8;
const MAX_VALUES = 20;

/**
 * Whether the words ask about tables and columns. It is `sure` if they hold nothing else, and `likely` if other words
 * could make it a question about rows, as in "which tables are booked tonight".
 */
export function asksForStructure(question: string, source: Source): 'sure' | 'likely' | 'no' {
  const words = unnamedWords(question, source);
  if (words.some((word) => is(word, 'rows'))) return 'no';
  const isPlain = words.every(isKnown);
  if (words.some((word) => is(word, 'tables', 'columns', 'layout'))) return isPlain ? 'sure' : 'likely';
  if (namedTables(question, source.tables).length === 0) {
    return isPlain && words.some((word) => is(word, 'database', 'vague')) ? 'likely' : 'no';
  }
  return isPlain && words.filter((word) => is(word, 'vague')).length > 1 ? 'likely' : 'no';
}

/** The columns of the tables that are meant, or else a list of tables. */
export async function describe(question: string, source: Source, maxRows: number): Promise<Outcome> {
  const { database, tables } = source;
  if (tables.length === 0) throw new SkillError('not_found', `${database.name} has no tables to read.`);
  const words = unnamedWords(question, source);
  const named = namedTables(question, tables);
  const others = words.filter((word) => !isKnown(word));
  const matched = matchesOf(others.join(' '), tables).map(({ table }) => table);
  const wantsColumns = words.some((word) => is(word, 'columns'));
  const wantsList =
    !wantsColumns && words.some((word) => is(word, 'tables')) && !words.some((word) => is(word, 'layout'));
  const meant = wantsList
    ? matchesOf([...others, ...named.map(({ name }) => name)].join(' '), tables).map(({ table }) => table)
    : named.length > 0
      ? named
      : matched;
  if (meant.length === 0 && others.length > 0 && (wantsColumns || words.includes('table'))) {
    throw unknownTable(
      `Nothing in ${database.name} is called ${others.join(' or ')}`,
      tables.map(({ name }) => name),
    );
  }

  const shown = meant.length > 0 ? meant : tables;
  if (wantsList || shown.length > MAX_DESCRIBED) {
    const total = `${tables.length === MAX_TABLES ? 'at least ' : ''}${shown.length}`;
    const heading = `Tables and views in ${database.name}${meant.length > 0 ? ' that fit those words' : ''}: ${total}`;
    const rows = shown.map(({ name, isView }) => [name, isView ? 'view' : 'table']);
    const about = { database: database.name, heading };
    return resultOf(
      { columns: ['name', 'kind'], rows },
      about,
      Math.min(maxRows, MAX_LISTED),
      'a word from a name finds the others',
    );
  }
  const rows = (await definitionsOf(database, shown)).flatMap(({ name, columns }) =>
    columns.map((column) => [name, column.name, column.type, notesOn(column)]),
  );
  const heading = `Columns of ${shown.map(({ name }) => name).join(', ')} in ${database.name}:`;
  return resultOf(
    { columns: ['table', 'column', 'type', 'notes'], rows },
    { database: database.name, heading },
    maxRows,
    'there are more columns',
  );
}

function notesOn({ isKey, references, values, comment }: Column): string {
  const listed = `${values.slice(0, MAX_VALUES).join(', ')}${values.length > MAX_VALUES ? ', …' : ''}`;
  const notes = [
    isKey && 'primary key',
    references && `references ${references}`,
    listed && `one of ${listed}`,
    comment,
  ];
  return notes.filter(Boolean).join('; ');
}

/** "Order items" names `order_items`, and not `orders` too. */
function namedTables(question: string, tables: Outline[]): Outline[] {
  const named = matchesOf(question, tables).flatMap(({ table, isNamed }) => (isNamed ? table : []));
  let said = stemsOf(question);
  const whole = named.filter(({ name }) => placeOf(stemsOf(name), said) >= 0);
  const longestFirst = whole.toSorted((a, b) => stemsOf(b.name).length - stemsOf(a.name).length);
  const taken = new Set<string>();
  for (const stems of longestFirst.map(({ name }) => stemsOf(name))) {
    const at = placeOf(stems, said);
    if (at < 0) continue;
    said = said.toSpliced(at, stems.length, '');
    taken.add(stems.join());
  }
  return whole.length > 0 ? whole.filter(({ name }) => taken.has(stemsOf(name).join())) : named;
}

/** The words that are no name of the database or of a table. With a table `page_views`, "views" is such a name. */
function unnamedWords(question: string, { database, tables }: Source): string[] {
  const names = [database.name, ...namedTables(question, tables).map(({ name }) => name)];
  const stems = new Set(names.flatMap(stemsOf));
  return wordsOf(question).filter((word) => !stems.has(stemOf(word)));
}
