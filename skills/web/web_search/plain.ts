import { decodeHTMLStrict } from 'entities';

const MAX_MARKUP_LENGTH = 4000;
/** Only pairs of inline tags are markup. A title such as "Vec<String>" or "The <b> element" means what it says. */
const TAG_PAIR = /<(a|b|i|u|em|strong|mark|span|code|sub|sup|p)(?:\s[^<>]*)?>(.*?)<\/\1>/gis;

const untagged = (text: string): string => text.replace(TAG_PAIR, (_pair, _tag, inner: string) => untagged(inner));

/** One line of at most `limit` characters, without highlighting or entities. */
export function plain(markup: string, limit: number): string {
  const text = decodeHTMLStrict(untagged(markup.slice(0, MAX_MARKUP_LENGTH)));
  const characters = [...text.replace(/\s+/g, ' ').trim()];
  return (characters.length > limit ? [...characters.slice(0, limit - 1), '…'] : characters).join('');
}
