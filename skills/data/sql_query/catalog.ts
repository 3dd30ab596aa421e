import { SkillError } from 'skillbot';
import type { Database } from './database.ts';
import { postgresCatalog } from './postgres-catalog.ts';
import type { Definition, Outline } from './schema.ts';
import { sqliteCatalog } from './sqlite-catalog.ts';

const CATALOGS = { PostgreSQL: postgresCatalog, SQLite: sqliteCatalog };

/** Every table and view that may be read. Where their columns are too many, the names alone still serve. */
export function outlineOf(database: Database): Promise<Outline[]> {
  const catalog = CATALOGS[database.dialect];
  return catalog.outline(database, true).catch((error) => {
    if (!(error instanceof SkillError) || !['invalid', 'timeout'].includes(error.kind)) throw error;
    return catalog.outline(database, false);
  });
}

/** In the order given. */
export async function definitionsOf(database: Database, tables: Outline[]): Promise<Definition[]> {
  const names = tables.map(({ name }) => name);
  const columns = names.length > 0 ? await CATALOGS[database.dialect].columns(database, names) : [];
  return names.map((name) => ({ name, columns: columns.filter(({ table }) => table === name) }));
}
