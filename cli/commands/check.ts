import { reasonOf } from '../../core/errors.ts';
import { openGuarded } from '../guard.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';

/** What a start checks, and also that every body loads. */
export async function check(options: GlobalOptions): Promise<Output> {
  const { catalog } = await openGuarded(options);
  const problems = [...catalog.problems];
  const ready: string[] = [];
  for (const skill of catalog.skills.values()) {
    await skill.load().then(
      () => ready.push(skill.name),
      (error) => problems.push(reasonOf(error)),
    );
  }
  const withheld = [...catalog.withheld].map(([name, reason]) => `${name} is not offered: ${reason}.`);
  return {
    json: { ready, withheld: Object.fromEntries(catalog.withheld), problems },
    text: [...problems, ...withheld, `Ready: ${ready.join(', ')}.`].join('\n'),
    exitCode: problems.length > 0 ? EXIT.usage : EXIT.ok,
  };
}
