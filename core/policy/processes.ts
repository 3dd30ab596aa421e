import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { basename, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import pidtree from 'pidtree';
import which from 'which';
import { codesOf } from '../base/errors.ts';
import { SkillError } from '../base/skill-error.ts';
import { type Confinement, type Confiners, sandboxArguments } from './sandbox.ts';
import type { Secrets } from './secrets.ts';

const KEPT_OUTPUT_BYTES = 256_000;
/** A process that prints more than this is ended. */
const MAX_OUTPUT_BYTES = 64_000_000;
const MAX_SCRATCH_FILE_BYTES = 2 ** 30;
const MAX_THREADS = 512;
/** Node 24 reserves this for compiled code. It stays unused, but counts against the limit. */
const NODE_RESERVE_BYTES = Number.parseInt(process.versions.node, 10) >= 24 ? 2 ** 29 : 0;

export interface ProcessResult {
  exit_code: number;
  stdout: string;
  stderr: string;
}

export interface ProcessBoundary {
  cwd: string;
  /** The child's whole environment. */
  env: Record<string, string>;
  input?: string | undefined;
  signal: AbortSignal;
  secrets: Secrets;
  /** Keeps so much of the standard output, byte for byte. */
  maxOutputBytes?: number | undefined;
  /** Hears that the standard output was not all kept. */
  onCut(): void;
  memoryBytes: number;
  confiners: Confiners;
  /** Undefined if the operator has waived the sandbox. */
  confinement: Confinement | undefined;
}

/** Runs an argument vector, never a shell. An abort ends the process and all that it started. */
export async function runProcess([name = '', ...args]: string[], boundary: ProcessBoundary): Promise<ProcessResult> {
  const { cwd, env, input, signal, secrets, maxOutputBytes } = boundary;
  const found = await which(name.includes('/') ? resolve(cwd, name) : name, { path: env.PATH ?? '', nothrow: true });
  if (!found) throw new SkillError('unavailable', `Could not start ${name}: there is no such program.`);
  const [program = '', ...rest] = [...(await wrappers(boundary, resolve(found), args)), resolve(found), ...args];
  signal.throwIfAborted();
  // Detached makes the child the leader of a process group, which can be ended as one.
  const child = spawn(program, rest, { cwd, env, detached: true });
  try {
    await once(child, 'spawn');
  } catch (error) {
    throw new SkillError('unavailable', `Could not start ${name} (${codesOf(error)[0]}).`);
  }
  child.stdin.on('error', () => {}).end(input);
  let flooded = false;
  const end = () => void endTree(child);
  const flood = () => {
    flooded = true;
    end();
  };
  if (signal.aborted) end();
  signal.addEventListener('abort', end);
  try {
    const [stdout, stderr] = await Promise.all([
      collect(secrets.maskStream(child.stdout), flood, maxOutputBytes),
      collect(secrets.maskStream(child.stderr), flood),
      once(child, 'close'),
    ]);
    if (flooded) throw new SkillError('unknown', `${name} was ended after printing ${MAX_OUTPUT_BYTES / 1e6} MB.`);
    // bubblewrap reports a signal as a shell does.
    const code = child.exitCode;
    const sandboxSignal = program === boundary.confiners.bwrap && code !== null && code > 128 && code < 160;
    if (code === null || sandboxSignal) {
      const cause = child.signalCode ?? `signal ${Number(code) - 128}`;
      throw new SkillError('unknown', `${name} was ended by ${cause}, perhaps for lack of memory.`);
    }
    if (stdout.isCut) boundary.onCut();
    return { exit_code: code, stdout: stdout.text, stderr: stderr.text };
  } finally {
    signal.removeEventListener('abort', end);
  }
}

async function wrappers(
  { confiners: { bwrap, prlimit }, confinement, cwd, memoryBytes }: ProcessBoundary,
  program: string,
  args: string[],
): Promise<string[]> {
  const sandbox = bwrap && confinement ? [bwrap, ...(await sandboxArguments(confinement, program, cwd))] : [];
  const closedIn = sandbox.length > 0 && !confinement?.machine;
  // Only inside a user namespace does the count of processes leave out the rest of the machine's.
  const counts = closedIn ? [`--nproc=${MAX_THREADS}`, `--fsize=${MAX_SCRATCH_FILE_BYTES}`] : [];
  const runsNode = basename(program) === 'node' || args.some((each) => each.includes(process.execPath));
  const bytes = memoryBytes + (runsNode ? NODE_RESERVE_BYTES : 0);
  return [...sandbox, ...(prlimit ? [prlimit, `--data=${bytes}`, '--core=0', ...counts, '--'] : [])];
}

async function endTree({ pid }: ChildProcess): Promise<void> {
  if (!pid) return;
  for (const target of [-pid, ...(await pidtree(pid).catch(() => []))]) {
    try {
      process.kill(target, 'SIGKILL');
    } catch {
      // It is already gone.
    }
  }
}

/** Goes on reading, so that the process is never blocked, but keeps only the start. */
async function collect(stream: AsyncIterable<Buffer>, onFlood: () => void, wanted?: number) {
  const limit = wanted ?? KEPT_OUTPUT_BYTES;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if (size < limit) chunks.push(chunk);
    size += chunk.length;
    if (size <= MAX_OUTPUT_BYTES) continue;
    onFlood();
    break;
  }
  const kept = Buffer.concat(chunks).toString('utf8', 0, limit);
  const text = wanted === undefined ? stripVTControlCharacters(kept) : kept;
  return { text: size > limit ? `${text}\n[cut: ${size - limit} more bytes]` : text, isCut: size > limit };
}
