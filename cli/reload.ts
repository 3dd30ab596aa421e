import { readdirSync, statSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { reasonOf } from '../core/base/errors.ts';
import { digest } from '../core/base/json.ts';
import { pauses } from '../core/base/pauses.ts';
import { ENV_FILE } from '../core/policy/files.ts';
import { hookCallFaults } from '../core/skill/door-faults.ts';
import { learnedFile } from '../core/skill/learned.ts';
import { isGenerated } from '../core/skill/skill.ts';
import type { Skillbot } from '../core/skillbot.ts';
import type { CliProject } from './project.ts';

const LOOK_EVERY_MS = 300;
/** A large folder is looked at less often, so that looking takes about this share of the time. */
const DUTY = 0.05;
const MAX_WAIT_MS = 3000;
const MAX_DEPTH = 8;

/**
 * Applies edits to skills and the registry once they have come to rest. Resolves to what stops it.
 * It polls, since mounted volumes and swapped links give no events.
 */
export async function watchProject(project: CliProject, core: Skillbot, onReloaded: () => void) {
  const { log, home } = project;
  const stopping = new AbortController();
  const pause = (ms: number) => sleep(ms, true, { signal: stopping.signal, ref: false }).catch(() => false);
  let toolChanges = 0;
  project.project.onToolsChanged = () => toolChanges++;
  async function look(): Promise<string> {
    const { file, paths, specs } = core.registry;
    const envFiles = (await readdir(home).catch(() => [])).filter((name) => ENV_FILE.test(name));
    const stamps = await Promise.all(
      [file, learnedFile(home), ...envFiles.map((name) => join(home, name)), ...specs, ...paths].map((path) =>
        stampOf(path, MAX_DEPTH),
      ),
    );
    return digest([toolChanges, stamps]);
  }

  const hookFaults = await hookCallFaults(core.registry, core.catalog);
  for (const fault of hookFaults) log.error(fault);
  let reported = [...core.catalog.problems, ...hookFaults];
  async function reload(): Promise<void> {
    let problems: string[];
    try {
      project.rereadSecrets();
      await core.reload();
      onReloaded();
      problems = [
        ...core.catalog.problems,
        ...(await hookCallFaults(core.registry, core.catalog)),
        ...(await project.project.brokenCode(core.catalog)),
      ];
      log.info(`Reloaded: ${core.catalog.skills.size} skills are on offer`);
    } catch (error) {
      problems = [`${error instanceof Error ? error.message : error} The last good registry stays in use.`];
    }
    const news = problems.filter((problem) => !reported.includes(problem));
    reported = problems;
    for (const problem of news) log.error(problem);
    if (news.length > 0) await core.notifyAdmins(['An edit could not be applied:', { code: news.join('\n') }]);
  }

  async function watch(applied: string): Promise<void> {
    for (let [latest, wait] = [applied, LOOK_EVERY_MS]; await pause(wait); ) {
      const startedAt = performance.now();
      const seen = await look();
      wait = Math.min(Math.max(LOOK_EVERY_MS, (performance.now() - startedAt) / DUTY), MAX_WAIT_MS);
      if (seen === latest && seen !== applied) {
        applied = seen;
        await reload().catch((error) => log.warn(`The admins were not told of a broken edit: ${reasonOf(error)}`));
      }
      latest = seen;
    }
  }
  const watching = watch(await look());
  return () => {
    stopping.abort();
    return watching;
  };
}

/** Not by `fs/promises`, which takes ten times as long over a thousand skills. */
async function stampOf(path: string, depth: number, pause = pauses()): Promise<unknown> {
  await pause();
  try {
    const found = statSync(path);
    if (!found.isDirectory() || depth === 0) return [found.ctimeMs, found.size, found.ino];
    const stamps = [];
    for (const name of readdirSync(path))
      if (!isGenerated(name)) stamps.push(name, await stampOf(join(path, name), depth - 1, pause));
    return stamps;
  } catch {
    return null;
  }
}
