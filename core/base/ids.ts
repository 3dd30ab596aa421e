/** The ids of one surface. Each is written with the surface's name in front, as in `name:ID`. */
export interface SurfaceIds {
  name: string;
  /** What follows the name in a person's id, or in a group's, which has its kind in front: `group:ID`. */
  principal: RegExp;
  /** The ids of those of its groups that are small enough to notify, with its name in front. */
  team?: RegExp;
  /** Absent if its channels have no ids. */
  channel?: RegExp;
  /** For error messages, such as `name:USER`. */
  examples: string[];
  /** Its full members, the group `name:members`, are in the role `everyone`. */
  hasMembers: boolean;
  /** Nothing is posted to it. The program that runs the bot fetches each answer, for the asker alone. */
  isLocal: boolean;
  /** The id of whoever runs the process, who is always an admin. */
  operator?: string | undefined;
}

export const surfaceOf = (id: string) => id.slice(0, id.indexOf(':'));
/** The surface's own part of an id. */
export const idOf = (id: string) => id.slice(id.lastIndexOf(':') + 1);
export const isGroup = (id: string) => /^\w+:(members$|\w+:)/.test(id);

export function isId(id: string, kind: 'principal' | 'channel', surfaces: SurfaceIds[]): boolean {
  const own = surfaces.find(({ name }) => id.startsWith(`${name}:`));
  return own?.[kind]?.test(id.slice(own.name.length + 1)) ?? false;
}

/** A hook or an MCP client. It asks on a surface, but has no account there, reads no post and answers no question. */
export const isProgram = (id: string) => /^(hook|client):/.test(id);
export const isClient = (id: string) => id.startsWith('client:');

export const CHANNEL_ADVICE = 'expected a channel’s id with its platform in front, as in PLATFORM:ID';
