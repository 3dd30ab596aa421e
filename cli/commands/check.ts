import { within } from '../../core/policy/files.ts';
import { hookCallFaults } from '../../core/skill/door-faults.ts';
import { openGuarded } from '../guard.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';

/** What a start checks, that every body loads, and what would make routing fail. */
export async function check(options: GlobalOptions & { strict?: boolean }): Promise<Output> {
  const { catalog, registry } = await openGuarded(options);
  const { lint } = await import('../../core/routing/lint.ts');
  const remarks = await lint(catalog, registry);
  const isOwn = ({ folder }: { folder: string }) => folder !== '' && within(registry.paths, folder);
  const problems = [
    ...catalog.problems,
    ...(await hookCallFaults(registry, catalog)),
    ...remarks.filter(({ fatal }) => fatal).map(({ message }) => message),
  ];
  const warnings = remarks.filter(({ fatal, skills }) => !fatal && skills.some(isOwn)).map(({ message }) => message);
  const ready = [...catalog.skills.values()]
    .filter((skill) => !remarks.some(({ fatal, skills }) => fatal && skills[0] === skill))
    .map(({ name }) => name);
  const withheld = [...catalog.withheld].map(([name, reason]) => `${name} is not offered: ${reason}.`);
  const lines = [
    ...problems,
    ...warnings.map((warning) => `warning: ${warning}`),
    ...withheld,
    `Ready: ${ready.join(', ')}.`,
  ];
  return {
    json: { ready, withheld: Object.fromEntries(catalog.withheld), problems, warnings },
    text: lines.join('\n'),
    exitCode: problems.length > 0 || (options.strict && warnings.length > 0) ? EXIT.usage : EXIT.ok,
  };
}
