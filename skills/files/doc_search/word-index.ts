import Database from 'libsql';
import { z } from 'skillbot';

/** FTS5 scores every passage that has any of the terms, so the commonest are left out once they reach so many. */
const MAX_POSTINGS = 5000;

const Count = z.object({ doc: z.number() }).optional();
const Scores = z.array(z.object({ id: z.number(), score: z.number() }));

/** BM25 over passages' terms. It is in memory only, so no word of a document is written anywhere. */
export class WordIndex {
  readonly #insert;
  readonly #delete;
  readonly #count;
  readonly #match;
  #size = 0;

  constructor() {
    const db = new Database(':memory:');
    db.exec(`PRAGMA temp_store = MEMORY;
      CREATE VIRTUAL TABLE passages USING fts5(terms, tokenize = 'ascii');
      CREATE VIRTUAL TABLE vocabulary USING fts5vocab(passages, 'row')`);
    this.#insert = db.prepare('INSERT INTO passages (rowid, terms) VALUES (CAST(? AS INTEGER), ?)');
    this.#delete = db.prepare('DELETE FROM passages WHERE rowid = CAST(? AS INTEGER)');
    this.#count = db.prepare('SELECT doc FROM vocabulary WHERE term = ?');
    this.#match = db.prepare(
      'SELECT rowid AS id, -bm25(passages) AS score FROM passages(?) ORDER BY score DESC LIMIT CAST(? AS INTEGER)',
    );
  }

  add(id: number, terms: string[]): void {
    this.#insert.run([id, terms.join(' ')]);
    this.#size++;
  }

  remove(id: number): void {
    this.#delete.run([id]);
    this.#size--;
  }

  /** How many passages have each term. */
  count(terms: string[]): Map<string, number> {
    return new Map(terms.map((term) => [term, Count.parse(this.#count.get([term]))?.doc ?? 0]));
  }

  /** The weight of a term that so many passages have. */
  rarity(count: number): number {
    return Math.log(1 + (this.#size + 1) / (count + 1));
  }

  /** The best passages' scores, by id. */
  search(counts: Map<string, number>, limit: number): Map<number, number> {
    const terms: string[] = [];
    let postings = 0;
    for (const [term, count] of [...counts].filter(([, count]) => count > 0).sort((a, b) => a[1] - b[1])) {
      postings += count;
      if (terms.length === 0 || postings <= MAX_POSTINGS) terms.push(`"${term}"`);
    }
    const rows = terms.length > 0 ? Scores.parse(this.#match.all([terms.join(' OR '), limit])) : [];
    return new Map(rows.map(({ id, score }) => [id, score]));
  }
}
