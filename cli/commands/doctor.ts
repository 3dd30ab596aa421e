import { setTimeout as sleep } from 'node:timers/promises';
import { type Finding, failed, ok, skipped, warning } from '../../bots/finding.ts';
import { reasonOf } from '../../core/base/errors.ts';
import { platformSettings } from '../environment.ts';
import { openGuarded } from '../guard.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import type { CliProject } from '../project.ts';

const GIVE_UP_AFTER_MS = 90_000;

/** Tries everything that the bot depends on. One failure does not hide another. */
export async function doctor(options: GlobalOptions): Promise<Output> {
  const project = await openGuarded(options);
  const { examineModel, examineSmtp, examineStore } = await import('../examine.ts');
  const parts = { skills, slack, discord, store: examineStore, model: examineModel, smtp: examineSmtp };
  const silence = [failed('no answer', 'Check its address and the network.')];
  const found = await Promise.all(
    Object.entries(parts).map(async ([name, examine]) => {
      const findings = await Promise.race([examine(project).catch(explain), sleep(GIVE_UP_AFTER_MS, silence)]);
      return findings.map((finding) => ({ name, ...finding }));
    }),
  );
  const checks = project.secrets.mask(found.flat());
  const lines = checks.map(
    ({ name, status, detail, fix }) => `${status.padEnd(8)}${name}: ${detail}${fix ? `\n        Fix: ${fix}` : ''}`,
  );
  const healthy = checks.every(({ status }) => status !== 'failed');
  return { json: { ok: healthy, checks }, text: lines.join('\n'), exitCode: healthy ? EXIT.ok : EXIT.failed };
}

/** An error for the operator is its cause, then its fix. */
function explain(error: unknown): Finding[] {
  const [, detail = '', fix = 'Check the settings in .env.'] = /^(.*?)(?:\. ([^.]+\.))?$/.exec(reasonOf(error)) ?? [];
  return [failed(detail, fix)];
}

async function skills({ catalog, project }: CliProject): Promise<Finding[]> {
  const unconfined = warning(
    'processes run without a sandbox',
    'Install bubblewrap, and allow it to make user namespaces.',
  );
  return [
    project.confiners().bwrap ? ok('processes run under bubblewrap') : unconfined,
    ok(`${catalog.skills.size} are on offer`),
    ...catalog.problems.flatMap(explain),
    ...[...catalog.withheld].map(([name, reason]) => skipped(`${name} is not offered: ${reason}`)),
  ];
}

async function slack({ environment, registry }: CliProject): Promise<Finding[]> {
  const settings = platformSettings(environment).slack;
  if (!settings) return [skipped('SLACK_BOT_TOKEN is not set')];
  const { examineSlack } = await import('../../bots/slack/doctor.ts');
  return [...(await examineSlack(settings, registry)), ...admins(registry, 'slack')];
}

async function discord({ environment: { DISCORD_TOKEN, DISCORD_API_URL }, registry }: CliProject): Promise<Finding[]> {
  if (!DISCORD_TOKEN) return [skipped('DISCORD_TOKEN is not set')];
  const { examineDiscord } = await import('../../bots/discord/doctor.ts');
  return [
    ...(await examineDiscord({ token: DISCORD_TOKEN, apiUrl: DISCORD_API_URL }, registry)),
    ...admins(registry, 'discord'),
  ];
}

function admins({ roles }: CliProject['registry'], platform: string): Finding[] {
  if (roles.individuals(['admin'], platform).length + roles.groups(['admin'], platform).length > 0) return [];
  return [warning('has no admin', `Add your id to roles.admin, as ${platform}:ID. A refusal from the bot shows it.`)];
}
