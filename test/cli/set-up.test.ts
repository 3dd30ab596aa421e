import { readFileSync, rmSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { startDiscord } from '../stand-ins/discord.ts';
import { freePort } from '../stand-ins/loopback.ts';
import { startModel } from '../stand-ins/model.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { slackManifestViolations } from '../stand-ins/slack-limits.ts';
import { startSmtp } from '../stand-ins/smtp.ts';
import { runJson } from '../support/bot.ts';
import { makeProject, yamlSkill } from '../support/project.ts';
import { onBothStores } from '../support/stores.ts';

const failures = ({ checks }) =>
  checks.filter(({ status }) => status === 'failed').map(({ name, detail, fix }) => `${name}: ${detail}. ${fix}`);

const byItsSchema = ({ schema }) => ({ word: schema.properties.word.enum[0] });

test('init writes a project whose example skill runs, with an admin, a manifest and an invite link', async () => {
  const project = makeProject();
  rmSync(project.registry);
  expect((await runJson(project, ['init', '--admin', 'U01'])).code).toBe(2);
  const token = `${btoa('81234567890')}.a.b`;
  const made = await runJson(project, ['init', '--yes', '--admin', 'slack:U01LEAD'], { DISCORD_TOKEN: token });
  expect(made.discord_invite).toContain(
    'client_id=81234567890&scope=bot+applications.commands&permissions=274878008320',
  );
  expect(parse(readFileSync(project.registry, 'utf8')).roles.admin).toContain('slack:U01LEAD');
  expect(parse(readFileSync(`${project.home}/slack-manifest.yaml`, 'utf8'))).toEqual(made.slack_manifest);
  expect(statSync(`${project.home}/.env`).mode & 0o077).toBe(0);
  expect((await runJson(project, ['ask', '/disk'])).text).toContain('Filesystem');
  expect((await runJson(project, ['doctor'])).ok).toBe(true);
});

test('the manifest has a writable Messages tab, a scope for each event, and at most fifty commands', async () => {
  const skills = Array.from({ length: 60 }, (_, n) =>
    yamlSkill(`s${n}`, { slash: `s${n}`, priority: n, command: ['true'] }),
  );
  const project = makeProject({}, Object.assign({}, ...skills));
  const { features, settings, oauth_config } = await runJson(project, ['manifest', 'slack']);
  expect(features.app_home).toEqual({
    home_tab_enabled: true,
    messages_tab_enabled: true,
    messages_tab_read_only_enabled: false,
  });
  expect(settings).toMatchObject({ socket_mode_enabled: true, interactivity: { is_enabled: true } });
  expect(slackManifestViolations({ features, settings, oauth_config })).toEqual([]);
  expect(features.slash_commands.map(({ command }) => command).slice(0, 2)).toEqual(['/skillbot', '/s59']);
  expect(features.slash_commands).toHaveLength(50);
  const overHttp = await runJson(project, ['manifest', 'slack', '--url', 'https://bot.example.com']);
  expect(overHttp.settings).toMatchObject({
    socket_mode_enabled: false,
    interactivity: { request_url: 'https://bot.example.com/slack/events' },
  });
});

test('doctor passes what works', async () => {
  const parts = [await startSlack('socket'), await startSmtp(), await startModel(byItsSchema)];
  const report = await runJson(
    makeProject({ roles: { admin: ['slack:U1'] } }),
    ['doctor'],
    Object.assign({}, ...parts.map(({ env }) => env)),
  );
  expect(report.code).toBe(0);
  const passed = report.checks.filter(({ status }) => status === 'ok').map(({ name }) => name);
  expect([...new Set(passed)]).toEqual(['skills', 'slack', 'store', 'model', 'smtp']);
});

test.each([
  [({ prompt }) => ({ word: /"(\w{8})"/.exec(prompt)?.[1] ?? 'hello' }), 'warning', 'does not enforce a schema'],
  [() => ({ word: 'hello' }), 'failed', 'not the JSON that was asked for'],
  [() => ({ finish_reason: 'length' }), 'failed', 'its thinking used up 2200 tokens Set model.reasoning_effort'],
])('doctor tells what a model server does with a schema: %#', async (answer, status, words) => {
  const { checks } = await runJson(makeProject(), ['doctor'], (await startModel(answer)).env);
  const check = checks.find(({ name }) => name === 'model');
  expect([check.status, `${check.detail} ${check.fix}`]).toEqual([status, expect.stringContaining(words)]);
});

test('doctor names each failure with its fix', async () => {
  const [slack, discord, model] = [await startSlack('socket'), await startDiscord(), await startModel()];
  slack.scopes = slack.scopes.filter((scope) => scope !== 'app_mentions:read');
  discord.endpoint = 'https://example.com/hook';
  model.fail(/completions/, { status: 401, json: { error: { message: 'Bad key' } } });
  const env = {
    ...slack.env,
    ...discord.env,
    ...model.env,
    SLACK_APP_TOKEN: 'xapp-wrong',
    SMTP_URL: `smtp://127.0.0.1:${await freePort()}`,
  };
  const report = await runJson(
    makeProject({ approvals: { channels: ['slack:CCLOSED', 'discord:1'] } }),
    ['doctor'],
    env,
  );
  expect(report.code).toBe(1);
  expect(failures(report)).toEqual(
    [
      /app_mentions:read.*reinstall/,
      /SLACK_APP_TOKEN.*connections:write/,
      /CCLOSED.*invite/,
      /Interactions Endpoint URL/,
      /lacks Attach Files, Read Message History.*oauth2/,
      /discord:1 is in none/,
      /model: 401.*OPENAI_API_KEY/,
      /smtp: .*ECONNREFUSED.*SMTP_URL/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  discord.closesWith = 4014;
  expect(failures(await runJson(makeProject(), ['doctor'], discord.env))).toEqual([
    expect.stringContaining('Privileged Gateway Intents'),
  ]);
});

onBothStores('doctor', (storeEnv) => {
  test('says whether the store is durable', async () => {
    const env = await storeEnv();
    const { status } = (await runJson(makeProject(), ['doctor'], env)).checks.find(({ name }) => name === 'store');
    if (!env.REDIS_URL) return expect(status).toBe('ok');
    const { Redis } = await import('ioredis');
    const redis = new Redis(env.REDIS_URL);
    await redis.config('SET', 'appendonly', 'no');
    expect(failures(await runJson(makeProject(), ['doctor'], env))).toEqual([
      expect.stringContaining('Set appendonly yes'),
    ]);
    await redis.config('SET', 'maxmemory-policy', 'allkeys-lru');
    redis.disconnect();
    expect(failures(await runJson(makeProject(), ['doctor'], env))).toEqual([
      expect.stringContaining('Set it to noeviction'),
    ]);
  });
});
