export * from './core/api.ts';
export { plainText } from './core/base/content.ts';
export { ConfigError } from './core/base/errors.ts';
export type { SurfaceIds } from './core/base/ids.ts';
export {
  type Address,
  type Button,
  type Dialog,
  type Message,
  type Origin,
  type Post,
  RateLimited,
  type Surface,
  Undeliverable,
} from './core/base/surface.ts';
export { localSurface } from './core/base/surfaces.ts';
export {
  type Answered,
  type Click,
  createSkillbot,
  type Reaction,
  type Report,
  type Skillbot,
  type SkillbotOptions,
  type Status,
} from './core/skillbot.ts';
