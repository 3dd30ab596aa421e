import type { SurfaceIds } from '../../core/base/ids.ts';

export const SLACK: SurfaceIds = {
  name: 'slack',
  principal: /^(group:)?\w+$/,
  team: /^slack:group:/,
  channel: /^[A-Z0-9_]+$/,
  examples: ['slack:USER', 'slack:group:ID'],
  hasMembers: true,
  isLocal: false,
};
