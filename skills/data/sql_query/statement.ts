import { is } from './words.ts';

const FIRST_WORD = /^(?:[\s(]|--[^\n]*(?:\n|$)|\/\*(?:(?!\*\/).)*\*\/)*([\p{L}\w]*)/su;
const OTHER_STATEMENTS = new Set(
  `alter analyze attach begin call checkpoint cluster comment commit copy create deallocate declare delete detach
  discard do drop end execute explain grant insert listen load lock merge notify pragma prepare refresh reindex release
  replace reset revoke rollback savepoint set show start truncate update upsert vacuum`.split(/\s+/),
);
/** These open English sentences too, so they count as SQL only in capitals. */
const ALSO_ENGLISH = new Set(['analyze', 'do', 'execute', 'explain', 'load', 'prepare', 'show', 'start']);

const OPENING = String.raw`(?:select\s|with\s+(?:recursive\s+)?\w+\s*(?:\([^()]*\)\s*)?as\s*\()`;
/** A statement inside a sentence: in code marks, in quotes, after a colon, in capitals, or unlike any English. */
const EMBEDDED = [
  new RegExp(String.raw`\`\`\`(?:sql\s)?\s*(${OPENING}.*?)\`\`\``, 'is'),
  new RegExp(String.raw`\`(${OPENING}[^\`]*)\``, 'i'),
  new RegExp(`["“](${OPENING}.*)["”]`, 'is'),
  new RegExp(String.raw`[:：\n] *(${OPENING}.*)`, 'is'),
  /\b((?:SELECT\s|WITH\s+(?:RECURSIVE\s+)?\w+\s*(?:\([^()]*\)\s*)?AS\s*\().*)/s,
  /\b(select\s+(?:distinct\s+)?(?:\*|\w+\(|[\w.]+(?:,|\s+from\s)).*)/is,
];

/** The courtesy and the mark that end a sentence are no part of a statement in it. */
const SENTENCE_END = /(?<=[\w)'"])(?:,? for (?:me|us))?(?:,? please|, thanks)?[.?]?$/i;

/** Words beside a statement that would change what it gives, or a second statement. */
export const QUALIFIER =
  /\b(?:but|only|except|excluding|without|where|unless|if|not|instead|select|(?:sort|order|group|filter|limit)(?:ed)? (?:by|to)|for (?!me\b|us\b|the \w+ database)\w)[^\n]*/i;

const firstWord = (text: string) => FIRST_WORD.exec(text)?.[1] ?? '';

export const beginsAsQuery = (sql: string) => /^(select|with|values|table)$/i.test(firstWord(sql));

/**
 * The SQL that the person wrote, and the words around it. Undefined for a question in words. A statement that writes
 * counts, so that it is refused and not reworded. `isMessage` is false for the argument of a call.
 */
export function statementIn(text: string, isMessage: boolean): { sql: string; around: string } | undefined {
  const first = firstWord(text);
  const keyword = first.toLowerCase();
  const whole = { sql: text, around: '' };
  if (beginsAsQuery(text)) return (isMessage || keyword === 'select') && readsAsEnglish(text) ? undefined : whole;
  if (!first && /^[-/(]/.test(text)) return whole;
  if (OTHER_STATEMENTS.has(keyword) && (!ALSO_ENGLISH.has(keyword) || first === first.toUpperCase())) return whole;
  // "explain select 1" does not ask for the query to be run.
  if ((keyword === 'explain' || (!isMessage && OTHER_STATEMENTS.has(keyword))) && /\bselect\s/i.test(text))
    return whole;
  for (const pattern of EMBEDDED) {
    const [found, sql] = pattern.exec(text) ?? [];
    if (!found || !sql || readsAsEnglish(sql) || !/\bfrom\b|[(\d*'$]/i.test(sql)) continue;
    return { sql: sql.trim().replace(SENTENCE_END, ''), around: text.replace(found, ' ') };
  }
  return undefined;
}

/** As "select the newest orders" and "with which status do most orders end" do. */
function readsAsEnglish(text: string): boolean {
  if (!/^\p{L}\p{Ll}/u.test(text)) return false;
  const [first = '', second = '', third = ''] = text.toLowerCase().split(/\s+/, 3);
  if (first === 'with') return !/\bas\s*(?:(?:not\s+)?materialized\s*)?\(/i.test(text);
  if (first === 'table' || first === 'values')
    return /^\p{L}+$/u.test(third) && !/[(;]|\b(?:limit|order|union)\s/i.test(text);
  if (second === 'all') return is(third, 'determiner');
  return is(second, 'determiner') && /^\w+$/.test(third) && !['from', 'as'].includes(third);
}
