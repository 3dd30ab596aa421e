import { z } from 'zod';
import { codesOf, reasonOf } from '../base/errors.ts';
import { isObject } from '../base/json.ts';
import { ErrorKind } from '../base/skill-error.ts';

/** What `run` returns when bare data would not say enough. */
export interface SkillResult<Data = unknown> {
  status: 'success' | 'partial' | 'failed';
  confidence?: number;
  data?: Data;
  error?: string | { kind: ErrorKind; message: string };
}

export const Failure = z.object({ kind: ErrorKind, message: z.string() });
export type Failure = z.infer<typeof Failure>;

const Result = z.strictObject({
  status: z.enum(['success', 'partial', 'failed']),
  confidence: z.number().min(0).max(1).optional(),
  data: z.unknown().optional(),
  error: z.union([Failure, z.string().transform((message): Failure => ({ kind: 'error', message }))]).nullish(),
});
export type Result = z.infer<typeof Result>;

export function resultOf(returned: unknown): Result {
  const declared = isObject(returned) && 'status' in returned ? Result.safeParse(returned).data : undefined;
  return declared ?? { status: 'success', data: returned };
}

// By name, because a team's skill may import another installed copy of the class.
const Named = z.object({ name: z.literal('SkillError'), kind: ErrorKind, message: z.string(), data: z.unknown() });
const BROKEN_CONNECTION = /^(ECONNRESET|EPIPE|ETIMEDOUT|UND_ERR_(SOCKET|HEADERS_TIMEOUT|BODY_TIMEOUT))$/;

export function resultOfError(error: unknown): Result & { error: Failure } {
  const named = Named.safeParse(error).data;
  const inDoubt =
    codesOf(error).some((code) => BROKEN_CONNECTION.test(code)) ||
    (error instanceof Error && /^(Timeout|Abort)Error$/.test(error.name));
  const { kind, message } = named ?? { kind: inDoubt ? 'unknown' : 'error', message: reasonOf(error) };
  return { status: 'failed', confidence: 0, data: named?.data, error: { kind, message } };
}

/** Whether the runtime or the system threw this, and not the skill's own code on purpose. */
export function isBug(error: unknown): boolean {
  if (Named.safeParse(error).success || resultOfError(error).error.kind === 'unknown') return false;
  if (!(error instanceof Error)) return typeof error !== 'string';
  return /^(?:Type|Reference|Range|Syntax|URI|Eval|Zod)Error$/.test(error.name) || 'syscall' in error;
}
