import { ConfigError } from '../../core/errors.ts';
import { keyOf, read } from '../../core/request/storage.ts';
import { threadOf } from '../../core/trace/search.ts';
import { traceOf } from '../../core/trace/trace.ts';
import { drawTrace } from '../../core/trace/tree.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { openProject } from '../project.ts';
import { wire } from '../wiring.ts';

export async function trace(id: string | undefined, options: GlobalOptions & { thread?: string }): Promise<Output> {
  const runtime = await wire(await openProject(options));
  if (options.thread !== undefined) {
    const traces = (await threadOf(runtime, options.thread)).map((request) => traceOf(runtime, request));
    if (traces.length === 0) throw new ConfigError(`There is no thread ${options.thread}.`);
    return { json: traces, text: traces.map(drawTrace).join('\n\n'), exitCode: EXIT.ok };
  }
  if (id === undefined) throw new ConfigError('Give a request id, or --thread.');
  const request = (await read(runtime, keyOf(id)))?.request;
  if (!request) throw new ConfigError(`There is no request ${id}. It may be older than the retention.`);
  const found = traceOf(runtime, request);
  return { json: found, text: drawTrace(found), exitCode: EXIT.ok };
}
