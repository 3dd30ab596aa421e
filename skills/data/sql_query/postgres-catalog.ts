import { z } from 'skillbot';
import { type Catalog, literalsIn, MAX_TABLES } from './schema.ts';

/** PostgreSQL allows 1,600 in a table. */
const MAX_COLUMNS = 50_000;

const READABLE = `SELECT c.oid, c.oid::regclass::text AS name, relkind IN ('v', 'm') AS is_view
  FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND nspname !~ '^(pg_|information_schema$)'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT')`;
const READABLE_COLUMN = `a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped
  AND has_column_privilege(t.oid, a.attnum, 'SELECT')`;

const OUTLINE = `SELECT name, is_view,
    CASE WHEN $1 THEN (SELECT string_agg(attname, ' ') FROM pg_attribute a WHERE ${READABLE_COLUMN}) END,
    (SELECT json_agg(confrelid::regclass::text) FROM pg_constraint WHERE $1 AND conrelid = t.oid AND contype = 'f')
  FROM (${READABLE}) t ORDER BY name`;

// A key or a check is shown only if the role may read all that it names.
const COLUMNS = `SELECT t.name, quote_ident(a.attname), format_type(a.atttypid, a.atttypmod),
    EXISTS (SELECT FROM pg_constraint WHERE conrelid = t.oid AND contype = 'p' AND a.attnum = ANY (conkey)),
    (SELECT min(format('%s(%I)', k.confrelid::regclass, p.attname))
      FROM pg_constraint k JOIN pg_class r ON r.oid = k.confrelid
      JOIN pg_attribute p ON p.attrelid = r.oid AND p.attnum = k.confkey[array_position(k.conkey, a.attnum)]
      WHERE k.conrelid = t.oid AND k.contype = 'f' AND NOT r.relispartition
        AND has_schema_privilege(r.relnamespace, 'USAGE') AND has_column_privilege(r.oid, p.attnum, 'SELECT')),
    (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = a.atttypid),
    (SELECT min(pg_get_constraintdef(oid)) FROM pg_constraint
      WHERE conrelid = t.oid AND contype = 'c' AND conkey = ARRAY[a.attnum]
        AND pg_get_constraintdef(oid) ~ '= ANY \\(+ARRAY\\[' AND pg_get_constraintdef(oid) !~ '\\(NOT '),
    col_description(t.oid, a.attnum)
  FROM (${READABLE}) t JOIN pg_attribute a ON ${READABLE_COLUMN}
  WHERE t.name IN (SELECT json_array_elements_text($1::json)) ORDER BY t.name, a.attnum`;

const [Text, Optional] = [z.string(), z.string().nullable()];
const Names = Optional.transform((json) => z.array(Text).parse(JSON.parse(json ?? '[]')));
const Outlines = z.array(z.tuple([Text, z.boolean(), Optional, Names]));
const Columns = z.array(z.tuple([Text, Text, Text, z.boolean(), Optional, Names, Optional, Optional]));

export const postgresCatalog: Catalog = {
  async outline(database, withColumns) {
    const { rows } = await database.read(OUTLINE, [withColumns], MAX_TABLES);
    return Outlines.parse(rows).map(([name, isView, columns, parents]) => ({
      name,
      isView,
      columns: columns ?? '',
      parents,
    }));
  },
  async columns(database, tables) {
    const { rows } = await database.read(COLUMNS, [JSON.stringify(tables)], MAX_COLUMNS);
    return Columns.parse(rows).map(([table, name, type, isKey, references, labels, check, comment]) => {
      const listed = literalsIn(/ARRAY\[(.*)\]/s.exec(check ?? '')?.[1] ?? '');
      const values = listed.length > 0 ? listed : labels.map((label) => `'${label.replaceAll("'", "''")}'`);
      return { table, name, type, isKey, references, values, comment };
    });
  },
};
