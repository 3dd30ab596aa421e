import { z } from 'zod';
import { Attachment, ListedStep, Part } from '../base/content.ts';
import { isObject, type JsonObject, StoredJson, StoredObject } from '../base/json.ts';
import { Channel, Origin } from '../base/surface.ts';
import { Activity, EngineFields, EngineQuestion, EngineStep } from '../engine/record.ts';
import { Approval, Effect } from '../policy/rules.ts';
import { Candidate } from '../routing/routing.ts';
import { captionOf, Heading } from '../skill/heading.ts';
import { Failure } from '../skill/result.ts';

/** How a step or a whole request ended. */
export const Outcome = z.object({
  status: z.enum(['done', 'partial', 'failed', 'refused', 'no_skill', 'denied', 'expired', 'cancelled']),
  reply: z.array(Part),
  data: StoredJson.optional(),
  confidence: z.number().optional(),
  error: Failure.optional(),
});
export type Outcome = z.infer<typeof Outcome>;

/** A step's result, if it is an outcome. Most are not, and a failed parse is slow. */
export const outcomeIn = (result: unknown) =>
  isObject(result) && 'reply' in result ? Outcome.safeParse(result).data : undefined;

/** An action as it was prepared. This is what the card shows and what runs. */
export const Frozen = z.object({
  skill: z.string(),
  version: z.string().optional(),
  revision: z.string(),
  /** The arguments as they were given, and as the skill's schema read them. */
  given: StoredObject,
  args: StoredJson,
  action: StoredJson,
  preview: z.string(),
  heading: Heading.optional(),
  /** What its card says of where the arguments came from. */
  notes: z.array(z.string()).optional(),
  /** They could carry data out. */
  mayLeak: z.boolean().optional(),
  effect: Effect,
  idempotent: z.boolean(),
  allow: z.array(z.string()),
  approval: Approval.nullable(),
  /** The operator has waived the sandbox. */
  unconfined: z.boolean().optional(),
  /** The latest edit on a card: its question, who last changed the action, and what the next card says of it. */
  edit: z.object({ question: z.string(), author: z.string().optional(), notes: z.array(Part) }).optional(),
});
export type Frozen = z.infer<typeof Frozen>;

export const headingFor = ({ heading, skill }: Frozen): Heading => heading ?? { title: skill, fields: [] };
export const captionFor = (frozen: Frozen) => captionOf(headingFor(frozen));

/** One line of the ledger. It is stored before the effect; with no outcome, the effect may have happened. */
export const Attempt = z.object({
  startedAt: z.number(),
  deadline: z.number(),
  doubt: z.string().optional(),
  outcome: Outcome.optional(),
});
export type Attempt = z.infer<typeof Attempt>;

export const StepKind = z.enum([
  'conversation',
  'route',
  'router',
  'bind',
  'call',
  'plan',
  'approval',
  'question',
  'model',
  'other',
]);
export type StepKind = z.infer<typeof StepKind>;

export const StepRecord = EngineStep.extend({
  kind: StepKind,
  /** For the trace. They hold no values. */
  remarks: z.array(z.string()).optional(),
  /** How long the skill ran, without any wait for a person. */
  ranMs: z.number().optional(),
  frozen: Frozen.optional(),
  /** Which action was approved, and by whom. */
  approved: z.object({ digest: z.string(), by: z.array(z.string()) }).optional(),
  /** Spent by this step's own model calls. */
  tokens: z.number().optional(),
  attempts: z.array(Attempt),
});
export type StepRecord = z.infer<typeof StepRecord>;

export const Vote = z.object({
  user: z.string(),
  value: z.string(),
  /** All the arguments, from a dialog or an edit. */
  args: StoredObject.optional(),
  reason: z.string().optional(),
  attachments: z.array(Attachment).optional(),
  at: z.number(),
  /** The id of the message or click that gave it, so that a second copy changes nothing. */
  source: z.string().optional(),
});
export type Vote = z.infer<typeof Vote>;

/** By field. */
export const Texts = z.record(z.string(), z.string());
export type Texts = z.infer<typeof Texts>;

