import { LogLevel, webApi } from '@slack/bolt';
import { z } from 'zod';
import { reasonOf } from '../../core/base/errors.ts';
import { idOf } from '../../core/base/ids.ts';
import type { Registry } from '../../core/skillbot.ts';
import { type Finding, failed, ok, warning } from '../finding.ts';
import { samplesFor } from '../samples.ts';
import type { SlackSettings } from './bot.ts';
import { FORMS, paginate } from './encode.ts';
import { SCOPES } from './manifest.ts';
import { encodeDialog } from './modal.ts';

const Faults = z.object({ errors: z.array(z.object({ message: z.string(), pointer: z.string() })) });

export async function examineSlack(
  { token, transport, apiUrl }: SlackSettings,
  { roles, channels }: Registry,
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
  findings.push(...(await payloadFindings(client, auth.user_id ?? '', auth.url)));

  if ('appToken' in transport) {
    const fix = 'Under Basic Information, make an app-level token with connections:write, and switch Socket Mode on.';
    const opening = new webApi.WebClient(transport.appToken, options).apps.connections.open();
    findings.push(await opening.then(() => ok('Socket Mode is on'), blame('SLACK_APP_TOKEN', fix)));
  }
  for (const channel of channels.filter((each) => each.startsWith('slack:'))) {
    const fix = 'Check its id, and /invite the bot to it.';
    const judge = ({ channel: found }: webApi.ConversationsInfoResponse) =>
      found?.is_member ? ok(`is in the channel ${channel}`) : failed(`is not in the channel ${channel}`, fix);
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

/** Has Slack itself judge what the bot sends, which posts nothing. */
async function payloadFindings(client: webApi.WebClient, user: string, home: string | undefined): Promise<Finding[]> {
  const { posts, dialog } = samplesFor(`slack:${user}`);
  /** What Slack holds against it. Undefined if it would not say. */
  const judge = (payload: webApi.BlocksValidateArguments) =>
    client.blocks.validate(payload).then(
      () => '',
      (error) => {
        if (!(error instanceof webApi.WebAPIPlatformError) || !/^invalid_(blocks|message|view)/.test(error.data.error))
          return undefined;
        const [first] = Faults.safeParse(error.data).data?.errors ?? [];
        return first ? `${first.message} at ${first.pointer}` : error.data.error;
      },
    );
  const findings: Finding[] = [];
  const fix = 'Update Skillbot, or report this line to its maintainers.';
  for (const [name, post] of Object.entries(posts)) {
    for (const page of paginate(post, home)) {
      const fault = await judge({ blocks: FORMS.native(page).blocks });
      if (fault === undefined)
        return [warning('Slack would not check the bot’s messages', 'Try a request in a channel.')];
      if (!fault) continue;
      const isShown = !(await judge({ blocks: FORMS.basic(page).blocks }));
      findings.push(
        isShown
          ? warning(`${name} will be shown in a plainer form: ${fault}`, fix)
          : failed(`Slack refuses ${name}: ${fault}`, fix),
      );
    }
  }
  const fault = await judge({ view: encodeDialog(dialog) });
  if (fault) findings.push(failed(`Slack refuses a dialog: ${fault}`, fix));
  return findings.length > 0 ? findings : [ok('Slack accepts its cards, tables, lists of steps and dialogs')];
}

function scopeFindings(granted: string[] | undefined): Finding[] {
  if (!granted)
    return [warning('Slack did not list the token’s scopes', 'Compare them with "skillbot manifest slack".')];
  const missing = Object.entries(SCOPES).filter(([scope]) => !granted.includes(scope));
  if (missing.length === 0) return [ok('has every scope')];
  return missing.map(([scope, use]) =>
    (scope.startsWith('mpim:') ? warning : failed)(
      `lacks the scope ${scope}, needed to ${use}`,
      `Add ${scope} under OAuth & Permissions, then reinstall the app.`,
    ),
  );
}
