export { z } from 'zod';
export { Attachment, type Part, Table } from './core/content.ts';
export { markdown } from './core/markdown.ts';
export type { Fact } from './core/memory/facts.ts';
export type { ModelRequest, SkillModel } from './core/model/for-skills.ts';
export type { Chat } from './core/policy/chat.ts';
export type { Files, ListedFile } from './core/policy/files.ts';
export type { HttpRequest, HttpResponse, Network } from './core/policy/network.ts';
export type { ProcessResult } from './core/policy/processes.ts';
export { type Rule, ruleFields } from './core/policy/rules.ts';
export { MASK } from './core/policy/secrets.ts';
export type { ScheduleSummary } from './core/schedule/schedules.ts';
export {
  defineSkill,
  file,
  type Prepared,
  request,
  type SkillContext,
  type SkillSummary,
} from './core/skill/define.ts';
export { librariesOf } from './core/skill/libraries.ts';
export { SkillError, type SkillResult } from './core/skill/result.ts';
export type { Dates } from './core/time/dates.ts';
export type { Period } from './core/time/period.ts';
export { drawTrace } from './core/trace/tree.ts';
export type { Trace, TraceStep } from './core/trace/types.ts';