export const Question = EngineQuestion.extend({
  kind: z.enum(['choice', 'form', 'approval', 'unknown']),
  /** What it is about, on one line. */
  title: z.string().optional(),
  body: z.array(Part),
  /** The valid answers; for a form, the fields. */
  options: z.array(z.string()),
  /** For the buttons, where the options themselves are no words. */
  labels: z.array(z.string()).optional(),
  /** The arguments that a dialog can fill in or edit, and the values to offer as buttons if only one field lacks. */
  form: z.object({ skill: z.string(), args: StoredObject, choices: z.array(z.string()).optional() }).optional(),
  /** By person, what they last entered in the dialog if it was turned down. */
  drafts: z.record(z.string(), z.object({ values: Texts, errors: Texts })).optional(),
  /** The roles and people who may answer. */
  by: z.array(z.string()),
  /** Someone in `by` who may only deny. */
  except: z.string().optional(),
  /** The requester can decide it alone, so nobody is called to it. */
  isOwn: z.boolean().optional(),
  /** Set once it was escalated: when, the roles that this added to `by`, and the copies that there were before. */
  escalated: z.object({ at: z.number(), to: z.array(z.string()), copies: z.array(z.string()) }).optional(),
  /** How many must approve. Any other answer decides at once. */
  count: z.number(),
  /** The people, and the channels as `PLATFORM:channel:ID`, that get a copy. */
  copies: z.array(z.string()),
  /** The original goes to the requester alone. */
  private: z.boolean(),
  /** The person has asked for something else since, so only `field=value` still answers this form. */
  passedOver: z.boolean().optional(),
  votes: z.array(Vote),
});
export type Question = z.infer<typeof Question>;

/** What became of one page of one post. */
export const Delivery = z.object({
  /** The digest of the page that was last sent, or tried. */
  digest: z.string(),
  triedAt: z.number(),
  reference: z.string().optional(),
  abandoned: z.boolean().optional(),
});
export type Delivery = z.infer<typeof Delivery>;

/** What a request takes over from an earlier one in its thread. */
export const Basis = z.object({
  text: z.string(),
  attachments: z.array(Attachment),
  /** Said before anything else: what changed, and what the earlier request had already done. */
  preface: z.array(Part),
  /** Skills that the person has turned down for this text. */
  rejected: z.array(z.string()).optional(),
  /** The skill that the router had chosen wrongly. */
  corrects: z.string().optional(),
  /** The result that this request revises, and the words that ask for that. */
  previous: z.object({ data: StoredJson, change: z.string() }).optional(),
  /** Set when routing has nothing to decide. */
  pick: Candidate.optional(),
});
export type Basis = z.infer<typeof Basis>;

/** What made a scheduled request: a skill, which its owner must still be allowed, and what to say first. */
const Scheduled = z.object({
  maker: z.string(),
  preface: z.array(Part),
  /** Set if it posts in another channel than it was made in. */
  to: Channel.optional(),
});

/** What is asked for. */
export const Input = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('words'), text: z.string() }),
  z.object({
    kind: z.literal('call'),
    skill: z.string(),
    args: StoredObject,
    /** Further arguments as they were typed after a command. */
    line: z.string().optional(),
    /** The arguments are taken as they are, and nobody is asked for what they lack. */
    isStrict: z.boolean().optional(),
    scheduled: Scheduled.optional(),
    /** The hook whose button was pressed. The arguments came from its event, and not from the person. */
    offeredBy: z.string().optional(),
  }),
  /** What a hook was sent, as its templates put it: a post, a call to make, and calls to offer. */
  z.object({
    kind: z.literal('event'),
    text: z.string(),
    body: z.array(Part),
    /** `lacks` are the references in its arguments that the event has no value for. */
    run: z.object({ skill: z.string(), args: StoredObject, lacks: z.array(z.string()) }).optional(),
    buttons: z.array(z.object({ label: z.string(), skill: z.string(), args: StoredObject })),
  }),
  z.object({ kind: z.literal('reminder'), text: z.string(), scheduled: Scheduled }),
  /** A button on the posts of the request with the key `about`. */
  z.object({
    kind: z.literal('button'),
    action: z.enum(['other', 'again', 'next']),
    about: z.string(),
    label: z.string(),
  }),
  /** News for the person, which nobody asked for. */
  z.object({ kind: z.literal('notice') }),
]);
export type Input = z.infer<typeof Input>;

