import { plainText } from '../../core/content.ts';
import type { Json, JsonObject } from '../../core/json.ts';
import { wordsOf } from '../../core/request/posts/posts.ts';
import {
  argsOf,
  type Outcome,
  openQuestions,
  optionsOf,
  type Question,
  type Request,
} from '../../core/request/record.ts';
import type { Runtime } from '../../core/runtime.ts';
import { WAITING } from '../../core/trace/trace.ts';

/** Where a settled request stands: the JSON that `ask`, `answer` and `cancel` print. */
export interface Report {
  request_id: string;
  status: Outcome['status'] | (typeof WAITING)[Question['kind']];
  skill: string | null;
  args: JsonObject | null;
  data: Json;
  text: string;
  question: Pick<Question, 'id' | 'kind' | 'options'> | null;
}

export function reportOf(runtime: Runtime, request: Request): Report {
  const { message, outcome, skill = null } = request;
  const [question] = openQuestions(request);
  return {
    request_id: message.id,
    status: question ? WAITING[question.kind] : (outcome?.status ?? 'cancelled'),
    skill,
    args: runtime.secrets.mask(request.args ? (argsOf(request) ?? null) : null),
    data: outcome?.data ?? null,
    text: plainText(wordsOf(runtime, request)),
    question: question ? { id: question.id, kind: question.kind, options: optionsOf(question, runtime.now()) } : null,
  };
}
