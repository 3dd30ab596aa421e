/** Scripts written without spaces give one token a character. */
const TOKEN =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|[[\p{L}\p{M}\p{N}]--[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]]+/gv;

export function wordsOf(text: string): string[] {
  return text.normalize('NFKC').toLowerCase().match(TOKEN) ?? [];
}

/** The words with a space around each, so that `includes` finds whole words and phrases. */
export const spaced = (text: string) => ` ${wordsOf(text).join(' ')} `;

/** A key as a person would write it: `on_call` and `onCall` are "On call". Any other key may be data, and stays. */
export function labelFor(key: string): string {
  if (!/^\p{Ll}[\p{L}\d]*(_[\p{Ll}\d]+)*$/u.test(key)) return key;
  const words = key
    .replace(/(?<=[a-z\d])[A-Z](?![A-Z])/g, (letter) => ` ${letter.toLowerCase()}`)
    .replace(/(?<=[a-z])(?=[A-Z]{2})|_(?=\p{L})/gu, ' ')
    .replace(/\b(id|url|ip|api|cpu)\b/g, (initials) => initials.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** `API-getUserID` is `api_get_user_id`. */
export const snakeCase = (name: string) =>
  name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/g, '_')
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '_')
    .replace(/^_|_$/g, '');