export const Request = EngineFields.extend({
  origin: Origin,
  input: Input,
  /** Why it was refused on arrival, if the bot was overloaded. */
  overload: z.string().optional(),
  /** The result is for the requester alone. */
  private: z.boolean(),
  basis: Basis.optional(),
  /** The id of the request that took this one's place. There is only ever one. */
  correctedBy: z.string().optional(),
  /** No call or pattern said which skill, so the person is offered "Not what I meant". */
  guessed: z.boolean().optional(),
  /** What the person must know of how their words were read. Every card repeats it. */
  notes: z.array(z.string()).optional(),
  /** Set if it is wanted later: the words for the time, and the call that its schedule is for once that is complete. */
  later: z
    .object({ when: z.string(), channel: z.string().optional(), skill: z.string(), args: StoredObject.optional() })
    .optional(),
  /** Files that it uses, and that came with another message of the thread or were pasted as text. */
  borrowed: z.array(Attachment).optional(),
  skill: z.string().optional(),
  args: StoredObject.optional(),
  /** The request that this message answered or cancelled. */
  answers: z.string().optional(),
  steps: z.record(z.string(), StepRecord),
  questions: z.array(Question),
  outcome: Outcome.optional(),
  deliveries: z.record(z.string(), Delivery),
  activity: Activity.optional(),
  /** The message that shows each step's state: its slot, the work that it lists, and the list as last shown. */
  board: z
    .object({
      slot: z.number(),
      path: z.string(),
      steps: z.array(z.object({ id: z.string(), label: z.string() })),
      shown: z.array(ListedStep).optional(),
    })
    .optional(),
  /** Only the shape of its content is left. */
  redacted: z.boolean().optional(),
  /** The platforms that are not taking posts. */
  outages: z.record(z.string(), z.object({ since: z.number(), retryAt: z.number() })),
});
export type Request = z.infer<typeof Request>;

/** The request in words: as it was said, or as a command. */
export function spelledOut(input: Input): string {
  if (input.kind !== 'call') return 'text' in input ? input.text : 'label' in input ? input.label : '';
  const pairs = Object.entries(input.args).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return [`/${input.skill}`, ...pairs, input.line ?? ''].join(' ').trim();
}

/** What the person asked for, which after a follow-up is an earlier message. */
export const askedIn = ({ basis, input }: Request) => basis?.text ?? spelledOut(input);

export const scheduleOf = ({ input }: Request) => ('scheduled' in input ? input.scheduled : undefined);

/** The hook whose button made the request. */
export const offererOf = ({ input }: Request) => (input.kind === 'call' ? input.offeredBy : undefined);

/** The id of the post that tells of an event. */
export const EVENT_POST = 'event';

/** The platform's message that the request's posts reply to. An event's post starts a thread for the rest. */
export const anchorOf = ({ origin, deliveries }: Request) => origin.anchor ?? deliveries[`${EVENT_POST}#0`]?.reference;

/** The first step of a kind. */
export const stepOf = ({ steps }: Request, kind: StepKind) => Object.values(steps).find((step) => step.kind === kind);

/** Stands for the skill of a request that has several calls. */
export const PLAN = '(plan)';

/** The call of the request's own skill. A plan has none. */
export const mainCallOf = ({ steps, skill }: Request) =>
  Object.values(steps).find(({ frozen }) => frozen && frozen.skill === skill);

/** Whether it asked for work, and was not only an answer, a cancellation or the like. */
export const isWork = (request: Request) => Boolean(stepOf(request, 'route') ?? stepOf(request, 'plan'));

/** The kind of step that asked the question. */
export const askerOf = ({ steps }: Request, { step }: Question) => steps[step]?.kind;

export const succeeded = ({ status }: Outcome) => status === 'done' || status === 'partial';

/** The answers that are valid now. */
export function optionsOf({ options, later }: Question, now: number): string[] {
  return later && now >= later.at ? [...options, later.option] : options;
}

/** The arguments as they stand now: after any edit, or as far as a form has got. */
export function argsOf(request: Request): JsonObject | undefined {
  const form = request.questions.findLast(
    (each) => askerOf(request, each) === 'bind' && each.form?.skill === request.skill,
  )?.form;
  return mainCallOf(request)?.frozen?.given ?? request.args ?? form?.args;
}

/** The call that the person wants, now or later. */
export const askedFor = (request: Request) => ({
  skill: request.later?.skill ?? request.skill,
  args: request.later?.args ?? argsOf(request),
});

/** Latest first, so that of two with one name the newer is found. */
export function attachmentsOf({ basis, origin, questions, borrowed = [] }: Request): Attachment[] {
  const inAnswers = questions.flatMap(({ votes }) => votes.flatMap((vote) => vote.attachments ?? []));
  return [...inAnswers.reverse(), ...(basis?.attachments ?? origin.attachments ?? []), ...borrowed];
}

/** Whether any effect has begun. */
export const hasStarted = ({ steps }: Request) => Object.values(steps).some(({ attempts }) => attempts.length > 0);

export const tokensOf = ({ steps }: Request) => Object.values(steps).reduce((sum, { tokens = 0 }) => sum + tokens, 0);
