import { stringify } from 'yaml';
import { applicationOf, inviteLink } from '../../bots/discord/invite.ts';
import { slackManifest } from '../../bots/slack/manifest.ts';
import { ConfigError } from '../../core/base/errors.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { openProject } from '../project.ts';

export async function manifest(platform: string, options: GlobalOptions & { url?: string }): Promise<Output> {
  const { catalog, environment, log } = await openProject(options);
  if (platform === 'discord') {
    const invite = inviteLink(applicationOf(environment.DISCORD_TOKEN));
    return { json: { invite }, text: invite, exitCode: EXIT.ok };
  }
  if (platform !== 'slack') throw new ConfigError('Name the platform: slack or discord.');
  const address = options.url === undefined ? undefined : URL.parse('/slack/events', options.url);
  if (address !== undefined && address?.protocol !== 'https:') {
    throw new ConfigError('--url takes an address such as https://bot.example.com.');
  }
  const url = options.url?.endsWith('/slack/events') ? options.url : address?.href;
  const { manifest, note } = slackManifest(catalog, url);
  for (const warning of [...catalog.problems, ...(note ? [note] : [])]) log.warn(warning);
  return { json: manifest, text: stringify(manifest).trimEnd(), exitCode: EXIT.ok };
}
