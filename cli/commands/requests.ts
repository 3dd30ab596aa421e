import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { join } from 'shlex';
import { answerInWords } from '../../bots/terminal/answer.ts';
import { type Report, reportOf } from '../../bots/terminal/report.ts';
import { settle } from '../../bots/terminal/settle.ts';
import { terminalMessage, terminalSurface, terminalUser } from '../../bots/terminal/surface.ts';
import { keep, MAX_ATTACHMENT_BYTES } from '../../core/attachments.ts';
import { type Attachment, plainText } from '../../core/content.ts';
import { ConfigError, reasonOf } from '../../core/errors.ts';
import { OPERATOR, Principal } from '../../core/policy/roles.ts';
import * as inbox from '../../core/request/inbox.ts';
import { requestKeyOf } from '../../core/request/question.ts';
import type { Request } from '../../core/request/record.ts';
import { keyOf, read } from '../../core/request/storage.ts';
import type { Runtime } from '../../core/runtime.ts';
import { openGuarded } from '../guard.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { wire } from '../wiring.ts';

interface AsUser extends GlobalOptions {
  user: string;
}

interface AskOptions extends AsUser {
  thread?: string;
  requestId?: string;
  attach?: string[];
}

export async function ask(text: string, options: AskOptions): Promise<Output> {
  const runtime = await wire(await openGuarded(options));
  const { requestId: id = `terminal:${randomUUID()}`, thread = id } = options;
  if (!id) throw new ConfigError('--request-id cannot be empty.');
  const message = terminalMessage({
    id,
    user: userOf(options),
    channel: 'command',
    thread,
    text,
    attachments: await Promise.all((options.attach ?? []).map((path) => attach(runtime, path))),
    sentAt: runtime.now(),
  });
  await inbox.receive(runtime, message);
  const stored = await find(runtime, keyOf(id), `request ${id}`);
  if ((stored.message.text !== message.text && !stored.redacted) || stored.message.surface !== message.surface) {
    throw new ConfigError(`The request id ${id} was used for another message. Choose a new one.`);
  }
  return outputOf(await follow(runtime, stored));
}

export async function answer(questionId: string, value: string, options: AsUser): Promise<Output> {
  const runtime = await wire(await openGuarded(options));
  const verdict = await answerInWords(runtime, questionId, userOf(options), value);
  const notice = verdict.kind === 'accepted' ? '' : plainText([verdict.notice]);
  if (verdict.kind === 'unknown' || verdict.kind === 'invalid') throw new ConfigError(notice);
  const report = await follow(runtime, await find(runtime, requestKeyOf(questionId), `question ${questionId}`));
  if (verdict.kind === 'forbidden') return outputOf({ ...report, status: 'refused', data: null, text: notice });
  return outputOf({ ...report, text: `${notice}\n${report.text}`.trim() });
}

export async function cancel(requestId: string, options: GlobalOptions): Promise<Output> {
  const runtime = await wire(await openGuarded(options));
  const inTime = await inbox.cancel(runtime, requestId, OPERATOR);
  const request = await find(runtime, keyOf(requestId), `request ${requestId}`);
  const report = await follow(runtime, request);
  if (inTime && request.message.surface !== 'terminal') {
    const text = `Asked to stop. The bot will say how it ended on ${request.message.surface}.`;
    return outputOf({ ...report, status: 'cancelled', question: null, text });
  }
  return outputOf(
    inTime && report.status === 'cancelled' ? report : { ...report, text: `Too late to cancel.\n${report.text}` },
  );
}

async function attach(runtime: Runtime, path: string): Promise<Attachment> {
  try {
    // One byte more than fits is enough to be refused.
    return await keep(runtime, basename(path), await buffer(createReadStream(path, { end: MAX_ATTACHMENT_BYTES })));
  } catch (error) {
    throw new ConfigError(`Cannot attach ${path}: ${reasonOf(error)}`);
  }
}

function userOf({ user }: AsUser): string {
  const principal = Principal.safeParse(terminalUser(user));
  if (!principal.success) throw new ConfigError('--user takes one word, such as lead.');
  return principal.data;
}

async function find(runtime: Runtime, key: string, what: string): Promise<Request> {
  const snapshot = await read(runtime, key);
  if (!snapshot) throw new ConfigError(`There is no ${what}.`);
  return snapshot.request;
}

/** Only a server can advance a platform's request, so that is reported as it stands. */
async function follow(runtime: Runtime, request: Request): Promise<Report> {
  const { id, surface } = request.message;
  if (surface !== 'terminal') return reportOf({ ...runtime, surface: () => terminalSurface }, request);
  process.once('SIGINT', () => void inbox.cancel(runtime, id, OPERATOR));
  const report = reportOf(runtime, await settle(runtime, id));
  await runtime.close();
  return report;
}

function outputOf(report: Report): Output {
  const { status, question, text } = report;
  const values =
    question?.kind === 'form' ? [join(question.options.map((name) => `${name}=VALUE`))] : question?.options;
  const hints = (values ?? []).map(
    (value) => `  skillbot answer ${question?.id} ${value}${status === 'refused' ? ' --user NAME' : ''}`,
  );
  const waiting = status === 'unknown' || status.startsWith('needs_');
  const exitCode = status === 'done' ? EXIT.ok : waiting ? EXIT.waiting : EXIT.failed;
  return { json: report, text: [text, ...hints].join('\n'), exitCode };
}
