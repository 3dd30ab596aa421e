import { basename, join } from 'node:path';
import PQueue from 'p-queue';
import { reasonOf } from '../core/errors.ts';
import { tellAdmins } from '../core/request/posts/admins.ts';
import type { Runtime } from '../core/runtime.ts';
import { learnedFile } from '../core/skill/learned.ts';
import { isGenerated } from '../core/skill/skill.ts';
import type { Contents, Project } from './project.ts';

/** An editor's save is several events, and a checkout is many. */
const QUIET_MS = 200;

/** Applies edits to skills and the registry as they are saved. Resolves, once it is watching, to what stops it. */
export async function watchProject(project: Project, runtime: Runtime, apply: (contents: Contents) => Promise<void>) {
  const { watch } = await import('chokidar');
  const { log, home } = project;
  const turns = new PQueue({ concurrency: 1 });
  const pathsOf = ({ registry }: Contents) => [registry.file, learnedFile(home), join(home, '.env'), ...registry.paths];
  let reported = project.catalog.problems;
  let timer: NodeJS.Timeout | undefined;

  async function reload(): Promise<void> {
    let problems: string[];
    try {
      const contents = await project.reread(runtime.catalog);
      await apply(contents);
      watcher.add(pathsOf(contents));
      problems = [...contents.catalog.problems, ...(await project.brokenCode(contents.catalog))];
      log.info(`Reloaded: ${contents.catalog.skills.size} skills are on offer`);
    } catch (error) {
      problems = [`${error instanceof Error ? error.message : error} The last good registry stays in use.`];
    }
    const news = problems.filter((problem) => !reported.includes(problem));
    reported = problems;
    for (const problem of news) log.error(problem);
    if (news.length > 0) await tellAdmins(runtime, ['An edit could not be applied:', { code: news.join('\n') }]);
  }

  function soon(): void {
    clearTimeout(timer);
    timer = setTimeout(
      () => turns.size === 0 && void turns.add(reload).catch((error) => log.warn(reasonOf(error))),
      QUIET_MS,
    );
  }

  // The folder itself, since the files may not exist yet, and editors replace them.
  const isWanted = (path: string) =>
    path === home ||
    pathsOf(runtime).some((root) => path === root || (path.startsWith(`${root}/`) && !isGenerated(basename(path))));
  const watcher = watch([home, ...project.registry.paths], { ignoreInitial: true, ignored: (path) => !isWanted(path) });
  watcher.on('all', soon).on('error', (error) => log.warn(`Edits may need a restart: ${reasonOf(error)}`));
  project.onToolsChanged(soon);
  await new Promise<void>((resolve) => watcher.once('ready', resolve));
  return async () => {
    project.onToolsChanged(() => {});
    await watcher.close();
    clearTimeout(timer);
    await turns.onIdle();
  };
}
