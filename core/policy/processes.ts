import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { codesOf } from '../errors.ts';
import { SkillError } from '../skill/result.ts';

const MAX_OUTPUT_BYTES = 256_000;

export interface ProcessResult {
  exit_code: number;
  stdout: string;
  stderr: string;
}

export interface ProcessBoundary {
  cwd: string;
  /** The child's whole environment. */
  env: Record<string, string>;
  signal: AbortSignal;
}

/** Runs an argument vector, never a shell. An abort ends the process and all that it started. */
export async function runProcess([program = '', ...args]: string[], boundary: ProcessBoundary): Promise<ProcessResult> {
  const { cwd, env, signal } = boundary;
  signal.throwIfAborted();
  // Detached makes the child the leader of a process group, which can be ended as one.
  const child = spawn(program, args, { cwd, env, detached: true, stdio: ['ignore', 'pipe', 'pipe'] });
  try {
    await once(child, 'spawn');
  } catch (error) {
    throw new SkillError('unavailable', `Could not start ${program} (${codesOf(error)[0]}).`);
  }
  const end = () => endGroup(child);
  if (signal.aborted) end();
  signal.addEventListener('abort', end);
  try {
    const [stdout, stderr] = await Promise.all([collect(child.stdout), collect(child.stderr), once(child, 'close')]);
    if (child.exitCode === null) throw new SkillError('unknown', `${program} was ended by ${child.signalCode}.`);
    return { exit_code: child.exitCode, stdout, stderr };
  } finally {
    signal.removeEventListener('abort', end);
  }
}

function endGroup({ pid }: ChildProcess): void {
  try {
    if (pid) process.kill(-pid, 'SIGKILL');
  } catch {
    // The group is already gone.
  }
}

/** Reads to the end, so that the process is never blocked, but keeps only the start. */
async function collect(stream: Readable): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if (size < MAX_OUTPUT_BYTES) chunks.push(chunk);
    size += chunk.length;
  }
  const text = Buffer.concat(chunks).toString('utf8', 0, MAX_OUTPUT_BYTES);
  return size > MAX_OUTPUT_BYTES ? `${text}\n[cut: ${size - MAX_OUTPUT_BYTES} more bytes]` : text;
}
