import { randomUUID } from 'node:crypto';
import { createInterface, type Interface } from 'node:readline';
import PQueue from 'p-queue';
import { plainText, visible } from '../../core/content.ts';
import { reasonOf } from '../../core/errors.ts';
import { OPERATOR, Principal } from '../../core/policy/roles.ts';
import { intentOf, overtakes } from '../../core/request/conversation/intent.ts';
import { cancel, receive } from '../../core/request/inbox.ts';
import { indexes, keyOf, read } from '../../core/request/storage.ts';
import type { Runtime } from '../../core/runtime.ts';
import { fireDue } from '../../core/schedule/fire.ts';
import { answerInWords } from './answer.ts';
import { type Report, reportOf } from './report.ts';
import { isSettled, settle } from './settle.ts';
import { terminalMessage, terminalUser } from './surface.ts';

const CHANNEL = 'chat';
const WATCH_EVERY_MS = 500;
const GREETING = `Skillbot. Try "help", "what is 12 * 12" or "run uptime".
/user NAME speaks as someone else, "cancel that" withdraws a request, /quit leaves.`;

/** The chat that opens when no platform has a token. It takes one line at a time, typed or piped. */
export class TerminalChat {
  readonly #runtime: Runtime;
  readonly #output: NodeJS.WritableStream;
  readonly #lines: Interface;
  readonly #turns = new PQueue({ concurrency: 1 });
  /** The requests that wait for a person, as last shown, oldest first. */
  readonly #waiting = new Map<string, Report>();
  #user = OPERATOR;
  /** The request last shown. A bare "approve" can only mean its question. */
  #focus: string | undefined;
  #running: string | undefined;
  #open = true;

  constructor(runtime: Runtime, input: NodeJS.ReadableStream, output: NodeJS.WritableStream, interactive: boolean) {
    this.#runtime = runtime;
    this.#output = output;
    this.#lines = createInterface({ input, output: interactive ? output : undefined, terminal: interactive });
  }

