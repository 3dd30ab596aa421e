import type { SurfaceIds } from '../../core/base/ids.ts';

export const DISCORD: SurfaceIds = {
  name: 'discord',
  principal: /^((role|server):)?\d+$/,
  team: /^discord:role:/,
  channel: /^\d+$/,
  examples: ['discord:USER', 'discord:role:ID', 'discord:server:ID'],
  // Anyone can share a server with the bot, so nobody is a member until the registry says so.
  hasMembers: false,
  isLocal: false,
};
