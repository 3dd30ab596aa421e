import type { webApi } from '@slack/bolt';
import { z } from 'zod';
import type { Skillbot } from '../../core/skillbot.ts';
import type { Identity } from './decode.ts';
import { FORMS, pagesForOne } from './encode.ts';
import { inAnyForm } from './refusals.ts';

const MAX_BLOCKS = 100;

const Opened = z.object({ user: z.string(), channel: z.string(), tab: z.literal('home') });

/** Draws App Home afresh, if the event says that someone has opened it. */
export async function publishHome(
  core: Skillbot,
  client: webApi.WebClient,
  me: Identity,
  body: { event?: { type?: unknown } },
) {
  const opened = body.event?.type === 'app_home_opened' && Opened.safeParse(body.event).data;
  if (!opened) return;
  const { user, channel } = opened;
  const id = `slack:${me.team_id}:${channel}:home`;
  const origin = {
    id,
    surface: 'slack',
    user: `slack:${user}`,
    channel,
    thread: user,
    direct: true,
    sentAt: core.now(),
  };
  const pages = pagesForOne(await core.overview(origin));
  await inAnyForm([FORMS.native, FORMS.basic], (form) => {
    const blocks = pages.flatMap((page) => form(page).blocks).slice(0, MAX_BLOCKS);
    return client.views.publish({ user_id: user, view: { type: 'home', blocks } });
  });
}
