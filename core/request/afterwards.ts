import { Memory } from '../memory/facts.ts';
import { foldThread } from '../memory/thread.ts';
import type { Runtime } from '../runtime.ts';
import { shapeOf } from '../trace/shape.ts';
import { argsOf, type Outcome, type Request } from './record.ts';
import { succeeded } from './step.ts';

/** What follows from a request that has ended. Nobody waits for it, and a crash may lose it. */
export function reflectOn(runtime: Runtime, request: Request): void {
  if (!request.outcome) return;
  const { message, outcome, skill, workedMs } = request;
  const entry = {
    request_id: message.id,
    skill,
    status: outcome.status,
    ms: workedMs,
    args: shapeOf(argsOf(request)),
    result: Array.isArray(outcome.data) ? 'array' : typeof outcome.data,
  };
  // In a terminal, the person has just read it.
  runtime.log[message.surface === 'terminal' ? 'debug' : 'info'](entry, 'A request ended');
  for (const observe of runtime.observers) observe(request);
  if (!message.scheduled && outcome.status !== 'refused') learnFrom(runtime, request, outcome);
}

function learnFrom(runtime: Runtime, request: Request, outcome: Outcome): void {
  const { message, skill, steps } = request;
  const touchedWorld = succeeded(outcome) && (steps.run?.frozen?.effect ?? 'pure') !== 'pure';
  // "Forget that I prefer tea" is no preference.
  const access = runtime.catalog.skills.get(skill ?? '')?.manifest.access;
  if (runtime.registry.trace.content === 'full' && !access?.memory && !access?.schedules) {
    const memory = new Memory(runtime, { ...message, direct: message.direct || message.unseen || request.private });
    runtime.inBackground(() => memory.notice(message.text, skill, touchedWorld ? argsOf(request) : {}));
  }
  if (runtime.model && outcome.status === 'no_skill')
    runtime.inBackground((signal) => foldThread(runtime, request, signal));
}
