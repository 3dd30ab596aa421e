import { ConfigError } from '../../core/base/errors.ts';
import { drawTrace } from '../../core/observe/tree.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { openBot, openProject } from '../project.ts';

export async function trace(id: string | undefined, options: GlobalOptions & { thread?: string }): Promise<Output> {
  const { observe } = await openBot(await openProject(options));
  if (options.thread !== undefined) {
    const traces = await observe.thread(options.thread);
    if (traces.length === 0) throw new ConfigError(`There is no thread ${options.thread}.`);
    return { json: traces, text: traces.map(drawTrace).join('\n\n'), exitCode: EXIT.ok };
  }
  if (id === undefined) throw new ConfigError('Give a request id, or --thread.');
  const found = await observe.trace(id);
  if (!found) throw new ConfigError(`There is no request ${id}. It may be older than the retention.`);
  return { json: found, text: drawTrace(found), exitCode: EXIT.ok };
}
