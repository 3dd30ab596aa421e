// What the command line prints and the console shows. This file imports nothing, so that the page can use it too.

export interface TraceQuestion {
  id: string;
  kind: string;
  state: string;
  asked_at: number;
  expires_at: number | null;
  /** The roles and people who could answer. */
  for: string[];
  answers: { user: string; value: string; reason: string | null; at: number }[];
}

export interface TraceStep {
  id: string;
  kind: string;
  state: string;
  states: { state: string; at: number }[];
  started_at: number;
  /** Null while it has not ended. It includes waits for people. */
  ms: number | null;
  tokens: number;
  /** Set for a step that passed the gate. */
  call: {
    skill: string;
    /** The call in words. */
    title: string;
    version: string;
    effect: string;
    allow: string[];
    approval: string | null;
    args: unknown;
  } | null;
  /** What the ledger says of its effect, if it has one. */
  ledger: 'done' | 'failed' | 'unknown' | null;
  /** Validation, retries, cache hits and ledger entries. */
  remarks: string[];
  questions: TraceQuestion[];
  output: string | null;
  error: string | null;
  steps: TraceStep[];
}

export interface TraceRouting {
  verdict: string;
  layers: { layer: string; reason: string }[];
  candidates: { skill: string; score: number | null }[];
}

export interface TraceSummary {
  request_id: string;
  at: number;
  user: string;
  channel: string;
  thread: string;
  text: string;
  status: string;
  skill: string | null;
  /** The time that it was worked on, without waits. */
  ms: number;
  tokens: number;
}

export interface Trace extends TraceSummary {
  version: string | null;
  args: unknown;
  routing: TraceRouting | null;
  steps: TraceStep[];
  output: string | null;
}

export interface Spread {
  p10: number;
  p50: number;
  p90: number;
}

export interface SkillStatistics {
  calls: number;
  failure_rate: number | null;
  mean_ms: number | null;
  p95_ms: number | null;
  token_share: number | null;
  /** Of its results, as the skill gives it. */
  confidence: Spread | null;
  /** Of recall's scores for the messages that went to it. */
  routing_score: Spread | null;
  /** The share of the router's choices that were neither corrected nor cancelled. */
  choice_right: number | null;
}

export interface Statistics {
  from: number;
  to: number;
  requests: number;
  requests_before: number;
  skills: (SkillStatistics & { skill: string; before: SkillStatistics })[];
  /** By day, or by hour for a period of up to two days. */
  series: { at: number; requests: number; failed: number }[];
  never_chosen: string[];
  confused: { chosen: string; meant: string; count: number }[];
  unmatched: { count: number; messages: { request_id: string; text: string }[] };
}

export interface Pending extends TraceSummary {
  question: TraceQuestion;
  /** The people and the groups whose answer would count, and how many more are needed. */
  awaited: string[];
  needed: number;
  /** The requester, if they may not decide. */
  barred: string | null;
}

/** Each is exact, but for `q`, whose words are looked for in the message. */
export interface Filters {
  q?: string | undefined;
  /** At any step. */
  skill?: string | undefined;
  outcome?: string | undefined;
  person?: string | undefined;
  /** Someone who decided on one of its cards. */
  approver?: string | undefined;
  /** The id of any request in it, or its name on its surface. */
  thread?: string | undefined;
  /** The `next` of the page before. */
  before?: number | undefined;
}

export interface Found {
  requests: TraceSummary[];
  /** Null if there are no older ones. */
  next: number | null;
}

/** What the bot would do about a message, up to the first skill that would run. */
export interface DryRun {
  status: string;
  routing: TraceRouting | null;
  /** For each thing that the message asks for: the values found, and the words that were not placed. */
  reading: { skill: string; text: string; args: unknown[]; unplaced: string[]; objection: string | null }[];
  calls: (NonNullable<TraceStep['call']> & { preview: string })[];
  /** What it would say or ask, if no skill would run yet. */
  says: string | null;
}
