import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { parseDocument } from 'yaml';
import { applicationOf, inviteLink } from '../../bots/discord/invite.ts';
import { ConfigError } from '../../core/base/errors.ts';
import { isGroup, isId } from '../../core/base/ids.ts';
import { PACKAGE_ROOT } from '../../core/base/package.ts';
import { readText } from '../../core/base/yaml-file.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { REGISTRY_FILE, readSetup, registryFileOf, SURFACE_IDS } from '../project.ts';
import { copySchemas } from '../schemas.ts';
import { manifest } from './manifest.ts';

const SLACK_MANIFEST = 'slack-manifest.yaml';
const EXAMPLE_SKILL = 'skills/team/disk_usage/skill.yaml';
const ADMIN_ADVICE = 'Write an admin as slack:U01LEAD or discord:81234.';

interface InitOptions extends GlobalOptions {
  yes?: boolean;
  admin?: string[];
}

interface Answers {
  admins: string[];
  variables: Record<string, string>;
}

/** Writes a project that works as it is. Overwrites nothing. */
export async function init(options: InitOptions): Promise<Output> {
  const registry = registryFileOf(options);
  if (existsSync(registry))
    throw new ConfigError(`${registry} exists already. Edit it, or run init in another folder.`);
  const home = dirname(registry);
  const given = { admins: (options.admin ?? []).map(withPlatform), variables: {} };
  if (!given.admins.every(isAccount)) throw new ConfigError(ADMIN_ADVICE);
  const asks = !options.yes && !options.json && process.stdin.isTTY;
  const { admins, variables } = asks ? await interview(given, !existsSync(join(home, '.env'))).catch(abandoned) : given;

  const written: string[] = [];
  function write(path: string, text: string | Buffer, mode = 0o644): void {
    const file = join(home, path);
    if (existsSync(file)) return;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
    written.push(path);
  }
  write(relative(home, registry), registryWith(admins));
  write('.env', envWith(variables), 0o600);
  ignoreInGit(join(home, '.gitignore'));
  copySchemas(home);
  for (const path of ['files/welcome.txt', 'files/sample.db']) write(path, readFileSync(join(PACKAGE_ROOT, path)));
  write(EXAMPLE_SKILL, shipped(`templates/project/${EXAMPLE_SKILL}`));
  const slack = await manifest('slack', options);
  write(SLACK_MANIFEST, `${slack.text}\n`);

  const application = applicationOf(readSetup(options).environment.DISCORD_TOKEN);
  const invite = inviteLink(application);
  const text = `Wrote ${written.join(', ')}.

Try it in the terminal:  skillbot start
Slack:    at https://api.slack.com/apps, create an app from ${SLACK_MANIFEST}, and put its two tokens in .env.
Discord:  ${application ? '' : 'create an application, put its token in .env, and with its id '}open ${invite}
Then:     skillbot doctor`;
  return { json: { written, slack_manifest: slack.json, discord_invite: invite }, text, exitCode: EXIT.ok };
}

const shipped = (path: string) => readText(join(PACKAGE_ROOT, path));
const isAccount = (id: string) => isId(id, 'principal', SURFACE_IDS) && !isGroup(id);
/** As the platforms' "copy id" gives it. */
const withPlatform = (id: string) =>
  /^[UW][A-Z0-9]{6,}$/.test(id) ? `slack:${id}` : /^\d{5,}$/.test(id) ? `discord:${id}` : id;

function ignoreInGit(file: string): void {
  const listed = existsSync(file) ? readText(file).split(/\r?\n/) : [''];
  const missing = ['.env', '.skillbot*/', '.venv/', 'node_modules/'].filter((entry) => !listed.includes(entry));
  appendFileSync(file, `${listed.at(-1) ? '\n' : ''}${missing.map((entry) => `${entry}\n`).join('')}`);
}

function registryWith(admins: string[]): string {
  const document = parseDocument(shipped(REGISTRY_FILE));
  for (const admin of admins) document.addIn(['roles', 'admin'], admin);
  return admins.length > 0 ? document.toString({ lineWidth: 0, flowCollectionPadding: false }) : shipped(REGISTRY_FILE);
}

function envWith(variables: Record<string, string>): string {
  return shipped('.env.example').replace(/^# (\w+)=.*$/gm, (line, name) =>
    variables[name] ? `${name}=${variables[name]}` : line,
  );
}

function abandoned(): never {
  throw new ConfigError('Stopped. Nothing was written.');
}

async function interview({ admins }: Answers, wantsTokens: boolean): Promise<Answers> {
  const { input, password } = await import('@inquirer/prompts');
  const token = async (name: string, prefix = '') => {
    const validate = (text: string) => !text.trim() || text.trim().startsWith(prefix) || `It starts with ${prefix}`;
    return (await password({ message: `${name} (Enter to skip)`, mask: true, validate })).trim();
  };
  const SLACK_BOT_TOKEN = wantsTokens ? await token('Slack bot token', 'xoxb-') : '';
  const SLACK_APP_TOKEN = SLACK_BOT_TOKEN && (await token('Slack app-level token', 'xapp-'));
  const DISCORD_TOKEN = wantsTokens ? await token('Discord bot token') : '';
  const split = (text: string) =>
    text
      .split(/[\s,]+/)
      .filter(Boolean)
      .map(withPlatform);
  const typed = await input({
    message: 'Your id, to make you an admin: slack:U01LEAD or discord:81234 (Enter to skip)',
    default: admins.join(' '),
    validate: (text) => split(text).every(isAccount) || ADMIN_ADVICE,
  });
  return { admins: split(typed), variables: { SLACK_BOT_TOKEN, SLACK_APP_TOKEN, DISCORD_TOKEN } };
}
