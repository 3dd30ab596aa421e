import { setTimeout as sleep } from 'node:timers/promises';
import { type Finding, failed, ok, skipped, warning } from '../../bots/finding.ts';
import { slackManifest } from '../../bots/slack/manifest.ts';
import { reasonOf } from '../../core/base/errors.ts';
import type { Confiners } from '../../core/policy/sandbox.ts';
import { hookCallFaults } from '../../core/skill/door-faults.ts';
import { discordSettings, slackSettings } from '../environment.ts';
import { openGuarded } from '../guard.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import type { CliProject } from '../project.ts';

const GIVE_UP_AFTER_MS = 90_000;

/** Tries everything that the bot depends on. One failure does not hide another. */
export async function doctor(options: GlobalOptions): Promise<Output> {
  const project = await openGuarded(options);
  const { examineDoors, examineModel, examineSmtp, examineStore } = await import('../examine.ts');
  const parts = {
    skills,
    slack,
    discord,
    store: examineStore,
    model: examineModel,
    smtp: examineSmtp,
    doors: examineDoors,
  };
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

async function skills({ registry, catalog, project }: CliProject): Promise<Finding[]> {
  return [
    sandboxFinding(project.confiners()),
    ok(`${catalog.skills.size} are on offer`),
    ...[...catalog.problems, ...(await hookCallFaults(registry, catalog))].flatMap(explain),
    ...[...catalog.withheld].map(([name, reason]) => skipped(`${name} is not offered: ${reason}`)),
  ];
}

function sandboxFinding({ bwrap, trouble }: Confiners): Finding {
  if (bwrap) return ok('processes run under bubblewrap');
  if (trouble === undefined) return warning('processes run without a sandbox', 'Install bubblewrap.');
  // These two are how AppArmor's restriction shows.
  const fix = /uid map|RTM_NEWADDR/.test(trouble)
    ? 'On Ubuntu 24.04, install apparmor-profiles, copy /usr/share/apparmor/extra-profiles/bwrap-userns-restrict to /etc/apparmor.d/, and run systemctl reload apparmor.'
    : 'Allow unprivileged user namespaces. In a container, its seccomp profile must allow them too.';
  return warning(`bubblewrap is installed but cannot run (${trouble}), so processes run without a sandbox`, fix);
}

async function slack(project: CliProject): Promise<Finding[]> {
  const { registry, catalog } = project;
  const settings = slackSettings(project);
  if (!settings) return [skipped('SLACK_BOT_TOKEN is not set')];
  const { examineSlack } = await import('../../bots/slack/doctor.ts');
  const { note } = slackManifest(catalog);
  const commands = note ? [warning(note.replace(/\.$/, ''), 'Change or remove slash: in those skills.')] : [];
  return [...(await examineSlack(settings, registry)), ...commands, ...admins(registry, 'slack')];
}

async function discord(project: CliProject): Promise<Finding[]> {
  const { registry } = project;
  const settings = discordSettings(project);
  if (!settings) return [skipped('DISCORD_TOKEN is not set')];
  const { examineDiscord } = await import('../../bots/discord/doctor.ts');
  return [...(await examineDiscord(settings, registry)), ...admins(registry, 'discord')];
}

function admins({ roles }: CliProject['registry'], platform: string): Finding[] {
  if (roles.individuals(['admin'], platform).length + roles.groups(['admin'], platform).length > 0) return [];
  return [warning('has no admin', `Add your id to roles.admin, as ${platform}:ID. A refusal from the bot shows it.`)];
}
