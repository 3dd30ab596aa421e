import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import type { Logger } from 'pino';
import { z } from 'zod';
import { assemble, type Layers } from './assemble.ts';
import type { Attachment, Part } from './base/content.ts';
import { plainText } from './base/content.ts';
import { ConfigError } from './base/errors.ts';
import { idOf, isGroup, isId, surfaceOf } from './base/ids.ts';
import type { JsonObject } from './base/json.ts';
import type { Dialog, Message, Origin } from './base/surface.ts';
import type { DryRun } from './base/trace.ts';
import { answerInWords } from './conversation/answer-in-words.ts';
import { type Click, click, type Reaction, reactionTo } from './conversation/click.ts';
import { formDialogOf, submitDialog } from './conversation/dialog.ts';
import { isMeantForBot } from './conversation/follow-ups/converse.ts';
import { type Intent, intentOf } from './conversation/follow-ups/intent.ts';
import { fireDue } from './conversation/schedules/fire.ts';
import { type Client, clientWith } from './doors/clients.ts';
import { Hooks } from './doors/hooks.ts';
import { isSettled } from './engine/engine.ts';
import { dueIndex, keyOf } from './engine/records.ts';
import { requestKeyOf } from './engine/step.ts';
import type { Verdict } from './gate/answer.ts';
import type { Asker } from './inputs.ts';
import { checked, Name, Reply, TypedCall, Words } from './inputs.ts';
import { Observer } from './observe/observer.ts';
import { redactDue } from './observe/redact.ts';
import type { Replay } from './observe/replay.ts';
import { type Report, reportOf } from './observe/report.ts';
import type { SkillbotOptions } from './options.ts';
import type { Input } from './request/record.ts';
import { type Request, scheduleOf, spelledOut, stepOf, type Texts } from './request/record.ts';
import { cancel } from './request/requests.ts';
import { openResources, type Resources } from './resources.ts';
import type { Catalog } from './skill/catalog.ts';
import type { Registry } from './skill/registry.ts';
import type { Skill } from './skill/skill.ts';
import { reportUnreadable } from './storage/records.ts';
import { SharedValue } from './storage/shared-value.ts';
import type { Store } from './storage/store.ts';

export { MAX_MESSAGE_LENGTH } from './conversation/handle.ts';
export type { Client, Standing } from './doors/clients.ts';
export type { Hook, Receipt } from './doors/hooks.ts';
export { type LoadedProject, loadProject } from './options.ts';
export type { Catalog, Click, Reaction, Registry, Report, Skill, SkillbotOptions, Texts };

/** A worker has this many times `per_skill` slots. One skill can fill two shares: one running and one waiting. */
const WORKER_SHARES = 8;
/** Encoders that are on the disk load within this. A first download does not hold messages up. */
const WARM_UP_MS = 10_000;

/** An answer that was not accepted has a `notice` that says why. */
export type Answered = { kind: 'accepted' } | { kind: Exclude<Verdict['kind'], 'accepted'>; notice: string };

/** A request as it stands at this moment. */
export interface Status extends Report {
  /** It has ended, or needs a person. */
  isSettled: boolean;
  origin: Origin;
  /** What was asked, unless only its shape is kept. */
  asked: string | undefined;
  /** Empty for running work that has reported nothing, and undefined until it has run for a while. */
  progress: string | undefined;
}

/**
 * Opens a bot: its skills, its store and its model.
 *
 * @example
 * const bot = await createSkillbot({ skills: [{ name: 'hello', description: 'Greet', effect: 'pure', body }] });
 * const { text } = await bot.ask({ user: 'app:dev', text: '!hello' });
 */
export async function createSkillbot(options: SkillbotOptions = {}): Promise<Skillbot> {
  return new Skillbot(await openResources(options));
}

/**
 * All that a bot, a command or a program can ask of the core. It emits `scheduled` with the id of each scheduled
 * request that ends or needs a person here.
 */
export class Skillbot extends EventEmitter<{ scheduled: [requestId: string] }> {
  readonly observe: Observer;
  readonly hooks: Hooks;
  readonly store: Store;
  readonly log: Logger;
  readonly now: () => number;
  /** The names of the surfaces that posts are sent to. */
  readonly platforms: string[];
  readonly #resources: Resources;
  readonly #layers: Layers;
  readonly #workers: (() => Promise<void>)[] = [];
  #isWarm = false;
  #closing: Promise<void> | undefined;

