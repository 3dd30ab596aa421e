import { z } from 'zod';
import { milliseconds } from '../duration.ts';
import type { Runtime } from '../runtime.ts';
import { SharedValue } from '../storage/shared-value.ts';
import type { Message } from '../surface.ts';
import { cancel, receive, type Verdict } from './inbox.ts';
import { Correction } from './record.ts';
import { type Step, Stop } from './step.ts';
import { read } from './storage.ts';

const NOT_MEANT = /^(?:no,? )?(?:that(?:['’]s| is) )?not what I (?:meant|wanted|asked for)[.!]*$/i;

/** The key of the request that was last routed for this person in this thread. */
export function lastRouted({ store, registry }: Runtime, { user, channel, thread }: Message): SharedValue<string> {
  const key = `last:${user}:${channel}:${thread}`;
  return new SharedValue(store, key, z.string().default(''), milliseconds(registry.retention));
}

/** The "Not what I meant" button. It makes a request of its own, as typing those words does. */
export async function objectTo(runtime: Runtime, key: string, user: string): Promise<Verdict> {
  const message = (await read(runtime, key))?.request.message;
  if (!message) return { kind: 'unknown', notice: 'That request is too old. Send it again.' };
  if (message.user !== user) return { kind: 'forbidden', notice: 'Only the person who asked can say what they meant.' };
  const objection = {
    ...message,
    id: `${message.id}:other`,
    text: 'Not what I meant',
    corrects: key,
    sentAt: runtime.now(),
  };
  await receive(runtime, objection);
  return { kind: 'accepted' };
}

/** If the message turns down an earlier routing: withdraws that request, and takes over its words. */
export async function takeCorrection(top: Step): Promise<void> {
  const { runtime, message, lease } = top;
  if (!message.corrects && !NOT_MEANT.test(message.text)) return;
  const correction = await top.run('correction', Correction, async () => {
    const key = message.corrects ?? (await lastRouted(runtime, message).read());
    const earlier = key ? (await read(runtime, key))?.request : undefined;
    if (!earlier)
      throw new Stop('no_skill', 'I have picked no skill for you here. Say what you want, or call it with !name.');
    await cancel(runtime, earlier.message.id, message.user);
    const offered = earlier.questions.filter(({ kind }) => kind === 'choice').flatMap(({ options }) => options);
    const { text = earlier.message.text, rejected = [] } = earlier.correction ?? {};
    return { text, rejected: [...rejected, ...(earlier.skill ? [earlier.skill] : offered)] };
  });
  lease.note((draft) => Object.assign(draft, { correction }));
}