  /** Resolves at the end of the input, once every line has been answered. */
  async run(): Promise<void> {
    const lines = this.#lines;
    const ended = new Promise((resolve) => lines.once('close', resolve));
    if (lines.terminal) this.#say(GREETING);
    this.#turn(() => this.#resume());
    lines.on('line', (text) => {
      const isStop = overtakes(intentOf(this.#runtime, { text: text.trim() }));
      if (isStop && this.#running && this.#turns.size === 0) this.interrupt();
      else this.#turn(() => this.#take(text.trim()));
    });
    lines.on('SIGINT', () => this.interrupt());
    const watch = setInterval(() => this.#turns.pending || this.#turn(() => this.#refresh(), false), WATCH_EVERY_MS);
    await ended;
    this.#open = false;
    clearInterval(watch);
    await this.#turns.onIdle();
  }

  /** Stops the running request if there is one, and otherwise the chat. */
  interrupt(): void {
    if (!this.#running) this.close();
    else cancel(this.#runtime, this.#running, this.#user).catch((error) => this.#say(reasonOf(error)));
  }

  close(): void {
    this.#turns.clear();
    this.#lines.close();
  }

  #turn(work: () => Promise<void>, prompt = true): void {
    void this.#turns.add(async () => {
      await work().catch((error) => this.#say(`That did not work: ${reasonOf(error)}`));
      if (prompt) this.#prompt();
    });
  }

  async #take(text: string): Promise<void> {
    const [, command, argument = ''] = /^\/(user|quit)(?:\s+(.*))?$/.exec(text) ?? [];
    if (command === 'quit' || text === 'exit') return this.close();
    if (command === 'user') return this.#become(terminalUser(argument));
    if (!text) return;

    const value = this.#meaningOf(text);
    const [word = ''] = /^(?:deny|edit)\b/.exec(value) ?? [value];
    const offers = ({ question }: Report) =>
      question?.kind !== 'form' &&
      question?.options.includes(word === 'edit' && value.includes('=') ? 'approve' : word);
    const target = [...this.#waiting.values()].findLast(offers);
    if (!target?.question) return this.#send(text);
    if (target.request_id !== this.#focus)
      return this.#show(target, 'That would answer this earlier question. Say it again if you mean it.');
    const verdict = await answerInWords(this.#runtime, target.question.id, this.#user, value);
    return verdict.kind === 'accepted' ? this.#follow(target.request_id) : this.#say(plainText([verdict.notice]));
  }

  /** A number, "yes" and "no" stand for the options of the question in view, where that leaves no doubt. */
  #meaningOf(typed: string): string {
    const text = typed.replace(/^\S+/, (word) => word.toLowerCase());
    const { kind, options = [] } = this.#waiting.get(this.#focus ?? '')?.question ?? {};
    if (kind === 'choice' && /^\d$/.test(text)) return options[Number(text) - 1] ?? text;
    const [first = text, second = text] =
      kind === 'approval' || (kind === 'choice' && options.length === 1) ? options : [];
    return /^y(es)?$/.test(text) ? first : /^n(o(,? thanks)?)?$/.test(text) ? second : text;
  }

  async #send(text: string): Promise<void> {
    const id = `terminal:${randomUUID()}`;
    const fields = { id, user: this.#user, channel: CHANNEL, thread: CHANNEL, text, sentAt: this.#runtime.now() };
    await receive(this.#runtime, terminalMessage(fields));
    await this.#follow(id);
  }

  #become(user: string): void {
    if (Principal.safeParse(user).success) this.#user = user;
    this.#say(user === this.#user ? `You are ${user}.` : 'Give one word as the name: /user lead');
  }

  /** Takes up what an earlier chat left unfinished. */
  async #resume(): Promise<void> {
    for (const key of await this.#runtime.store.range(indexes.due('terminal'))) {
      const message = (await read(this.#runtime, key))?.request.message;
      if (message?.channel === CHANNEL) await this.#follow(message.id, `From before: ${message.text}`);
    }
  }

  /** Shows what changed meanwhile: a reminder, an expiry, a late result, an answer from another terminal. */
  async #refresh(): Promise<void> {
    for (const id of await fireDue(this.#runtime, 'terminal')) {
      await this.#follow(id, '');
      this.#prompt();
    }
    for (const [id, shown] of [...this.#waiting]) {
      const request = (await read(this.#runtime, keyOf(id)))?.request;
      if (request && isSettled(request, this.#runtime.now()) && reportOf(this.#runtime, request).text === shown.text)
        continue;
      this.#waiting.delete(id);
      await this.#follow(id, '');
      this.#prompt();
    }
  }

  async #follow(id: string, heading?: string): Promise<void> {
    this.#running = id;
    let shown: string | undefined;
    const watch = setInterval(async () => {
      const activity = (await read(this.#runtime, keyOf(id)).catch(() => undefined))?.request.activity;
      const text = activity && (activity.progress ?? (this.#lines.terminal ? 'Working on it…' : undefined));
      if (text && text !== shown && this.#running === id) this.#say(visible(this.#runtime.secrets.mask(text)));
      shown = text ?? shown;
    }, WATCH_EVERY_MS);
    try {
      this.#show(reportOf(this.#runtime, await settle(this.#runtime, id)), heading);
    } finally {
      clearInterval(watch);
      this.#running = undefined;
    }
  }

  #show(report: Report, heading?: string): void {
    const { request_id, text, question } = report;
    this.#focus = request_id;
    this.#waiting.delete(request_id);
    if (question) this.#waiting.set(request_id, report);
    if (heading !== undefined) this.#say(heading);
    this.#say(text);
    if (question && question.kind !== 'form')
      this.#say(
        `Type ${[...question.options, ...(question.kind === 'choice' ? ['"not what I meant"'] : [])].join(' or ')}.`,
      );
  }

  #say(text: string): void {
    this.#output.write(`${text}\n`);
  }

  #prompt(): void {
    if (!this.#open) return;
    this.#lines.setPrompt(`${this.#user.replace('terminal:', '')}> `);
    this.#lines.prompt(true);
  }
}
