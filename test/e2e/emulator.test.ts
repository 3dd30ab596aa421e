import { createHmac } from 'node:crypto';
import { webApi } from '@slack/bolt';
import { createEmulator } from 'emulate';
import { expect, onTestFinished, test } from 'vitest';
import { SCOPES } from '../../bots/slack/manifest.ts';
import { freePort } from '../stand-ins/loopback.ts';
import { startBot } from '../support/bot.ts';
import { makeProject, moduleSkill, restartSkill } from '../support/project.ts';

const SECRET = 'test-signing-secret';

// Slack's Web API as others read it, enforcing scopes. It has no commands or clicks, so those are sent from here.
test('with the manifest’s scopes alone, a form, a card, a DM and files work against an independent emulator', async () => {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const seed = {
    strict_scopes: true,
    users: [{ name: 'dev' }],
    channels: [{ name: 'ops' }],
    oauth_apps: [
      {
        client_id: '1.1',
        client_secret: 's',
        name: 'Skillbot',
        redirect_uris: [url],
        bot_name: 'skillbot',
        bot_id: 'B1',
        bot_user_id: 'UBOT',
      },
    ],
    tokens: [
      { token: 'xoxb-bot', type: 'bot', user: 'UBOT', bot_id: 'B1', bot_user_id: 'UBOT', scopes: Object.keys(SCOPES) },
      { token: 'xoxp-dev', user: 'dev', scopes: [...Object.keys(SCOPES), 'channels:manage', 'channels:join'] },
    ],
  };
  const emulator = await createEmulator({ service: 'slack', port, baseUrl: url, seed: { slack: seed } });
  onTestFinished(() => emulator.close());
  const dev = new webApi.WebClient('xoxp-dev', { slackApiUrl: `${url}/api/`, retryConfig: { retries: 0 } });
  const { user_id: user, team_id } = await dev.auth.test();
  const channel = (await dev.conversations.list()).channels.find(({ name }) => name === 'ops').id;
  await dev.conversations.join({ channel });
  await dev.conversations.invite({ channel, users: 'UBOT' });

  const files = { ...restartSkill(), ...moduleSkill('hush', { effect: 'pure', private: true }, "run: () => 'Hush'") };
  const env = { SLACK_API_URL: `${url}/api/`, SLACK_BOT_TOKEN: 'xoxb-bot', SLACK_SIGNING_SECRET: SECRET };
  const bot = await startBot(makeProject({ roles: { admin: [`slack:${user}`] } }, files), env);
  async function signed(body, type) {
    const timestamp = Math.floor(Date.now() / 1000);
    const signature = `v0=${createHmac('sha256', SECRET).update(`v0:${timestamp}:${body}`).digest('hex')}`;
    const headers = { 'content-type': type, 'x-slack-request-timestamp': timestamp, 'x-slack-signature': signature };
    await fetch(`http://127.0.0.1:${bot.port}/slack/events`, { method: 'POST', body, headers });
    await bot.idle('slack');
  }
  const interact = (payload) =>
    signed(
      `${new URLSearchParams({ payload: JSON.stringify({ team: { id: team_id }, user: { id: user }, ...payload }) })}`,
      'application/x-www-form-urlencoded',
    );
  async function mention(text, more) {
    const { message, ts } = await dev.chat.postMessage({ channel, text: `<@UBOT> ${text}` });
    await signed(
      JSON.stringify({ type: 'event_callback', team_id, event: { ...message, ...more, type: 'app_mention', channel } }),
      'application/json',
    );
    return async () => (await dev.conversations.replies({ channel, ts })).messages.slice(1);
  }
  async function press(post, label) {
    const { trigger_id } = await dev.apiCall('views.generateTriggerId', { user_id: user });
    const button = post.blocks.at(-1).elements.find(({ text }) => text.text === label);
    await interact({ type: 'block_actions', trigger_id, channel: { id: channel }, actions: [button] });
    return button;
  }

  const thread = await mention('!restart');
  const { action_id } = await press((await thread())[0], 'Fill in');
  await expect.poll(async () => (await fetch(`${url}/?tab=views`)).text()).toContain('restart');
  const values = { service: { value: { value: 'api' } }, env: { value: { selected_option: { value: 'prod' } } } };
  await interact({
    type: 'view_submission',
    view: { id: 'V1', type: 'modal', callback_id: action_id, state: { values } },
  });
  await press((await thread())[1], 'Approve');
  expect((await thread()).map(({ text }) => text)).toEqual([
    expect.stringContaining('Answered.'),
    expect.stringContaining('Outcome: done'),
    'Restarted api in prod',
  ]);

  await mention('!hush');
  const direct = (await dev.conversations.open({ users: 'UBOT' })).channel.id;
  expect((await dev.conversations.history({ channel: direct })).messages).toMatchObject([{ text: 'Hush' }]);

  const log = 'a line of the log that is long enough\n'.repeat(200);
  const uploaded = await dev.filesUploadV2({ channel_id: channel, filename: 'app.log', content: log });
  const replies = await mention('!file_read', { files: uploaded.files[0].files });
  const [{ url_private_download }] = (await replies()).at(-1).files;
  const copy = await fetch(url_private_download, { headers: { authorization: 'Bearer xoxp-dev' } });
  expect(await copy.text()).toBe(log.trimEnd());
});
