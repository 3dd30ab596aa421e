import { LogLevel, webApi } from '@slack/bolt';
import { reasonOf } from '../../core/base/errors.ts';
import { idOf } from '../../core/base/ids.ts';
import type { Registry } from '../../core/skillbot.ts';
import { type Finding, failed, ok, warning } from '../finding.ts';
import type { SlackSettings } from './bot.ts';
import { SCOPES } from './manifest.ts';

export async function examineSlack(
  { token, transport, apiUrl }: SlackSettings,
  { roles, approvals }: Registry,
): Promise<Finding[]> {
  const options = {
    slackApiUrl: apiUrl,
    timeout: 10_000,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    logLevel: LogLevel.ERROR,
  };
  const client = new webApi.WebClient(token, options);
  const blame = (what: string, fix: string) => (error: unknown) =>
    error instanceof webApi.WebAPIPlatformError
      ? failed(`${what}: ${error.data.error}`, fix)
      : failed(`Slack cannot be reached: ${reasonOf(error)}`, 'Check the network and SLACK_API_URL.');

  const auth = await client.auth
    .test()
    .catch(blame('SLACK_BOT_TOKEN', 'Copy the Bot User OAuth Token from OAuth & Permissions.'));
  if ('status' in auth) return [auth];
  if (!auth.bot_id)
    return [failed('SLACK_BOT_TOKEN is a person’s token', 'Use the Bot User OAuth Token, which starts with xoxb-.')];
  const findings = [ok(`signed in as ${auth.user ?? auth.user_id}`), ...scopeFindings(auth.response_metadata?.scopes)];

  if ('appToken' in transport) {
    const fix = 'Under Basic Information, make an app-level token with connections:write, and switch Socket Mode on.';
    const opening = new webApi.WebClient(transport.appToken, options).apps.connections.open();
    findings.push(await opening.then(() => ok('Socket Mode is on'), blame('SLACK_APP_TOKEN', fix)));
  }
  for (const channel of approvals.channels.filter((each) => each.startsWith('slack:'))) {
    const fix = 'Check its id, and /invite the bot to it.';
    const judge = ({ channel: found }: webApi.ConversationsInfoResponse) =>
      found?.is_member
        ? ok(`is in the approvals channel ${channel}`)
        : failed(`is not in the approvals channel ${channel}`, fix);
    findings.push(await client.conversations.info({ channel: idOf(channel) }).then(judge, blame(channel, fix)));
  }
  for (const group of roles.groups(roles.names, 'slack').filter((each) => each.includes(':group:'))) {
    const listing = client.usergroups.users.list({ usergroup: idOf(group) });
    findings.push(
      await listing.then(
        ({ users = [] }) => ok(`${group} has ${users.length} members`),
        blame(group, 'Correct its id in roles.'),
      ),
    );
  }
  return findings;
}

function scopeFindings(granted: string[] | undefined): Finding[] {
  if (!granted)
    return [warning('Slack did not list the token’s scopes', 'Compare them with "skillbot manifest slack".')];
  const missing = Object.entries(SCOPES).filter(([scope]) => !granted.includes(scope));
  if (missing.length === 0) return [ok('has every scope')];
  return missing.map(([scope, use]) =>
    failed(
      `lacks the scope ${scope}, needed to ${use}`,
      `Add ${scope} under OAuth & Permissions, then reinstall the app.`,
    ),
  );
}
