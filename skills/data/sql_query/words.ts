/** English, German and Chinese words, by what they say about a question. */
const VOCABULARY = {
  tables: 'tables views relations tabellen sichten 哪些表 什么表 所有表 视图',
  columns: 'column columns field fields attributes datatypes spalte spalten felder 字段 哪些列 什么列',
  layout: `describe description schema schemas structure structured layout definition defined ddl
    beschreibe struktur aufbau aufgebaut 结构 描述`,
  /** These ask for the structure only if the sentence says nothing else. */
  vague: 'table view type types key keys primary foreign look like contain contains inside overview tabelle 表',
  database: 'database databases db postgres postgresql sqlite sql datenbank 数据库',
  rows: `row rows record records entries count sum total average most least latest newest oldest biggest largest empty
    null value values distinct per zeilen einträge summe 多少行 记录`,
  place: 'in on from against query ask auf aus 在',
  determiner: 'the an my our me every those these some all',
  filler: `a and any are available be by can could do does exist exists for get give got has have hold holds how i is it
    its just know list many name names need of or please print s see show tell that there this to us want we what whats
    which with would you about bitte das dem den der die es gibt hat mir sind welche zeig zeige
    有 的 里 中 是 什么 哪些 都 请 列出 一下 吗`,
};

export type Role = keyof typeof VOCABULARY;

const ROLES = new Map(Object.entries(VOCABULARY).map(([role, words]) => [role, new Set(words.split(/\s+/))]));
const KNOWN = new Set([...ROLES.values()].flatMap((words) => [...words]));
const UNSPACED = [...KNOWN].filter((word) => /\p{sc=Han}/u.test(word)).sort((a, b) => b.length - a.length);
const WORD = new RegExp(String.raw`${UNSPACED.join('|')}|\p{sc=Han}|(?:(?!\p{sc=Han})[\p{L}\p{M}\p{N}])+`, 'gu');

export const is = (word: string | undefined, ...roles: Role[]) =>
  roles.some((role) => ROLES.get(role)?.has(word ?? ''));

export const isKnown = (word: string) => KNOWN.has(word);

/** `order_items`, `OrderItems` and "order items" have the same words. */
export function wordsOf(text: string): string[] {
  const spaced = text.normalize('NFKC').replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2');
  return spaced.toLowerCase().match(WORD) ?? [];
}

/** The same for a singular and its plural. It need not be a word. */
export function stemOf(word: string): string {
  return word.length < 4 ? word : word.replace(/(?<![su])s$/, '').replace(/(?<=.{3})(?:ie|y|e)$/, '');
}

export const stemsOf = (text: string) => wordsOf(text).map(stemOf);

/** Where a run of words first stands among others, or -1. */
export function placeOf(run: string[], words: string[]): number {
  return run.length === 0 ? -1 : words.findIndex((_, at) => run.every((word, n) => words[at + n] === word));
}
