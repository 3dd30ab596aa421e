// What a skill's code can import from `skillbot`.
export { z } from 'zod';
export { Attachment, type Part, Table } from './base/content.ts';
export { markdown } from './base/markdown.ts';
export { SkillError } from './base/skill-error.ts';
export type { Dates } from './base/time/dates.ts';
export type { Period } from './base/time/period.ts';
export type { Trace, TraceStep } from './base/trace.ts';
export type { ModelRequest, SkillModel } from './model/for-skills.ts';
export { drawTrace } from './observe/tree.ts';
export type { Files, ListedFile } from './policy/files.ts';
export type { HttpRequest, HttpResponse, Network } from './policy/network.ts';
export type { ProcessResult } from './policy/processes.ts';
export { type Rule, ruleFields } from './policy/rules.ts';
export { MASK, quoteMasks } from './policy/secrets.ts';
export { defineSkill, file, type Prepared, request, type SkillContext, type SkillSummary } from './skill/define.ts';
export { librariesOf } from './skill/libraries.ts';
export type { SkillResult } from './skill/result.ts';
export type { Chat, Fact, ScheduleSummary } from './skill/services.ts';
