import { abridge, visible } from '../../core/base/content.ts';
import { ConfigError } from '../../core/base/errors.ts';
import type { Replay } from '../../core/observe/replay.ts';
import type { Request } from '../../core/request/record.ts';
import { askedIn, isWork } from '../../core/request/record.ts';
import { addLearned } from '../../core/skill/learned.ts';
import type { Skillbot } from '../../core/skillbot.ts';
import { openGuarded } from '../guard.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { momentOf } from '../period.ts';
import type { CliProject } from '../project.ts';
import { openBot } from '../project.ts';

const MAX_REPLAYED = 500;

interface ReplayOptions extends GlobalOptions {
  since?: string;
  saveCase?: string | true;
}

export async function replay(ids: string[], options: ReplayOptions): Promise<Output> {
  const project = await openGuarded(options);
  const core = await openBot(project);
  const requests = await recordsOf(core, ids, await momentOf(options.since, 'starts_at'));
  if (options.saveCase) return saveCases(project, requests, options.saveCase);

  const replays: Replay[] = [];
  for (const request of requests) replays.push(await core.replay(request));
  const json = ids.length === 1 && !options.since ? replays[0] : replays;
  return { json, text: visible(replays.map(describe).join('\n')), exitCode: EXIT.ok };
}

async function recordsOf(core: Skillbot, ids: string[], from: number | undefined): Promise<Request[]> {
  if (ids.length === 0 && from === undefined) throw new ConfigError('Give request ids, or --since.');
  const requests: Request[] = [];
  for (const id of new Set(ids)) {
    const request = await core.observe.record(id);
    if (!request) throw new ConfigError(`There is no request ${id}.`);
    if (request.redacted) throw new ConfigError(`Only the shape of ${id} was kept, so it cannot be replayed.`);
    requests.push(request);
  }
  if (from === undefined) return requests;
  for await (const request of core.observe.records({ from, limit: MAX_REPLAYED })) {
    const { schedules, history } = core.catalog.skills.get(request.skill ?? '')?.manifest.access ?? {};
    // A replay has no schedules and no history, so these would always differ.
    if (schedules || history) continue;
    if (!request.redacted && !ids.includes(request.origin.id) && isWork(request)) requests.unshift(request);
  }
  return requests;
}

const brief = (value: unknown) => abridge(JSON.stringify(value), 300);

function describe({ request_id, same, differences }: Replay): string {
  const lines = Object.entries(differences).map(
    ([aspect, { before, after }]) => `  ${aspect}\n    was ${brief(before)}\n    now ${brief(after)}`,
  );
  return [`${request_id}: ${same ? 'the same' : 'differs'}`, ...lines].join('\n');
}

function saveCases({ catalog, secrets, home }: CliProject, requests: Request[], named: string | true): Output {
  const cases = requests.map((request) => {
    const skill = named === true ? request.skill : named;
    if (!skill || !catalog.all.some(({ name }) => name === skill))
      throw new ConfigError(`Name the skill that ${request.origin.id} should reach: --save-case SKILL`);
    return { skill, text: secrets.mask(askedIn(request)) };
  });
  const file = addLearned(home, 'cases', cases);
  return { json: { file, cases }, text: `Added ${cases.length} to ${file}.`, exitCode: EXIT.ok };
}
