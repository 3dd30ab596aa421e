import { plainText } from '../base/content.ts';
import type { Json, JsonObject } from '../base/json.ts';
import { openQuestions } from '../engine/record.ts';
import type { PostDeps } from '../posts/post.ts';
import { wordsOf } from '../posts/posts.ts';
import { argsOf, type Outcome, optionsOf, type Question, type Request } from '../request/record.ts';
import { WAITING } from './trace.ts';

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

export function reportOf(deps: PostDeps, request: Request): Report {
  const { origin, outcome, skill = null } = request;
  const [question] = openQuestions(request);
  return {
    request_id: origin.id,
    status: question ? WAITING[question.kind] : (outcome?.status ?? 'cancelled'),
    skill,
    args: deps.secrets.mask(request.args ? (argsOf(request) ?? null) : null),
    data: outcome?.data ?? null,
    text: plainText(wordsOf(deps, request)),
    question: question ? { id: question.id, kind: question.kind, options: optionsOf(question, deps.now()) } : null,
  };
}
