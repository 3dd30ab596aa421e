import { visible } from '../../core/base/content.ts';
import { milliseconds } from '../../core/base/duration.ts';
import { ConfigError } from '../../core/base/errors.ts';
import { dropPicks, dropPicksBefore, listPicks } from '../../core/routing/picks.ts';
import { addLearned, type Learned, learnedFile } from '../../core/skill/learned.ts';
import { openGuarded } from '../guard.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { storeOf } from '../project.ts';

/** With no ids, an action takes every pick. */
export async function picks(
  [action, ...ids]: string[],
  options: GlobalOptions & { as: keyof Learned },
): Promise<Output> {
  if (action && action !== 'accept' && action !== 'drop')
    throw new ConfigError('Say "picks", "picks accept" or "picks drop".');
  const project = await openGuarded(options);
  const store = await storeOf(project);
  await dropPicksBefore(store, Date.now() - milliseconds(project.registry.retention));
  const all = await listPicks(store);
  const stranger = ids.find((id) => !all.some((pick) => pick.id === id));
  if (stranger) throw new ConfigError(`There is no pick ${stranger}. "skillbot picks" lists them.`);
  const chosen = all.filter((pick) => ids.length === 0 || ids.includes(pick.id));
  const lines = chosen.map(({ id, skill, user, text }) =>
    visible(`${id}  ${skill}  ${user}  ${text.replace(/\s+/g, ' ')}`),
  );
  const say = (last: string) => ({ json: chosen, text: [...lines, last].join('\n'), exitCode: EXIT.ok });

  if (chosen.length === 0) return say('No picks are waiting.');
  if (!action) return say('Next: skillbot picks accept [ID...] [--as cases], or skillbot picks drop [ID...]');
  if (action === 'accept') addLearned(project.home, options.as, chosen);
  await dropPicks(
    store,
    chosen.map((pick) => pick.text),
  );
  return say(action === 'drop' ? 'Dropped.' : `Added as ${options.as} to ${learnedFile(project.home)}.`);
}
