import { isAbsolute, normalize } from 'node:path';
import { type SkillContext, SkillError, type Table, type z } from 'skillbot';
import { queryPostgres } from './postgres.ts';
import { onlyReads, type Value } from './query.ts';
import { isPostgres, type default as settings } from './settings.ts';
import { querySqlite } from './sqlite.ts';
import { beginsAsQuery } from './statement.ts';

export type Context = SkillContext<z.infer<typeof settings>>;

export interface Database {
  name: string;
  dialect: 'PostgreSQL' | 'SQLite';
  /** Every statement passes here, whoever wrote it. It stops once it has so many rows. */
  read(sql: string, params: Value[], rows: number): Promise<Table>;
}

export function databasesOf({ settings, files, signal, exec }: Context): Database[] {
  return Object.entries(settings.databases).map(([name, place]) => ({
    name,
    dialect: isPostgres(place) ? 'PostgreSQL' : 'SQLite',
    async read(sql, params, rows) {
      // This gives a plain answer early. What prevents a write is the database.
      if (!beginsAsQuery(sql)) throw onlyReads('a query begins with SELECT, WITH or VALUES');
      if (sql.includes('\0')) throw new SkillError('invalid', 'A query cannot hold a NUL character.');
      const query = { sql, params, rows, timeoutMs: settings.max_seconds * 1000, signal };
      if (isPostgres(place)) return queryPostgres(place, query, settings.allow_privileged_role);
      // With ./ in front, an attachment of the same name cannot stand in for the database.
      return querySqlite(await files.resolve(isAbsolute(place) ? place : `./${normalize(place)}`), query, exec);
    },
  }));
}

/** The one that is wanted, or the only one. */
export function choose(all: Database[], wanted: string | undefined): Database {
  const fitting = all.filter(({ name }) => !wanted || name.toLowerCase() === wanted.toLowerCase());
  const found = fitting.length === 1 ? fitting[0] : fitting.find(({ name }) => name === wanted);
  if (found) return found;
  const choices = all.map(({ name }) => `database=${name}`).join(' or ');
  throw new SkillError(
    'invalid',
    `${wanted ? `There is no database ${wanted}` : 'Say which database'}: add ${choices}.`,
  );
}
