import { readFileSync } from 'node:fs';
import { Tokenizer } from '@huggingface/tokenizers';
import Database from 'libsql';
import { z } from 'zod';
import { derivedFrom } from './derived.ts';

const Piece = z.tuple([z.string(), z.number()]);
const Definition = z.looseObject({ model: z.looseObject({ type: z.string().optional() }) });
const Unigram = z.looseObject({ model: z.looseObject({ unk_id: z.number(), vocab: z.array(Piece) }) });
const Found = z.array(z.tuple([z.string(), z.number(), z.number()]));
/** SentencePiece's limit, and its sign for a space. */
const [MAX_PIECE_LENGTH, SPACE] = [16, '▁'];

/**
 * Turns a text into token ids, by a model's tokenizer.json. The library's tree of a multilingual vocabulary would take
 * seconds and hundreds of megabytes. So such a vocabulary lies in a table, and each text gets a tokenizer that knows
 * only the pieces which occur in it.
 */
export function tokenizerOf(file: string, config: object, cacheFolder: string): (text: string) => number[] {
  const db = new Database(derivedFrom(file, cacheFolder, 'db', (table) => writeTable(file, table)));
  const [json] = z.tuple([z.string()]).parse(db.prepare('SELECT json FROM definition').raw().get());
  const definition = Definition.parse(JSON.parse(json));
  const base = new Tokenizer(definition, config);
  if (definition.model.type !== 'Unigram') return (text) => base.encode(text).ids;

  const { vocab: special, unk_id: unknown } = Unigram.parse(definition).model;
  const select = db
    .prepare(
      'SELECT json_group_array(json_array(piece, score, id)) FROM pieces WHERE piece IN (SELECT value FROM json_each(?))',
    )
    .raw();
  return (text) => {
    const candidates = `${base.normalizer?.normalize(text) ?? text}`
      .split(' ')
      .flatMap((word) => substringsOf([...(SPACE + word)]));
    const [rows] = z.tuple([z.string()]).parse(select.get(JSON.stringify(candidates).toWellFormed()));
    const found = Found.parse(JSON.parse(rows));
    const narrow = new Tokenizer(
      { ...definition, model: { ...definition.model, vocab: [...special, ...found] } },
      config,
    );
    return narrow.encode(text).ids.map((id: number) => (id <= unknown ? id : (found[id - special.length]?.[2] ?? id)));
  };
}

const substringsOf = (letters: string[]) =>
  letters.flatMap((_, start) =>
    letters
      .slice(start, start + MAX_PIECE_LENGTH)
      .map((_, length) => letters.slice(start, start + length + 1).join('')),
  );

function writeTable(source: string, file: string): void {
  const definition = Definition.parse(JSON.parse(readFileSync(source, 'utf8')));
  const db = new Database(file);
  db.exec(
    'CREATE TABLE definition (json TEXT); CREATE TABLE pieces (piece TEXT PRIMARY KEY, score REAL, id INTEGER) WITHOUT ROWID',
  );
  if (definition.model.type === 'Unigram') {
    const { vocab, unk_id } = Unigram.parse(definition).model;
    const insert = 'INSERT OR IGNORE INTO pieces SELECT value ->> 0, value ->> 1, key FROM json_each(?) WHERE key > ?';
    db.prepare(insert).run(JSON.stringify(vocab), unk_id);
    definition.model.vocab = vocab.slice(0, unk_id + 1);
  }
  db.prepare('INSERT INTO definition VALUES (?)').run(JSON.stringify(definition));
  db.close();
}
