import { reasonOf } from '../../base/errors.ts';
import { digest, type Json } from '../../base/json.ts';
import { secretsIn, withSecrets } from '../../base/template.ts';
import type { Secrets } from '../../policy/secrets.ts';
import { type Imported, importSkills, joined } from '../import/import.ts';
import type { Registry } from '../registry.ts';
import { confined, watchIdentity } from './confine.ts';
import type { Connection, Host } from './connection.ts';
import { toolsOf } from './tools.ts';

const RETRY_AFTER_MS = 30_000;

interface Known {
  connection: Connection;
  /** As they were last listed. They stay on offer while the server is down. */
  tools: Json[] | undefined;
}

/** The MCP servers that the registry names. A connection lasts for as long as its address does. */
export class McpServers {
  readonly #host: Host;
  readonly #secrets: Secrets;
  #known = new Map<string, Known>();
  #retry: NodeJS.Timeout | undefined;

  constructor(host: Host, secrets: Secrets) {
    this.#host = host;
    this.#secrets = secrets;
  }

  async skills(registry: Registry): Promise<Imported> {
    const before = this.#known;
    this.#known = new Map();
    const found = await Promise.all(Object.keys(registry.mcp).map((name) => this.#import(name, registry, before)));
    for (const [id, { connection }] of before) if (!this.#known.has(id)) void connection.close();
    return joined(found);
  }

  async close(): Promise<void> {
    clearTimeout(this.#retry);
    await Promise.all([...this.#known.values()].map(({ connection }) => connection.close()));
  }

  async #import(name: string, registry: Registry, before: Map<string, Known>) {
    const settings = registry.mcp[name] ?? {};
    const fault = (problem: string) => registry.source.error(['mcp', name], problem).message;
    const { command, env, url, headers } = settings;
    const unset = this.#secrets.firstUnset(secretsIn(settings));
    if (unset) return { all: [], problems: [fault(`${unset} is not set. Put it in .env`)] };
    if (secretsIn(command ?? []).length > 0)
      return { all: [], problems: [fault('arguments are visible to other processes. Put the secret in env')] };

    const ownFiles = this.#host.ownFilesOf(registry);
    const isConfined = command && settings.sandbox !== false;
    let argv: string[] | undefined;
    try {
      argv = isConfined ? await confined(command, this.#host, ownFiles) : command;
    } catch (error) {
      return { all: [], problems: [fault(reasonOf(error))] };
    }
    const address = withSecrets({ command: argv, env, url, headers }, this.#secrets.take(secretsIn(settings)));
    const id = digest([name, address]);
    const isStale = isConfined ? await watchIdentity(ownFiles) : async () => false;
    const { Connection } = await import('./connection.ts');
    const known = before.get(id) ?? {
      connection: new Connection(name, address, this.#host, isStale),
      tools: undefined,
    };
    this.#known.set(id, known);
    const problems: string[] = [];
    try {
      known.tools = await known.connection.listTools();
    } catch (error) {
      problems.push(fault(`${reasonOf(error).replace(/\.$/, '')}. Check its command or url`));
      clearTimeout(this.#retry);
      this.#retry = setTimeout(this.#host.onToolsChanged, RETRY_AFTER_MS).unref();
    }
    if (!known.tools) return { all: [], problems };
    const tools = toolsOf({ name, settings, connection: known.connection }, known.tools);
    return joined([{ all: [], problems }, await importSkills({ section: 'mcp', name, settings }, tools, registry)]);
  }
}
