import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'dotenv';
import type { Logger } from 'pino';
import type { Dispatcher } from 'undici';
import { z } from 'zod';
import type { DiscordSettings } from '../bots/discord/bot.ts';
import type { SlackSettings } from '../bots/slack/bot.ts';
import { Duration, milliseconds } from '../core/base/duration.ts';
import { ConfigError } from '../core/base/errors.ts';
import { readText } from '../core/base/yaml-file.ts';
import type { Secrets } from '../core/policy/secrets.ts';
import type { Variables } from '../core/skill/environment.ts';

const url = (protocol: RegExp, example: string) => z.url({ protocol, error: `expected an address such as ${example}` });
const baseUrl = (fallback: string) => url(/^https?$/, fallback).default(fallback);

const Port = z.coerce.number('expected a port number').int().min(0).max(65_535);

const Environment = z.object({
  SLACK_BOT_TOKEN: z.string().optional(),
  SLACK_APP_TOKEN: z.string().optional(),
  SLACK_SIGNING_SECRET: z.string().optional(),
  SLACK_API_URL: baseUrl('https://slack.com/api/'),
  DISCORD_TOKEN: z.string().optional(),
  DISCORD_API_URL: baseUrl('https://discord.com/api/'),
  DISCORD_MESSAGE_CONTENT: z.stringbool({ error: 'expected true or false' }).default(false),
  OPENAI_API_KEY: z.string().optional(),
  OPENAI_BASE_URL: url(/^https?$/, 'http://127.0.0.1:8080/v1').optional(),
  OPENAI_MODEL: z.string().optional(),
  REDIS_URL: url(/^rediss?$/, 'redis://127.0.0.1:6379').optional(),
  SMTP_URL: url(/^smtps?$/, 'smtps://user:password@mail.example.com').optional(),
  SKILLBOT_LEASE: Duration.refine((text) => milliseconds(text) >= 1000, 'must be at least 1s').optional(),
  SKILLBOT_ENV: z.string().optional(),
  SKILLBOT_DATA_DIR: z.string().default('.skillbot'),
  SKILLBOT_CACHE_DIR: z.string().optional(),
  SKILLBOT_EMBEDDINGS: z.string().optional(),
  SKILLBOT_EMBEDDINGS_URL: url(/^https?$/, 'http://127.0.0.1:8081/v1').optional(),
  SKILLBOT_EMBEDDINGS_KEY: z.string().optional(),
  HF_ENDPOINT: baseUrl('https://huggingface.co'),
  HOST: z.string().default('127.0.0.1'),
  PORT: Port.optional(),
  SKILLBOT_CONSOLE_TOKEN: z.string().min(16, 'use at least 16 characters').optional(),
  SKILLBOT_CONSOLE_HOST: z.string().default('127.0.0.1'),
  SKILLBOT_CONSOLE_PORT: Port.default(3100),
  LOG_LEVEL: z.enum(['debug', 'info', 'warn', 'error', 'silent']).default('info'),
});
export type Environment = z.infer<typeof Environment>;

export const DEFAULT_PORT = 3000;

export const OWN_SECRETS = [
  'SLACK_BOT_TOKEN',
  'SLACK_APP_TOKEN',
  'SLACK_SIGNING_SECRET',
  'DISCORD_TOKEN',
  'OPENAI_API_KEY',
  'SKILLBOT_EMBEDDINGS_KEY',
  'SKILLBOT_CONSOLE_TOKEN',
  'REDIS_URL',
  'SMTP_URL',
];

/** The process's variables over those of `.env`. An empty one counts as unset. */
export function readVariables(home: string, own: NodeJS.ProcessEnv): Variables {
  const file = join(home, '.env');
  const all = { ...(existsSync(file) ? readEnvFile(file) : {}), ...own };
  return Object.fromEntries(Object.entries(all).flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

/** A value that would be cut at its #, or keep a stray quote. */
const MISREAD = /^[ \t]*(?:export +)?(\w+)[ \t]*=[ \t]*(?:[^\s"'`#]+#|[“‘])/m;

function readEnvFile(file: string): Variables {
  const text = readText(file);
  const variables = parse(text);
  const name =
    MISREAD.exec(text)?.[1] ?? Object.keys(variables).find((key) => /^(["'])(?!.*\1)/s.test(variables[key] ?? ''));
  if (name)
    throw new ConfigError(`${file}: ${name} has a # or an odd quote. Put its whole value between straight quotes.`);
  return variables;
}

export function parseEnvironment(variables: Variables): Environment {
  const parsed = Environment.safeParse(variables);
  if (parsed.success) return parsed.data;
  throw new ConfigError(parsed.error.issues.map((issue) => `${issue.path.join('.')}: ${issue.message}.`).join('\n'));
}

export function slackSettings({ environment, dispatcher }: Setup): SlackSettings | undefined {
  const { SLACK_BOT_TOKEN: token, SLACK_APP_TOKEN: appToken, SLACK_SIGNING_SECRET: signingSecret } = environment;
  const transport = appToken ? { appToken } : signingSecret ? { signingSecret } : undefined;
  if (Boolean(token) !== Boolean(transport)) {
    throw new ConfigError(
      'Slack needs SLACK_BOT_TOKEN together with SLACK_APP_TOKEN or SLACK_SIGNING_SECRET. Set both.',
    );
  }
  return token && transport ? { token, transport, apiUrl: environment.SLACK_API_URL, dispatcher } : undefined;
}

export function discordSettings({ environment }: Setup): DiscordSettings | undefined {
  const { DISCORD_TOKEN: token, DISCORD_API_URL: apiUrl, DISCORD_MESSAGE_CONTENT: messageContent } = environment;
  return token ? { token, apiUrl, messageContent } : undefined;
}

/** What the environment says. */
export interface Setup {
  /** The registry's folder. */
  home: string;
  variables: Variables;
  environment: Environment;
  secrets: Secrets;
  log: Logger;
  /** Set behind a proxy. */
  dispatcher?: Dispatcher | undefined;
}
