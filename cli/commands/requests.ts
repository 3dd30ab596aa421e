import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { join } from 'shlex';
import { OPERATOR, TERMINAL, terminalUser } from '../../bots/terminal/surface.ts';
import type { Attachment } from '../../core/base/content.ts';
import { MAX_ATTACHMENT_BYTES } from '../../core/base/content.ts';
import { ConfigError, reasonOf } from '../../core/base/errors.ts';
import type { Report } from '../../core/observe/report.ts';
import type { Skillbot, Status } from '../../core/skillbot.ts';
import { openGuarded } from '../guard.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { openBot } from '../project.ts';

const SURFACE = TERMINAL.ids.name;

interface AsUser extends GlobalOptions {
  user: string;
}

interface AskOptions extends AsUser {
  thread?: string;
  requestId?: string;
  attach?: string[];
}

export async function ask(text: string, options: AskOptions): Promise<Output> {
  const core = await openBot(await openGuarded(options));
  const { requestId: id = `terminal:${randomUUID()}`, thread = id } = options;
  if (!id) throw new ConfigError('--request-id cannot be empty.');
  const attachments = await Promise.all((options.attach ?? []).map((path) => attach(core, path)));
  process.once('SIGINT', () => void core.cancel(id, OPERATOR));
  const asked = core.ask({ id, user: userOf(options), channel: 'command', thread, text, attachments });
  return outputOf(await asked.finally(() => core.close()));
}

export async function answer(question: string, value: string, options: AsUser): Promise<Output> {
  const core = await openBot(await openGuarded(options));
  const verdict = await core.answer(question, { user: userOf(options), value });
  const notice = verdict.kind === 'accepted' ? '' : verdict.notice;
  if (verdict.kind === 'unknown' || verdict.kind === 'invalid') throw new ConfigError(notice);

  const report = await follow(core, await find(core, { question }));
  if (verdict.kind === 'forbidden') return outputOf({ ...report, status: 'refused', data: null, text: notice });
  return outputOf({ ...report, text: `${notice}\n${report.text}`.trim() });
}

export async function cancel(request: string, options: GlobalOptions): Promise<Output> {
  const core = await openBot(await openGuarded(options));
  const isInTime = await core.cancel(request, OPERATOR);
  const status = await find(core, { request });
  const report = await follow(core, status);
  if (isInTime && status.origin.surface !== SURFACE) {
    const text = `Asked to stop. The bot will say how it ended on ${status.origin.surface}.`;
    return outputOf({ ...report, status: 'cancelled', question: null, text });
  }
  return outputOf(
    isInTime && report.status === 'cancelled' ? report : { ...report, text: `Too late to cancel.\n${report.text}` },
  );
}

async function attach(core: Skillbot, path: string): Promise<Attachment> {
  try {
    // One byte more than fits is enough to be refused.
    return await core.attach(basename(path), await buffer(createReadStream(path, { end: MAX_ATTACHMENT_BYTES })));
  } catch (error) {
    throw new ConfigError(`Cannot attach ${path}: ${reasonOf(error)}`);
  }
}

function userOf(options: AsUser): string {
  const user = terminalUser(options.user);
  if (!user) throw new ConfigError('--user takes one word, such as lead.');
  return user;
}

async function find(core: Skillbot, of: { request: string } | { question: string }): Promise<Status> {
  const status = await core.statusOf(of);
  if (!status) throw new ConfigError(`There is no ${Object.entries(of).flat().join(' ')}.`);
  return status;
}

/** Only a server can advance a platform's request, so that is reported as it stands. */
async function follow(core: Skillbot, { origin, isSettled, asked, progress, ...report }: Status): Promise<Report> {
  if (origin.surface !== SURFACE) return report;
  process.once('SIGINT', () => void core.cancel(origin.id, OPERATOR));
  return core.settle(origin.id).finally(() => core.close());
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
