import { randomUUID } from 'node:crypto';
import { createInterface, type Interface } from 'node:readline';
import PQueue from 'p-queue';
import { visible } from '../../core/base/content.ts';
import { reasonOf } from '../../core/base/errors.ts';
import type { Report, Skillbot } from '../../core/skillbot.ts';
import { OPERATOR, TERMINAL, terminalUser } from './surface.ts';

const SURFACE = TERMINAL.ids.name;
const CHANNEL = 'chat';
const WATCH_EVERY_MS = 500;
const GREETING = `Skillbot. Try "help", "what is 12 * 12" or "run uptime".
/user NAME speaks as someone else, "cancel that" withdraws a request, /quit leaves.`;

/** The chat that opens when no platform has a token. It takes one line at a time, typed or piped. */
export class TerminalChat {
  readonly #core: Skillbot;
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

  constructor(core: Skillbot, input: NodeJS.ReadableStream, output: NodeJS.WritableStream, interactive: boolean) {
    this.#core = core;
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
      const intent = this.#core.intentOf(text.trim());
      const isStop = intent?.kind === 'cancel' && !intent.tentative;
      if (isStop && this.#running && this.#turns.size === 0) this.interrupt();
      else this.#turn(() => this.#take(text.trim()));
    });
    const onScheduled = (id: string) => this.#turn(() => this.#showIfOwn(id), false);
    this.#core.on('scheduled', onScheduled);
    lines.on('SIGINT', () => this.interrupt());
    const watch = setInterval(() => this.#turns.pending || this.#turn(() => this.#refresh(), false), WATCH_EVERY_MS);
    await ended;
    this.#open = false;
    clearInterval(watch);
    this.#core.off('scheduled', onScheduled);
    await this.#turns.onIdle();
  }

  /** Stops the running request if there is one, and otherwise the chat. */
  interrupt(): void {
    if (!this.#running) this.close();
    else this.#core.cancel(this.#running, this.#user).catch((error) => this.#say(reasonOf(error)));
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
    const asked = await this.#stillAsked();
    if (asked.length === 0 && this.#core.intentOf(text)?.kind === 'decide')
      return this.#say('There is no open card to answer.');
    const target = asked.findLast(offers);
    if (!target?.question) return this.#send(text);
    if (target.request_id !== this.#focus)
      return this.#show(target, 'That would answer this earlier question. Say it again if you mean it.');
    const verdict = await this.#core.answer(target.question.id, { user: this.#user, value });
    return verdict.kind === 'accepted' ? this.#follow(target.request_id) : this.#say(verdict.notice);
  }

  /** Piped lines come before `#refresh` has seen that a correction withdrew a card. */
  async #stillAsked(): Promise<Report[]> {
    const shown = [...this.#waiting.values()];
    const now = await Promise.all(shown.map(({ request_id }) => this.#core.statusOf({ request: request_id })));
    return shown.filter(({ request_id }, at) => request_id === this.#focus || now[at]?.question);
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
    const place = { surface: SURFACE, channel: CHANNEL, thread: CHANNEL };
    await this.#core.receive({ ...place, id, user: this.#user, text, sentAt: this.#core.now() });
    await this.#follow(id);
  }

  #become(user: string | undefined): void {
    this.#user = user ?? this.#user;
    this.#say(user ? `You are ${user}.` : 'Give one word as the name: /user lead');
  }

  /** Takes up what an earlier chat left unfinished. */
  async #resume(): Promise<void> {
    for (const { origin, asked } of await this.#core.unfinished(SURFACE))
      if (origin.channel === CHANNEL) await this.#follow(origin.id, `From before: ${asked}`);
  }

  /** A scheduled request, unless it has been shown as it stands or is followed already. */
  async #showIfOwn(id: string): Promise<void> {
    const status = await this.#core.statusOf({ request: id });
    if (status?.origin.surface !== SURFACE || this.#waiting.has(id) || this.#focus === id) return;
    this.#show(status, '');
    this.#prompt();
  }

  /** Shows what changed meanwhile: an expiry, a late result, an answer from another terminal. */
  async #refresh(): Promise<void> {
    for (const [id, shown] of [...this.#waiting]) {
      const status = await this.#core.statusOf({ request: id });
      if (status?.isSettled && status.text === shown.text) continue;
      this.#waiting.delete(id);
      await this.#follow(id, '');
      this.#prompt();
    }
  }

  async #follow(id: string, heading?: string): Promise<void> {
    this.#running = id;
    let shown: string | undefined;
    const watch = setInterval(async () => {
      const { progress } = (await this.#core.statusOf({ request: id }).catch(() => undefined)) ?? {};
      const text = progress === '' && this.#lines.terminal ? 'Working on it…' : progress;
      if (text && text !== shown && this.#running === id) this.#say(visible(text));
      shown = text || shown;
    }, WATCH_EVERY_MS);
    try {
      this.#show(await this.#core.settle(id), heading);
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
