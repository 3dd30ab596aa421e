export * from './core/api.ts';
export type { SurfaceIds } from './core/base/ids.ts';
export { type Message, type Origin, RateLimited, type Surface, Undeliverable } from './core/base/surface.ts';
export { localSurface } from './core/base/surfaces.ts';
export { createSkillbot, type Report, type Skillbot, type SkillbotOptions } from './core/skillbot.ts';
