import { z } from 'skillbot';
import { type Catalog, literalsIn, MAX_TABLES } from './schema.ts';

/** SQLite allows 2,000 in a table. */
const MAX_COLUMNS = 50_000;

// A view of a dropped table, or a table of a missing module, has no columns, and asking for them is an error.
const TABLES = `SELECT name, type, ncol FROM pragma_table_list
  WHERE schema = 'main' AND type <> 'shadow' AND name NOT GLOB 'sqlite_*'`;

const OUTLINE = `SELECT name, type = 'view',
    CASE WHEN $1 AND ncol > 0 THEN (SELECT group_concat(name, ' ') FROM pragma_table_xinfo(t.name) WHERE hidden <> 1) END,
    (SELECT group_concat("table", char(10)) FROM pragma_foreign_key_list(t.name) WHERE $1)
  FROM (${TABLES}) t ORDER BY name`;

const COLUMNS = `WITH t AS MATERIALIZED (${TABLES} AND ncol > 0 AND name IN (SELECT value FROM json_each($1)))
  SELECT t.name, c.name, c.type, c.pk > 0, k."table",
    coalesce(k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = k.seq + 1)),
    CASE WHEN c.cid = 0 AND t.type = 'table' THEN (SELECT sql FROM sqlite_schema WHERE name = t.name AND type = 'table') END
  FROM t JOIN pragma_table_xinfo(t.name) c LEFT JOIN pragma_foreign_key_list(t.name) k ON k."from" = c.name
  WHERE c.hidden <> 1 GROUP BY t.name, c.cid ORDER BY t.name, c.cid`;

const CHECK = /\bcheck\s*\(\s*["`[]?([^"`\]\s()]+)["`\]]?\s+in\s*\(((?:'[^']*'|[^'()])*)\)/gi;
/** The keywords that SQLite does not take for a name, and that people use for one. */
const RESERVED = new Set(
  `add all as case check commit constraint default delete drop from group in index join limit order primary references
  select set table to transaction union unique update values when where`.split(/\s+/),
);

const [Text, Optional] = [z.string(), z.string().nullable()];
const Outlines = z.array(z.tuple([Text, z.number(), Optional, Optional]));
const Columns = z.array(z.tuple([Text, Text, Text, z.number(), Optional, Optional, Optional]));

export const sqliteCatalog: Catalog = {
  async outline(database, withColumns) {
    const { rows } = await database.read(OUTLINE, [withColumns], MAX_TABLES);
    return Outlines.parse(rows).map(([name, isView, columns, parents]) => ({
      name: quoted(name),
      isView: isView === 1,
      columns: columns ?? '',
      parents: parents?.split('\n').map(quoted) ?? [],
    }));
  },
  async columns(database, tables) {
    const { rows } = await database.read(COLUMNS, [JSON.stringify(tables.map(unquoted))], MAX_COLUMNS);
    let allowed = new Map<string, string[]>();
    return Columns.parse(rows).map(([table, name, type, isKey, parent, key, definition], at) => {
      if (rows[at - 1]?.[0] !== table) allowed = checksIn(definition ?? '');
      return {
        table: quoted(table),
        name: quoted(name),
        type: type.toLowerCase(),
        isKey: isKey === 1,
        references: parent && key && `${quoted(parent)}(${quoted(key)})`,
        values: allowed.get(name.toLowerCase()) ?? [],
        comment: null,
      };
    });
  },
};

/** SQLite keeps a CHECK only in the text of the table's definition. */
function checksIn(definition: string): Map<string, string[]> {
  return new Map(
    [...definition.matchAll(CHECK)].map(([, name = '', list = '']) => [name.toLowerCase(), literalsIn(list)]),
  );
}

function quoted(name: string): string {
  const isPlain = /^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !RESERVED.has(name.toLowerCase());
  return isPlain ? name : `"${name.replaceAll('"', '""')}"`;
}

const unquoted = (name: string) => (name.startsWith('"') ? name.slice(1, -1).replaceAll('""', '"') : name);
