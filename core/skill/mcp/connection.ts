import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import {
  Client,
  ProtocolError,
  ProtocolErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import type { Logger } from 'pino';
import { z } from 'zod';
import { codesOf, reasonOf } from '../../base/errors.ts';
import { Json, type JsonObject } from '../../base/json.ts';
import { SkillError } from '../../base/skill-error.ts';
import type { ServerSettings } from '../import/settings.ts';
import type { OwnFiles } from '../own-files.ts';
import type { Registry } from '../registry.ts';
import type { Machine } from './confine.ts';

const CONNECT_TIMEOUT_MS = 20_000;
/** The skill's own time-out governs. */
const CALL_TIMEOUT_MS = 86_400_000;
const MAX_PAGES = 100;

// Loose, because the SDK's own schema turns down a whole page for one bad tool.
const Page = z.object({ tools: z.array(Json), nextCursor: z.string().nullish() });

const Content = z.object({
  type: z.string(),
  text: z.string().optional(),
  data: z.string().optional(),
  mimeType: z.string().optional(),
  uri: z.string().optional(),
  resource: z
    .object({
      uri: z.string(),
      text: z.string().optional(),
      blob: z.string().optional(),
      mimeType: z.string().optional(),
    })
    .optional(),
});
const ToolResult = z.object({
  content: z.array(Content).default([]),
  structuredContent: Json.optional(),
  isError: z.boolean().optional(),
});
export type ToolResult = z.infer<typeof ToolResult>;

export interface Host extends Machine {
  ownFilesOf(registry: Registry): OwnFiles;
  log: Logger;
  onToolsChanged(): void;
}

/** A session with one server, opened when it is needed and again after it is lost. */
export class Connection {
  readonly #name: string;
  readonly #settings: ServerSettings;
  readonly #host: Host;
  #client: Promise<Client> | undefined;
  /** The last line that its process wrote to standard error. */
  #lastStderrLine = '';
  readonly #isStale: () => Promise<boolean>;

  constructor(name: string, settings: ServerSettings, host: Host, isStale: () => Promise<boolean>) {
    this.#isStale = isStale;
    this.#name = name;
    this.#settings = settings;
    this.#host = host;
  }

  async listTools(): Promise<Json[]> {
    const tools: Json[] = [];
    let cursor: string | null | undefined;
    for (let pages = 0; pages === 0 || (cursor && pages < MAX_PAGES); pages++) {
      const request = { method: 'tools/list', params: cursor ? { cursor } : {} };
      const page = await this.#inSession((client) => client.request(request, Page, { timeout: CONNECT_TIMEOUT_MS }));
      tools.push(...page.tools);
      cursor = page.nextCursor;
    }
    return tools;
  }

  /** Sent a second time only if the server has said that it did not take the first. */
  async call(name: string, args: JsonObject, signal: AbortSignal): Promise<ToolResult> {
    const request = { method: 'tools/call', params: { name, arguments: args } };
    if (await this.#isStale()) await this.close();
    try {
      return await this.#inSession((client) =>
        client.request(request, ToolResult, { signal, timeout: CALL_TIMEOUT_MS }),
      );
    } catch (error) {
      throw this.#explain(error);
    }
  }

  async close(): Promise<void> {
    const client = this.#client;
    this.#client = undefined;
    await client?.then((open) => open.close()).catch(() => {});
  }

  async #inSession<T>(work: (client: Client) => Promise<T>): Promise<T> {
    const session = this.#session();
    try {
      return await work(await session);
    } catch (error) {
      // The protocol says 404 for a session that the server has forgotten. Many servers say 400.
      if (!(error instanceof SdkHttpError && [400, 404].includes(error.status))) throw error;
      if (this.#client === session) await this.close();
      return work(await this.#session());
    }
  }

  #session(): Promise<Client> {
    const forget = () => {
      if (this.#client === session) this.#client = undefined;
    };
    const session: Promise<Client> =
      this.#client ??
      this.#connect(forget).catch((error) => {
        forget();
        throw new SkillError(
          'unavailable',
          `Could not connect to the MCP server ${this.#name} (${this.#lastStderrLine || (codesOf(error)[0] ?? reasonOf(error))}).`,
        );
      });
    this.#client = session;
    return session;
  }

  /** The older handshake comes first, because some older servers never answer the newer one. */
  async #connect(onClose: () => void): Promise<Client> {
    const open = async (mode: 'legacy' | 'auto') => {
      const client = new Client({ name: 'skillbot', version: '1' }, { versionNegotiation: { mode } });
      client.setNotificationHandler('notifications/tools/list_changed', () => this.#host.onToolsChanged());
      await client.connect(this.#transport(), { timeout: CONNECT_TIMEOUT_MS });
      return Object.assign(client, { onclose: onClose });
    };
    return open('legacy').catch((error) =>
      error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400)
        ? open('auto')
        : Promise.reject(error),
    );
  }

  #transport() {
    const { url, headers = {}, command: [command = '', ...args] = [], env } = this.#settings;
    if (url) return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });
    const { home, environment, log } = this.#host;
    const transport = new StdioClientTransport({
      command,
      args,
      cwd: home,
      env: { ...environment, ...env },
      stderr: 'pipe',
    });
    if (transport.stderr instanceof Readable)
      createInterface(transport.stderr).on('line', (line) => {
        log.debug(`${this.#name}: ${line}`);
        this.#lastStderrLine = line.trim() || this.#lastStderrLine;
      });
    return transport;
  }

  #explain(error: unknown): SkillError {
    if (error instanceof SkillError) return error;
    const said = `The MCP server ${this.#name} said: ${reasonOf(error)}`;
    const notTaken = [
      ProtocolErrorCode.InvalidParams,
      ProtocolErrorCode.MethodNotFound,
      ProtocolErrorCode.InvalidRequest,
    ];
    if (error instanceof ProtocolError && notTaken.includes(error.code)) return new SkillError('invalid', said);
    if (error instanceof SdkHttpError && error.status < 500)
      return new SkillError([401, 403].includes(error.status) ? 'permission' : 'unavailable', said);
    if (codesOf(error).includes('ECONNREFUSED'))
      return new SkillError('unavailable', `The MCP server ${this.#name} is down.`);
    return new SkillError('unknown', `The call to the MCP server ${this.#name} had no clear end (${reasonOf(error)}).`);
  }
}
