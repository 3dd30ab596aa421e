import { Memory } from '../memory/facts.ts';
import { foldThread } from '../memory/thread.ts';
import type { Runtime } from '../runtime.ts';
import { argsOf, type Request } from './record.ts';
import { succeeded } from './step.ts';

/** What the bot learns from a request once it has answered. Nobody waits for it, and a crash may lose it. */
export function reflectOn(runtime: Runtime, request: Request): void {
  const { message, outcome, skill, steps } = request;
  if (!outcome || message.scheduled || outcome.status === 'refused') return;
  const touchedWorld = succeeded(outcome) && (steps.run?.frozen?.effect ?? 'pure') !== 'pure';
  // "Forget that I prefer tea" is no preference.
  if (!runtime.catalog.skills.get(skill ?? '')?.manifest.access?.memory) {
    const memory = new Memory(runtime, { ...message, direct: message.direct || request.private });
    runtime.inBackground(() => memory.notice(message.text, skill, touchedWorld ? argsOf(request) : {}));
  }
  if (runtime.model && outcome.status === 'no_skill')
    runtime.inBackground((signal) => foldThread(runtime, request, signal));
}
