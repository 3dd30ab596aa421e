import { isProgram } from '../base/ids.ts';
import { digest } from '../base/json.ts';
import type { Origin } from '../base/surface.ts';
import type { Input } from '../request/record.ts';
import { newRequest } from '../request/requests.ts';
import { AdmissionControl } from './admission.ts';
import type { ConversationDeps } from './deps.ts';
import { intentOf, overtakes } from './follow-ups/intent.ts';
import { questionAnswered } from './follow-ups/reply.ts';
import type { Arrival } from './follow-ups/thread.ts';

/** A message that took this long to arrive was held up, whether or not the platform says so. */
const HELD_UP_AFTER_MS = 20_000;

/** A program's request was not stored, since there are too many. */
export class Overloaded extends Error {}

/** Where every request from a person or a program comes in. */
export class Inbox {
  readonly #deps: ConversationDeps;
  readonly #admission: AdmissionControl;

  constructor(deps: ConversationDeps) {
    this.#deps = deps;
    this.#admission = new AdmissionControl(deps.config, deps.requests);
  }

  /** Stores a request. Acknowledge its sender only after this resolves. False for a copy of an earlier one. */
  receive(origin: Origin, input: Input): Promise<boolean> {
    const deps = this.#deps;
    const now = deps.requests.now();
    const marked = now - origin.sentAt > HELD_UP_AFTER_MS ? { ...origin, redelivered: true } : origin;
    const request = {
      ...newRequest(marked, input, now),
      inLine: isProgram(origin.user) || !overtakes(intentOf(deps, input)),
    };
    return this.#admission.admit(origin, (overloadOf) =>
      deps.requests.receive(request, async () => {
        const overload = await overloadOf();
        // A program can be told at once, and sends it again. A stored refusal would be one more post.
        if (overload && isProgram(origin.user)) {
          if (await deps.requests.byId(origin.id)) return {};
          throw new Overloaded(overload);
        }
        // A cancellation or an answer relieves the load, so neither is turned away.
        const isRefused = overload && request.inLine && !(await questionAnswered(deps, { origin, input }));
        return isRefused ? { overload, inLine: false } : {};
      }),
    );
  }

  /** The same where the sender chooses the id. False if that was used for another request. */
  async receiveUnlessTaken(origin: Origin, input: Input): Promise<boolean> {
    const earlier = (await this.receive(origin, input)) ? undefined : await this.#deps.requests.byId(origin.id);
    if (!earlier) return true;
    const contentOf = (each: Arrival) => digest([each.input, each.origin.attachments ?? []]);
    return (
      earlier.origin.user === origin.user && (earlier.redacted || contentOf(earlier) === contentOf({ origin, input }))
    );
  }
}
