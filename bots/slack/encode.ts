import type { types } from '@slack/bolt';
import { type Part, peopleIn, plainText } from '../../core/base/content.ts';
import type { Button, Post } from '../../core/base/surface.ts';
import { markUp, type Piece, pack, piecesOf, split } from '../pages.ts';
import { actionsOf, appendRich, basicBlock, contextOf, nativeBlock } from './blocks.ts';
import { escapeText, type Mentions, markupFor } from './markup.ts';

const SECTION_LIMIT = 3000;
const PAGE_LIMIT = 12_000;
/** Counting no block as smaller than this keeps a page, with its footer, under Slack's 50 blocks. */
const MIN_BLOCK_SIZE = 300;
/** `chat.update` takes 4,000 bytes. The rest is for mentions and a notice. */
const TEXT_BYTES = 3700;

/** Pieces that stay on one page, and the part that they spell out if Slack may have a block for it. */
interface Item {
  pieces: Piece[];
  part?: Part;
}

/** One message, before it is given a form. */
export interface SlackPage extends Mentions {
  items: Item[];
  footer: Piece[];
  buttons: Button[];
}

export interface Payload {
  /** For notifications and screen readers, or in place of the blocks. */
  text: string;
  blocks: types.KnownBlock[];
}

export function paginate({ body, footer, buttons, notify = [] }: Post, home?: string): SlackPage[] {
  const mentions = { notify, home };
  const markup = markupFor(mentions);
  const cut = (part: Part) => piecesOf(part, SECTION_LIMIT, markup);
  const sizeOf = ({ pieces }: Item) =>
    pieces.reduce((sum, piece) => sum + Math.max(markUp(piece, markup).length, MIN_BLOCK_SIZE), 0);
  const items = body.flatMap((part): Item[] => {
    const whole = { pieces: cut(part), part };
    const mayBeNative = typeof part === 'object' && ('table' in part || 'steps' in part) && sizeOf(whole) <= PAGE_LIMIT;
    return mayBeNative ? [whole] : whole.pieces.map((piece) => ({ pieces: [piece] }));
  });
  return pack(items, PAGE_LIMIT, sizeOf).map((own, index, { length }) => ({
    ...mentions,
    items: own,
    ...(index === length - 1 ? { footer: footer.flatMap(cut), buttons } : { footer: [], buttons: [] }),
  }));
}

/** For what only one person sees, where a mention pings nobody. */
export const pagesForOne = (body: Part[]) => paginate({ body, footer: [], buttons: [], notify: peopleIn(body) });

/** The forms of a page, from the best to the plainest. */
export const FORMS = { native, basic, plain };

function native(page: SlackPage): Payload {
  const blocks: types.KnownBlock[] = [];
  for (const { pieces, part } of page.items) {
    const own = part && nativeBlock(part, page);
    // A message can have one table.
    if (own && !blocks.some(({ type }) => type === own.type)) blocks.push(own);
    else for (const piece of pieces) appendRich(blocks, piece, page);
  }
  return { text: textOf(page).text, blocks: [...blocks, ...endOf(page)] };
}

function basic(page: SlackPage): Payload {
  const blocks = page.items.flatMap(({ pieces }) => pieces.map((piece) => basicBlock(piece, page)));
  return { text: textOf(page).text, blocks: [...blocks, ...endOf(page)] };
}

/** An action must not be cut on one page and then approved on the next. */
export const mayBePlain = (page: SlackPage) =>
  page.buttons.length > 0 ||
  !textOf(page).isCut ||
  !page.items.some(({ pieces }) => pieces.some((each) => 'whole' in each));

/** It has no buttons, so nothing can be approved from a part. */
function plain(page: SlackPage): Payload {
  const { text, isCut } = textOf(page);
  const lost = [isCut && 'the rest', page.buttons.length > 0 && 'the buttons'].filter(Boolean).join(' and ');
  return { text: lost ? `${text}\n[Slack refused ${lost} of this message.]` : text, blocks: [] };
}

function endOf(page: SlackPage): types.KnownBlock[] {
  const { footer, buttons } = page;
  return [...(footer.length > 0 ? [contextOf(footer, page)] : []), ...(buttons.length > 0 ? [actionsOf(buttons)] : [])];
}

function textOf(page: SlackPage): { text: string; isCut: boolean } {
  const pieces = [...page.items.flatMap((item) => item.pieces), ...page.footer];
  // One character for each byte, so that the cut counts bytes.
  const bytesOf = (text: string) => Buffer.from(escapeText(text)).toString('latin1');
  const whole = plainText(pieces);
  const [start = '…'] = split(whole.slice(0, TEXT_BYTES + 1), TEXT_BYTES, bytesOf);
  const pings = peopleIn(pieces).filter((person) => page.notify.includes(person));
  const mentions = pings.map((person) => ` ${markupFor(page).span({ person })}`).join('');
  return { text: escapeText(start) + mentions, isCut: start.length < whole.length };
}
