import { abridge } from '../../core/base/content.ts';
import type { JsonObject } from '../../core/base/json.ts';
import type { Catalog } from '../../core/skillbot.ts';
import { COMMAND_DESCRIPTION, slashedSkills } from '../commands.ts';
import { COMMAND } from '../intake.ts';
import { SHORTCUT_NAME } from '../shortcut.ts';

const MAX_COMMANDS = 50;
const MAX_DESCRIPTION_LENGTH = 100;

/** Slack's own commands. One of them in a manifest has the whole refused. */
const RESERVED = `active apps archive away call canvas close collapse dm dnd drafts expand feed feedback huddle invite
  invite_people join keys kick leave me msg mute open part people prefs pro remind remove rename saved search shortcuts
  shrug star status topic who`.split(/\s+/);

/** Each scope, with what fails without it. */
export const SCOPES = {
  'app_mentions:read': 'hear mentions',
  'chat:write': 'answer',
  commands: 'take slash commands',
  'im:history': 'hear DMs',
  'im:write': 'open DMs, for private answers and cards',
  'im:read': 'list its DMs after it was offline',
  'channels:history': 'hear thread replies, and catch up, in public channels',
  'groups:history': 'do the same in private channels',
  'mpim:history': 'do the same in group DMs',
  'mpim:read': 'list its group DMs after it was offline',
  'channels:read': 'tell which public channels are shared with another organisation',
  'groups:read': 'do the same for private channels',
  'users:read': 'tell members from guests and outsiders',
  'usergroups:read': 'resolve user groups in roles',
  'files:read': 'read attachments',
  'files:write': 'post long output as a file',
  'reactions:write': 'show that a waiting message has arrived',
};

/** With a `url`, events come over HTTP. Without one, they come over Socket Mode. */
export function slackManifest(catalog: Catalog, url?: string): { manifest: JsonObject; note: string | undefined } {
  const { commands, note } = slashedSkills(catalog, MAX_COMMANDS, RESERVED);
  const target: JsonObject = url ? { request_url: url } : {};
  const command = (name: string, description: string) => ({
    command: `/${name}`,
    description: abridge(description, MAX_DESCRIPTION_LENGTH),
    // So that a command's text is spelt as a message's is.
    should_escape: true,
    ...(url && { url }),
  });
  const manifest = {
    display_information: { name: 'Skillbot', description: 'Picks a skill, asks for approval and runs it once' },
    features: {
      bot_user: { display_name: 'Skillbot', always_online: true },
      app_home: { home_tab_enabled: true, messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      shortcuts: [
        { name: SHORTCUT_NAME, type: 'message', callback_id: COMMAND, description: 'Run a skill on this message' },
      ],
      slash_commands: [
        command(COMMAND, COMMAND_DESCRIPTION),
        ...commands.map(({ name, skill }) => command(name, skill.manifest.description)),
      ],
    },
    oauth_config: { scopes: { bot: Object.keys(SCOPES) } },
    settings: {
      socket_mode_enabled: !url,
      interactivity: { is_enabled: true, ...target },
      event_subscriptions: {
        ...target,
        bot_events: [
          'app_mention',
          'app_home_opened',
          'message.im',
          'message.mpim',
          'message.channels',
          'message.groups',
        ],
      },
    },
  };
  return { manifest, note };
}
