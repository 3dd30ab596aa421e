import { z } from 'zod';
import { milliseconds } from '../duration.ts';
import { dropPicks } from '../routing/picks.ts';
import type { Runtime } from '../runtime.ts';
import { SharedValue } from '../storage/shared-value.ts';
import type { Message } from '../surface.ts';
import { cancel, receive, type Verdict } from './inbox.ts';
import { Correction } from './record.ts';
import { type Step, Stop } from './step.ts';
import { read, update } from './storage.ts';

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
  // The objection waits its turn in the thread, and the withdrawal must not.
  await cancel(runtime, message.id, user);
  return { kind: 'accepted' };
}

/** If the message turns down an earlier routing: withdraws that request, and takes over its words. */
export async function takeCorrection(top: Step): Promise<void> {
  const { message, lease } = top;
  if (!message.corrects && !NOT_MEANT.test(message.text)) return;
  const correction = await top.run('correction', Correction, withdrawEarlier);
  lease.note((draft) => Object.assign(draft, { correction, private: correction.private }));
}

async function withdrawEarlier({ runtime, message }: Step): Promise<z.infer<typeof Correction>> {
  const key = message.corrects ?? (await lastRouted(runtime, message).read());
  const found = key ? await read(runtime, key) : undefined;
  if (!found || /^[/!]/.test(found.request.message.text)) {
    throw new Stop('no_skill', 'I did not pick a skill for your last message here. Say what you want.');
  }
  await cancel(runtime, found.request.message.id, message.user);
  const [{ request: earlier }] = await update(runtime, found, (draft) => {
    draft.correctedBy ??= message.id;
  });
  if (earlier.correctedBy !== message.id) throw new Stop('refused', 'You have already corrected that request.');

  const { text = earlier.message.text, rejected = [] } = earlier.correction ?? {};
  await dropPicks(runtime.store, [runtime.secrets.mask(text)]);
  const offered = earlier.questions.filter(({ kind }) => kind === 'choice').flatMap(({ options }) => options);
  const started = Object.values(earlier.steps).some(({ attempts }) => attempts.length > 0);
  return {
    text,
    rejected: [...rejected, ...(earlier.skill ? [earlier.skill] : offered)],
    private: earlier.private,
    caution: started ? [`${earlier.skill} had already started, and this does not undo it.`] : [],
  };
}
