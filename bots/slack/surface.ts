import type { webApi } from '@slack/bolt';
import { z } from 'zod';
import type { Attachment } from '../../core/base/content.ts';
import { idOf } from '../../core/base/ids.ts';
import type { Address, Place, Surface, Upload } from '../../core/base/surface.ts';
import { fetchFile } from '../download.ts';
import type { Identity } from './decode.ts';
import { FORMS, mayBePlain, type Payload, paginate, type SlackPage } from './encode.ts';
import { threadOnSlack } from './history.ts';
import { SLACK } from './ids.ts';
import { classified, ifRefused, inAnyForm } from './refusals.ts';
import { remembered, workspaceFacts } from './workspace.ts';

/** `chat.update` allows 50 calls a minute. This leaves 20 for cards and results. */
const REFRESH_EVERY_MS = 2000;
/** Our clock and Slack's may differ. */
const CLOCK_SLACK_S = 300;

const Id = z.string();
const Marker = z.object({ event_payload: z.object({ key: z.string() }) });

/** No option here may let Slack read a name as a mention, or fetch a link. */
const INERT = { parse: 'none', mrkdwn: false, unfurl_links: false, unfurl_media: false } as const;

type Form = (page: SlackPage) => Payload;
const { native, basic, plain } = FORMS;

/** Slack refuses an edit that takes the last rich text out of a message, and we cannot tell whether it has any. */
const keepingRichText =
  (form: Form): Form =>
  (page) => {
    const { text, blocks } = form(page);
    if (blocks.some(({ type }) => type === 'rich_text')) return { text, blocks };
    const blank = { type: 'rich_text_section' as const, elements: [{ type: 'text' as const, text: ' ' }] };
    return { text, blocks: [...blocks, { type: 'rich_text', elements: [blank] }] };
  };

/** `client` must not retry: it would post twice after a dropped connection. */
export function slackSurface(client: webApi.WebClient, identity: () => Identity): Surface<SlackPage> {
  const directChannel = remembered(async (users) => Id.parse((await client.conversations.open({ users })).channel?.id));

  async function placeOf(place: Place): Promise<{ channel: string; thread_ts?: string }> {
    if ('person' in place) return { channel: await directChannel(idOf(place.person)) };
    return { channel: place.channel, ...(place.anchor && { thread_ts: place.anchor }) };
  }

  /** The token goes to Slack alone: a file that lives in another service has that service's address. */
  async function download({ source }: Attachment, signal: AbortSignal) {
    const [, id = '', known] = /^(\S*) ?(.+)?$/.exec(source) ?? [];
    // A file from another organisation comes without its address.
    const url = new URL(known ?? (await client.files.info({ file: id })).file?.url_private_download ?? 'about:blank');
    const api = new URL(client.slackApiUrl);
    const isSlack = ({ origin, protocol, hostname }: URL) =>
      origin === api.origin || (protocol === 'https:' && hostname.endsWith(`.${api.hostname}`));
    if (!isSlack(url)) throw new Error('it is not stored in Slack');
    // Enterprise Grid sends on to files-origin.slack.com, which needs the token again.
    const isFile = (next: URL) => isSlack(next) && /^\/files/.test(next.pathname);
    return fetchFile(url, { authorization: `Bearer ${client.token}` }, signal, isFile);
  }

  async function send(address: Address, page: SlackPage, upload: Upload | undefined): Promise<string> {
    const { channel, thread_ts } = await placeOf(address);
    if (!upload) {
      const post = (form: Form) =>
        client.chat.postMessage({ channel, thread_ts, ...marked(form(page), address), ...INERT });
      return Id.parse((await inAnyForm([native, basic, ...(mayBePlain(page) ? [plain] : [])], post)).ts);
    }
    const place = thread_ts ? { channel_id: channel, thread_ts } : { channel_id: channel };
    const { blocks } = marked(basic(page), address);
    await client.filesUploadV2({ ...place, blocks, file: upload.bytes, filename: upload.name });
    // Slack does not say which message holds the file, and it is never edited.
    return address.key;
  }

  async function edit(address: Address, ts: string, page: SlackPage): Promise<void> {
    const { channel } = await placeOf(address);
    await inAnyForm([keepingRichText(native), keepingRichText(basic), basic, plain], (form) =>
      client.chat.update({ channel, ts, ...marked(form(page), address), parse: 'none' }),
    );
  }

  async function find(address: Address, triedAt: number): Promise<string | undefined> {
    const { channel, thread_ts: ts } = await placeOf(address);
    const oldest = `${Math.floor(triedAt / 1000) - CLOCK_SLACK_S}`;
    const query = { channel, oldest, limit: 200, include_all_metadata: true };
    let cursor: string | undefined;
    do {
      const page = await (ts
        ? client.conversations.replies({ ...query, ts, cursor })
        : client.conversations.history({ ...query, cursor }));
      const ours = page.messages?.find(({ blocks, metadata }) =>
        [blocks?.[0]?.block_id, Marker.safeParse(metadata).data?.event_payload.key].includes(address.key),
      );
      if (ours) return ours.ts;
      cursor = page.response_metadata?.next_cursor;
    } while (cursor);
    return undefined;
  }

  return {
    ids: SLACK,
    ...workspaceFacts(client, identity),
    async acknowledge({ id, channel, unseen }) {
      if (!unseen) await client.reactions.add({ channel, timestamp: id.split(':')[3] ?? '', name: 'eyes' });
    },
    download,
    readThread: (origin) => threadOnSlack(client, identity(), origin),
    async linkTo(place, ts) {
      const { channel, thread_ts } = await placeOf(place);
      const query = thread_ts ? `?${new URLSearchParams({ thread_ts, cid: channel })}` : '';
      return URL.parse(`archives/${channel}/p${ts.replace('.', '')}${query}`, identity().url)?.href;
    },
    replyHint: 'Replies count in this thread.',
    refreshEveryMs: REFRESH_EVERY_MS,
    render: (post) => paginate(post, identity().url),
    send: (address, page, upload) => classified(() => send(address, page, upload)),
    edit: (address, ts, page) => classified(() => edit(address, ts, page)),
    // Where we may not read the history, a second copy is better than silence.
    find: (address, _page, triedAt) => classified(() => find(address, triedAt).catch(ifRefused(undefined))),
  };
}

/** The first block's id is how `find` knows the page. One with no blocks has the key in its metadata. */
function marked({ text, blocks }: Payload, { key }: Address) {
  return {
    text,
    blocks: blocks.map((block, index) => (index === 0 ? { ...block, block_id: key } : block)),
    ...(blocks.length === 0 && { metadata: { event_type: 'skillbot_page', event_payload: { key } } }),
  };
}
