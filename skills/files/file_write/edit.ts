import { isUtf8 } from 'node:buffer';
import { formatPatch, OMIT_HEADERS, structuredPatch } from 'diff';
import { SkillError } from 'skillbot';

/** More than a card holds. The diff runs on the bot's thread, so it needs a bound. */
const DIFF_LIMITS = { maxEditLength: 1000, timeout: 1000 };
const BOM = '\ufeff';

export function textOf(bytes: Buffer | undefined, name: string): string {
  if (!bytes || (isUtf8(bytes) && !bytes.includes(0))) return bytes?.toString() ?? '';
  throw new SkillError('invalid', `${name} is not UTF-8 text, so I cannot show what would change.`);
}

/** Chat cannot carry a byte-order mark, CRLF or a final newline, so the file keeps those that it has. */
export function edited(old: string, content: string, append: boolean): string {
  const isCrlf = old.includes('\r\n') && !/(?<!\r)\n/.test(old);
  const spelled = (text: string) => (isCrlf ? text.replace(/\r?\n/g, '\r\n') : text);
  const ended = (text: string) => (text === '' || text === BOM || text.endsWith('\n') ? text : `${text}\n`);
  if (append) return spelled(ended(old) + ended(content));
  const mark = old.startsWith(BOM) && !content.startsWith(BOM) ? BOM : '';
  return mark + spelled(old.endsWith('\n') ? ended(content) : content);
}

export function diffOf(old: string, text: string): string {
  const patch = structuredPatch('', '', old, text, undefined, undefined, { context: 3, ...DIFF_LIMITS });
  if (patch) return formatPatch(patch, OMIT_HEADERS).trimEnd();
  throw new SkillError('refused', `That is too much to review: change up to ${DIFF_LIMITS.maxEditLength} lines.`);
}
