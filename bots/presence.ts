import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { line, plainText } from '../core/base/content.ts';
import { reasonOf } from '../core/base/errors.ts';
import type { Origin } from '../core/base/surface.ts';
import type { Skillbot } from '../core/skillbot.ts';
import type { Bot, Session } from './bot.ts';
import { type Heard, hear } from './intake.ts';

const LOOK_EVERY_MS = 250;
const MARK_EVERY_MS = 10_000;
const PROCESS_LASTS_MS = 3 * MARK_EVERY_MS;
/** A connection can be dead for this long before that shows. */
const MARGIN_MS = 120_000;
/** Nobody expects an older request to be carried out. */
const MAX_CATCH_UP_MS = 86_400_000;
const OUTAGE_MS = 60_000;
const RECENT_REQUESTS = 200;

const Presence = z
  .object({
    /** The first and the latest moment at which some process was listening. */
    heard: z.object({ from: z.number(), until: z.number() }).optional(),
    processes: z.record(z.string(), z.number()),
  })
  .default({ processes: {} });

/** Records when the bot is listening, and after each gap takes in what it missed. Returns the function that stops it. */
export function keepPresence(core: Skillbot, platform: string, bot: Bot): () => Promise<void> {
  const presence = core.shared(`presence:${platform}`, Presence);
  const me = randomUUID();
  const stopping = new AbortController();
  let current: Session | undefined;
  let markedAt = Number.NEGATIVE_INFINITY;

  function mark(until: number) {
    const now = core.now();
    const listening = current !== undefined && current === bot.session();
    return presence.change(({ heard, processes }) => ({
      heard: listening ? { from: heard?.from ?? now, until: now } : heard,
      processes: Object.fromEntries(Object.entries({ ...processes, [me]: until }).filter(([, each]) => each > now)),
    }));
  }

  async function look(): Promise<void> {
    const session = bot.session();
    // While the store was down, messages were not taken, and the platform does not try for ever.
    if (current && core.now() - markedAt > MARK_EVERY_MS + OUTAGE_MS) current = {};
    const isNew = session && session !== current;
    if (!isNew && core.now() - markedAt < MARK_EVERY_MS) return;
    if (isNew) {
      const { heard, processes } = await mark(core.now() + PROCESS_LASTS_MS);
      // Later greetings also count the connection that they replace.
      if (!current) checkAlone(core, platform, session, Object.keys(processes).length);
      if (heard && core.now() - heard.until >= bot.redeliversMs) {
        await catchUp(core, platform, bot, Math.max(heard.from, heard.until - MARGIN_MS));
      }
      current = session;
    }
    await mark(core.now() + PROCESS_LASTS_MS);
    markedAt = core.now();
  }

  void (async () => {
    while (!stopping.signal.aborted) {
      await look().catch((error) => core.log.debug(`Presence on ${platform} was not recorded: ${reasonOf(error)}`));
      await sleep(LOOK_EVERY_MS, undefined, { signal: stopping.signal }).catch(() => {});
    }
  })();
  return async () => {
    stopping.abort();
    await mark(0).catch(() => {});
  };
}

function checkAlone({ log }: Skillbot, platform: string, { connections = 0 }: Session, known: number): void {
  if (connections <= known) return;
  log.warn(
    `${platform} counts ${connections} connections, and this store knows of ${known}. Another process may be using this app and taking some of its messages. Stop it, or give both one REDIS_URL.`,
  );
}

async function catchUp(core: Skillbot, platform: string, bot: Bot, gapStart: number): Promise<void> {
  const since = Math.max(gapStart, core.now() - MAX_CATCH_UP_MS);
  const recent: Origin[] = [];
  for await (const { origin } of core.observe.records({ limit: RECENT_REQUESTS }))
    if (origin.surface === platform) recent.push(origin);
  const { messages, complete } = await bot.missed(since, recent).catch((error) => {
    core.log.warn(`The history on ${platform} could not be read: ${reasonOf(error)}`);
    return { messages: [], complete: false };
  });
  const missed = messages
    .filter(({ message }) => message.sentAt >= since)
    .sort((a, b) => a.message.sentAt - b.message.sentAt);
  for (const [at, { message, addressed }] of missed.entries()) {
    const takesBack = ({ message: later }: Heard) =>
      later.user === message.user &&
      later.channel === message.channel &&
      ['cancel', 'amend', 'other'].includes(core.intentOf(later.text)?.kind ?? '');
    await hear(core, {
      addressed,
      message: { ...message, late: missed.slice(at + 1).some(takesBack) ? 'retracted' : 'missed' },
    });
  }
  const minutes = Math.round((core.now() - since) / 60_000);
  core.log.info(
    `Read the last ${minutes} minutes on ${platform}. What its history does not show, such as a first DM, has to be sent again`,
  );
  if (!complete || since > gapStart) await reportGap(core, platform, gapStart);
}

async function reportGap(core: Skillbot, platform: string, from: number): Promise<void> {
  const body = [
    line`I was not listening on ${platform} for some time between ${{ time: from }} and ${{ time: core.now() }}, and could not catch up on all of it. Requests that got no answer have to be sent again.`,
  ];
  core.log.warn(plainText(body));
  await core.notifyAdmins(body, [platform]);
}
