import type { Origin } from '../base/surface.ts';
import type { Surfaces } from '../base/surfaces.ts';
import { findSkill, type Skill } from '../skill/skill.ts';
import type { Config } from './config.ts';
import type { Directory } from './directory.ts';
import { offererOf, type Request } from './record.ts';

// Who may see what is decided here, and nowhere else. `here` is always where the reply will be posted.

/** The place of what was said where only the person could read it. */
const IN_PRIVATE = 'private';

/** Whether the readers of its thread saw what was asked, and the answer. */
export const wasSeenInThread = (request: Request) => !request.private && !request.origin.unseen;

/** Whether a whole channel saw it, so that its words may be kept for admins to read. */
export const isPublic = (request: Request) => wasSeenInThread(request) && !request.origin.direct;

/** Whether its posts go by DM, and not where it was asked. */
export const goesByDm = (request: Request, isPrivate = request.private) => isPrivate && !request.origin.direct;

/** Whether nobody but the requester reads its posts. */
export const isReadAlone = (request: Request) => request.private || Boolean(request.origin.direct);

/** Whom a post goes to if the thread may not see it. */
export const soleReaderOf = (request: Request) => (request.private ? request.origin.user : undefined);

/** Whether the reply must name the command, because the thread did not see it being used. */
export const needsIntroduction = (request: Request) =>
  Boolean(request.origin.unseen || offererOf(request)) && !request.private;

/** What running work reports, as far as its thread may see it. */
export const activityShownOf = (request: Request) => (request.private ? {} : (request.activity ?? {}));

export class Visibility {
  readonly #config: Config;
  readonly #surfaces: Surfaces;
  readonly #directory: Directory;

  constructor(config: Config, surfaces: Surfaces, directory: Directory) {
    this.#config = config;
    this.#surfaces = surfaces;
    this.#directory = directory;
  }

  /** Whether an answer here is read by the asker alone. */
  isConfidential(here: Origin): boolean {
    return Boolean(here.direct) || this.#surfaces.isLocal(here.surface);
  }

  /** Whether a skill's arguments and results are for the asker alone, wherever they ask. */
  isPrivateSkill(name: string): boolean {
    return Boolean(findSkill(this.#config.catalog.skills, name)?.manifest.private);
  }

  /**
   * Whether a request has to go private before this skill is used. Another organisation sees only what is open to all.
   */
  async needsPrivacy(request: Request, skill: Skill, allow: string[]): Promise<boolean> {
    const { origin } = request;
    if (isReadAlone(request)) return false;
    return (
      skill.manifest.private || (!allow.includes('everyone') && this.#surfaces.get(origin.surface).isShared(origin))
    );
  }

  /** The place under which something that was said here is kept. */
  placeOf(here: Origin): string {
    return this.isConfidential(here) ? IN_PRIVATE : here.channel;
  }

  /** The same for what was noticed in a request. */
  placeOfRequest(request: Request): string {
    return isPublic(request) ? this.placeOf(request.origin) : IN_PRIVATE;
  }

  /** The channels whose contents may be shown here. A thread may be private, so its channel does not see into it. */
  channelsSeenFrom({ channel, parent }: Origin): string[] {
    return parent ? [channel, parent] : [channel];
  }

  /** Whether what was kept under this place may be shown to someone who has a right to it, here. */
  showsPlace(here: Origin, place: string | undefined): boolean {
    return this.isConfidential(here) || (place !== undefined && this.channelsSeenFrom(here).includes(place));
  }

  /** Whether an earlier exchange of this thread may be repeated here, as in a prompt. */
  showsExchange(here: Origin, earlier: Request): boolean {
    return Boolean(here.direct) || wasSeenInThread(earlier);
  }

  /** Whether this person may be told here what became of a request. */
  async showsTrace(here: Origin, other: Request): Promise<boolean> {
    const isPersonal = this.#config.catalog.skills.get(other.skill ?? '')?.manifest.access?.memory;
    if (isPersonal && other.origin.user !== here.user) return false;
    return (this.isConfidential(here) || !other.private) && this.#directory.mayStop(here.user, other);
  }

  /** Whether a scheduled skill shows in no channel's list. */
  isUnlisted(origin: Origin, skill: string): boolean {
    return Boolean(origin.direct) || this.isPrivateSkill(skill);
  }

  /** Whether a schedule's task may be spelled out here. `skill` is undefined for a reminder. */
  showsSchedule(here: Origin, origin: Origin, skill: string | undefined): boolean {
    if (this.isConfidential(here)) return origin.user === here.user;
    return this.showsPlace(here, origin.channel) && !(skill && this.isPrivateSkill(skill));
  }
}
