import type { Background } from '../base/background.ts';
import { argsOf, mainCallOf, type Request, scheduleOf, spelledOut, succeeded } from '../request/record.ts';
import type { ConversationDeps } from './deps.ts';
import { PersonMemory } from './memory/facts.ts';
import { foldThread } from './memory/summary.ts';

/** What the bot remembers from a request that has ended. Nobody waits for it, and a crash may lose it. */
export function learnFrom(deps: ConversationDeps, request: Request, background: Background): void {
  const { registry, catalog, model } = deps.config;
  const { origin, input, skill, outcome } = request;
  if (!outcome || outcome.status === 'refused' || scheduleOf(request) || registry.trace.content !== 'full') return;

  const touchedWorld = succeeded(outcome) && (mainCallOf(request)?.frozen?.effect ?? 'pure') !== 'pure';
  // "Forget that I prefer tea" is no preference.
  const access = catalog.skills.get(skill ?? '')?.manifest.access;
  if (!access?.memory && !access?.schedules) {
    const memory = new PersonMemory(deps, origin, deps.visibility.placeOfRequest(request));
    background.start(() => memory.notice(spelledOut(input), skill, touchedWorld ? argsOf(request) : {}));
  }
  if (model && outcome.status === 'no_skill') background.start((signal) => foldThread(deps, request, signal));
}