  constructor(resources: Resources) {
    super();
    const { parts } = resources;
    const onReleased = (request: Request, hasJustEnded: boolean) => {
      if (hasJustEnded) this.observe.count(request);
      if (hasJustEnded && request.skill && stepOf(request, 'router')) parts.config.router.countUse(request.skill);
      if (scheduleOf(request) && isSettled(request, this.now())) this.emit('scheduled', request.origin.id);
    };
    this.#resources = resources;
    this.#layers = assemble({ ...parts, onReleased });
    this.observe = new Observer(this.#layers.conversation);
    this.hooks = new Hooks(this.#layers);
    [this.store, this.log, this.now, this.platforms] = [parts.store, parts.log, parts.now, parts.surfaces.platforms];
  }

  get registry(): Registry {
    return this.#resources.parts.config.registry;
  }

  get catalog(): Catalog {
    return this.#resources.parts.config.catalog;
  }

  /** Sends words, and resolves once the request has ended or needs a person. */
  async ask(words: z.input<typeof Words>): Promise<Report> {
    const { text, ...asker } = checked(Words, words, 'ask');
    return this.#submit(asker, { kind: 'words', text });
  }

  /** The same for a call of one skill. Arguments that do not fit are refused. */
  async call(call: z.input<typeof TypedCall>): Promise<Report> {
    const { skill, args, ...asker } = checked(TypedCall, call, 'call');
    return this.#submit(asker, { kind: 'call', skill, args, isStrict: true });
  }

  /** Stores a message. Acknowledge the platform only after this resolves. False for a copy of an earlier one. */
  receive({ text, ...origin }: Message): Promise<boolean> {
    return this.#layers.inbox.receive(origin, { kind: 'words', text });
  }

  /** The same for a command, with its arguments typed or as a line. The person is asked for those that it lacks. */
  receiveCommand(
    origin: Origin,
    { skill, args = {}, line }: { skill: string; args?: JsonObject; line?: string },
  ): Promise<boolean> {
    return this.#layers.inbox.receive(origin, { kind: 'call', skill, args, line });
  }

  /** The MCP client that has this token. */
  clientWith(token: string): Client | undefined {
    return clientWith(this.#layers, token);
  }

  /** Whether a message in a thread, which does not mention the bot, is plainly meant for it. */
  isMeantForBot(message: Message): Promise<boolean> {
    return isMeantForBot(this.#layers.conversation, message);
  }

  /** What the words say about an earlier request, such as that it is to be cancelled. */
  intentOf(text: string): Intent | undefined {
    return intentOf(this.#layers.conversation, { kind: 'words', text });
  }

  /** The skills that the person may use where they are. */
  skillsFor(origin: Origin): Promise<Skill[]> {
    return this.#layers.conversation.directory.offeredTo(origin);
  }

  /** Keeps a file of up to 10 MiB, for a request's `attachments`. */
  async attach(name: string, bytes: Uint8Array): Promise<Attachment> {
    return this.#layers.posts.attachments.keep(
      name,
      checked(z.instanceof(Uint8Array<ArrayBufferLike>), bytes, 'attach.bytes'),
    );
  }

  /** The bytes of a file that was attached so, or that a skill made. */
  bytesOf(attachment: Attachment): Promise<Buffer> {
    return this.#layers.posts.attachments.bytesOf('', attachment, new AbortController().signal);
  }

  /** Answers a question with one of its options, a form's value, "deny REASON" or "edit key=value". */
  async answer(questionId: string, reply: z.input<typeof Reply>): Promise<Answered> {
    const { user, value } = checked(Reply, reply, 'answer');
    const verdict = await answerInWords(
      this.#layers.conversation,
      checked(Name, questionId, 'answer.questionId'),
      user,
      value,
    );
    return verdict.kind === 'accepted' ? verdict : { kind: verdict.kind, notice: plainText([verdict.notice]) };
  }

  click(pressed: Click): Promise<Reaction> {
    return click(this.#layers.conversation, this.#layers.inbox, pressed);
  }

  /** Takes what was entered in the dialog that this click opened. */
  async submit(opener: Click, values: Texts): Promise<Reaction> {
    const result = await submitDialog(this.#layers.conversation, opener, values);
    return 'errors' in result ? result : reactionTo(result);
  }

  /** The dialog for a request that lacks arguments, if it gets that far within the time. */
  dialogFor(origin: Origin, withinMs: number): Promise<Dialog | undefined> {
    return formDialogOf(this.#layers.conversation, origin, withinMs);
  }

  /** Asks for a request to be withdrawn or stopped. False if it is over already, or does not exist. */
  async cancel(requestId: string, by: string): Promise<boolean> {
    return cancel(this.#layers.conversation.requests, requestId, checked(Name, by, 'cancel.by'));
  }

  /** Resolves once the request has ended or needs a person. For an answer, that is the request which it answered. */
  async settle(requestId: string): Promise<Report> {
    const request = await this.#layers.conversation.requests.settle(keyOf(requestId));
    if (!request) throw new Error(`There is no request ${requestId}`);
    return request.answers ? this.settle(request.answers) : reportOf(this.#layers.posts, request);
  }

  /** By the id of the request, or of one of its questions. */
  statusOf(of: { request: string } | { question: string }): Promise<Status | undefined> {
    return this.#statusAt('request' in of ? keyOf(of.request) : requestKeyOf(of.question));
  }

  /** The requests of a surface that are not over. */
  async unfinished(surface: string): Promise<Status[]> {
    const keys = await this.store.range(dueIndex(surface));
    return (await Promise.all(keys.map((key) => this.#statusAt(key)))).flatMap((status) => status ?? []);
  }

  /** A small record of a surface's own, which every process sees. */
  shared<T>(name: string, schema: z.ZodType<T>, ttlMs?: number): SharedValue<T> {
    return new SharedValue(this.store, name, schema, ttlMs);
  }

  notifyAdmins(body: Part[], platforms?: string[]): Promise<void> {
    return this.#layers.outbox.notifyAdmins(body, platforms);
  }

  /** Says something in reply to a message that could not be stored. */
  replyUnstored(origin: Origin, text: string): Promise<void> {
    return this.#layers.outbox.replyUnstored(origin, text);
  }

  /** Runs a recorded request again, against today's skills and with no effects. */
  async replay(recorded: Request): Promise<Replay> {
    return (await import('./stage.ts')).replayOn(this.#resources.parts, recorded);
  }

  /** What the bot would do if this person sent these words. By default they are the operator. */
  async dryRun({
    text,
    user,
    channel = '',
  }: {
    text: string;
    user?: string | undefined;
    channel?: string | undefined;
  }): Promise<DryRun> {
    const { surfaces } = this.registry;
    const asker = user ?? surfaces.find(({ operator }) => operator)?.operator ?? '';
    if (!isId(asker, 'principal', surfaces) || isGroup(asker))
      throw new ConfigError(`Write the person as ${surfaces.map(({ examples }) => examples[0]).join(' or ')}.`);
    const id = randomUUID();
    const origin = {
      id,
      surface: surfaceOf(asker),
      user: asker,
      channel: idOf(channel),
      thread: id,
      sentAt: this.now(),
    };
    return (await import('./stage.ts')).dryRunOn(this.#resources.parts, origin, text);
  }

  /** A page for this person alone: what waits for them, their schedules, and what they may run. */
  async overview(origin: Origin): Promise<Part[]> {
    const { overviewFor } = await import('./observe/overview.ts');
    return overviewFor({ ...this.#layers.conversation, now: this.now }, origin);
  }

  /** Advances a surface's requests and fires its schedules, until `drain` or `close`. */
  work(surface: string): void {
    this.#resources.parts.surfaces.get(surface);
    const { conversation } = this.#layers;
    const tell = (news: string) => {
      this.log.error(news);
      return this.notifyAdmins([news]);
    };
    const periodicTasks = [
      () => fireDue(conversation.requests, surface, this.#resources.parts.restoredAt),
      () => redactDue(conversation),
      () => reportUnreadable(this.store, tell),
    ];
    this.#workers.push(
      conversation.requests.work(surface, { slots: WORKER_SHARES * this.registry.limits.per_skill, periodicTasks }),
    );
  }

  /** Loads the encoders, if there are any, and has them learn the skills ahead of the first message. */
  warmUp(): void {
    const { recall, parts } = this.#resources;
    this.#isWarm = recall.warmUp(WARM_UP_MS);
    if (this.#isWarm) this.#layers.background.start(() => parts.config.router.warmUp());
  }

  /** Takes up edits to the registry and the skills. Throws, and changes nothing, if the registry is broken. */
  async reload(): Promise<void> {
    await this.#resources.reload();
    if (this.#isWarm) this.warmUp();
  }

  /** Takes no more work, and waits for what is running. New requests are still stored, for the next process. */
  async drain(): Promise<void> {
    this.#layers.throttle.close();
    await Promise.all(this.#workers.splice(0).map((stop) => stop()));
  }

  /** Waits for what is running, and closes the store. */
  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    await this.drain();
    await this.#layers.conversation.requests.close();
    await this.#layers.background.close();
    await Promise.all([this.observe.flush(), redactDue(this.#layers.conversation).catch(() => {})]);
    await this.#resources.close();
  }

  async #submit({ user, ...given }: Asker, input: Input): Promise<Report> {
    if (this.#closing) throw new Error('The bot is closed.');
    const surface = this.#resources.parts.surfaces.of(user).ids.name;
    const { id = `${surface}:${randomUUID()}`, thread = id, channel = thread, sentAt = this.now() } = given;
    const origin = { ...given, id, surface, user, channel, thread, sentAt };
    if (!(await this.#layers.inbox.receiveUnlessTaken(origin, input)))
      throw new ConfigError(`The id ${id} was used for another request. Choose a new one.`);
    return this.settle(id);
  }

  async #statusAt(key: string): Promise<Status | undefined> {
    const request = (await this.#layers.conversation.requests.read(key))?.request;
    if (!request) return undefined;
    const { origin, input, redacted, activity } = request;
    return {
      ...reportOf(this.#layers.posts, request),
      isSettled: isSettled(request, this.now()),
      origin,
      asked: redacted ? undefined : spelledOut(input),
      progress: activity && (activity.progress ?? ''),
    };
  }
}
