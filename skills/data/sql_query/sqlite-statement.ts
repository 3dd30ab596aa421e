import { SkillError } from 'skillbot';
import { oneStatement, type Query } from './query.ts';

const TOKEN =
  /--[^\n]*|\/\*.*?(?:\*\/|$)|'[^']*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|\?\d*|[$:@#]?[\w\P{ASCII}][\w$\P{ASCII}]*|\S/gsu;

/**
 * libsql is built with functions that reach files or memory even on a read-only connection, and has no way to turn
 * them off. SQLite has no escapes in names, but takes a string for one, so the whole text is searched.
 */
const PAST_THE_DATABASE =
  /\b(?:readfile|writefile|fsdir|zipfile|sha3_query|load_extension|fts3_tokenizer|sqlite3mc_\w+)\b/i;

/** The statement as libsql should get it. Unchecked, it would drop a second one, and bind NULL for a missing value. */
export function checkedStatement({ sql, params }: Query): string {
  const [name] = PAST_THE_DATABASE.exec(sql) ?? [];
  if (name) throw new SkillError('refused', `${name} reaches past the database; if you mean text, pass it in params.`);

  let ended = false;
  let places = 0;
  const statement = sql.replace(TOKEN, (token) => {
    if (/^(--|\/\*)/.test(token)) return token;
    if (ended && token !== ';') throw oneStatement();
    ended = token === ';';
    if (!/^[?$:@#]/.test(token)) return token;
    if (!/^(\?\d*|\$\d+)$/.test(token)) throw new SkillError('invalid', `Write $1, $2 and so on in place of ${token}.`);
    places = token === '?' ? places + 1 : Math.max(places, Number(token.slice(1)));
    // SQLite would number $2 and $1 in the order in which they appear.
    return token.replace('$', '?');
  });
  if (places === params.length) return statement;
  throw new SkillError('invalid', `The query has places for ${places} values, but params has ${params.length}.`);
}
