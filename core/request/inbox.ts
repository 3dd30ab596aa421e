import type { Runtime } from '../runtime.ts';
import type { Message } from '../surface.ts';
import { intentOf, overtakes } from './conversation/intent.ts';
import { questionAnswered } from './conversation/reply.ts';
import { claim } from './lease.ts';
import { create, keyOf, newRequest, read, update, wake } from './storage.ts';

/** Stores a message. Acknowledge the platform only after this resolves. False for a copy of an earlier message. */
export async function receive(runtime: Runtime, message: Message): Promise<boolean> {
  const request = newRequest(runtime, message, !overtakes(intentOf(runtime, message)));
  return runtime.load.admit(runtime, message, async ({ overload, isFirst }) => {
    // A cancellation or an answer relieves the load, so neither is turned away.
    if (overload && request.inLine && !(await questionAnswered(runtime, request))) {
      Object.assign(request, { overload, inLine: false });
    }
    // Most requests can start at once, here. Stored with their lease, they are spared a commit and the queue.
    const worker = runtime.workers.get(message.surface);
    const owner = isFirst && worker?.hasRoom() ? claim(runtime, request) : undefined;
    if (!(await create(runtime, request))) return false;
    const snapshot = { key: keyOf(message.id), version: 1, request };
    if (worker && owner) worker.start(snapshot, owner);
    else wake(runtime, snapshot, { urgent: !request.inLine });
    return true;
  });
}

/** Asks for a request to be withdrawn or stopped. False if it is over already, or does not exist. */
export async function cancel(runtime: Runtime, requestId: string, by: string, successor?: string): Promise<boolean> {
  const snapshot = await read(runtime, keyOf(requestId));
  if (!snapshot || snapshot.request.outcome) return false;
  const [stored, inTime] = await update(runtime, snapshot, (draft, audit) => {
    if (draft.outcome) return false;
    draft.cancelledBy = by;
    draft.correctedBy ??= successor;
    draft.dueAt = runtime.now();
    audit({ event: 'cancelled', by, detail: '' });
    return true;
  });
  wake(runtime, stored, { urgent: true });
  return inTime;
}
