import type { Database } from './database.ts';

export const MAX_TABLES = 20_000;

/** What is known of every table and view. Names are written as a query needs them. */
export interface Outline {
  name: string;
  isView: boolean;
  /** The names of its columns, as one text to search. Empty if they could not be read. */
  columns: string;
  /** The tables that its foreign keys point to. */
  parents: string[];
}

export interface Column {
  name: string;
  type: string;
  isKey: boolean;
  /** Such as `customers(id)`. */
  references: string | null;
  /** What an enum or a CHECK allows, as SQL literals. */
  values: string[];
  comment: string | null;
}

/** What is read only for the few tables that matter. */
export interface Definition {
  name: string;
  columns: Column[];
}

/** Reads an engine's own catalog, and never a row of a table. */
export interface Catalog {
  /** Without `withColumns` it reads far less. */
  outline(database: Database, withColumns: boolean): Promise<Outline[]>;
  columns(database: Database, tables: string[]): Promise<(Column & { table: string })[]>;
}

export const literalsIn = (sql: string): string[] => sql.match(/'(?:[^']|'')*'|-?\b\d+(?:\.\d+)?\b/g) ?? [];
