export { z } from 'zod';
export type { Part } from './core/content.ts';
export type { Files } from './core/policy/files.ts';
export type { HttpRequest, HttpResponse, Network } from './core/policy/network.ts';
export type { ProcessResult } from './core/policy/processes.ts';
export { type Rule, ruleFields } from './core/policy/rules.ts';
export { defineSkill, type Prepared, type SkillContext, type SkillSummary } from './core/skill/define.ts';
export { SkillError, type SkillResult } from './core/skill/result.ts';
