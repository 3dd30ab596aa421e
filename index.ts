export { z } from 'zod';
export { Attachment, type Part, Table } from './core/content.ts';
export { markdown } from './core/markdown.ts';
export type { Files } from './core/policy/files.ts';
export type { HttpRequest, HttpResponse, Network } from './core/policy/network.ts';
export type { ProcessResult } from './core/policy/processes.ts';
export { type Rule, ruleFields } from './core/policy/rules.ts';
export { defineSkill, file, type Prepared, type SkillContext, type SkillSummary } from './core/skill/define.ts';
export { SkillError, type SkillResult } from './core/skill/result.ts';
