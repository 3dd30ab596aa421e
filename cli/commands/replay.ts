import { terminalSurface } from '../../bots/terminal/surface.ts';
import { abridge, visible } from '../../core/content.ts';
import { ConfigError } from '../../core/errors.ts';
import type { Request } from '../../core/request/record.ts';
import { indexes, keyOf, latestIn, read } from '../../core/request/storage.ts';
import type { Runtime } from '../../core/runtime.ts';
import { addLearned } from '../../core/skill/learned.ts';
import { openSqlite } from '../../core/storage/sqlite.ts';
import type { Store } from '../../core/storage/store.ts';
import { replay as play, type Replay } from '../../core/trace/replay.ts';
import { openGuarded } from '../guard.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { momentOf } from '../period.ts';
import type { Project } from '../project.ts';
import { openStore, wire } from '../wiring.ts';

const MAX_REPLAYED = 500;

interface ReplayOptions extends GlobalOptions {
  since?: string;
  saveCase?: string | true;
}

export async function replay(ids: string[], options: ReplayOptions): Promise<Output> {
  const project = await openGuarded(options);
  const store = await openStore(project);
  const stage = await wire(project, { store: copyOnRead(store) });
  const requests = await recordsOf({ ...stage, store }, ids, await momentOf(options.since, 'starts_at'));
  if (options.saveCase) return saveCases(project, requests, options.saveCase);

  const replays: Replay[] = [];
  for (const request of requests) {
    // No platform is asked, so a person is taken to be in its groups unless they were refused.
    const surface = { ...terminalSurface, belongs: async () => request.outcome?.status !== 'refused' };
    replays.push(await play({ ...stage, surface: () => surface }, request));
  }
  await stage.close();
  const json = ids.length === 1 && !options.since ? replays[0] : replays;
  return { json, text: visible(replays.map(describe).join('\n')), exitCode: EXIT.ok };
}

/** A store in memory, which takes attachments and people's notes from the real one and never writes to it. */
function copyOnRead(real: Store): Store {
  const own = openSqlite(':memory:');
  return {
    ...own,
    async get(key) {
      const found = /^(file|memory):/.test(key) && !(await own.get(key)) ? await real.get(key) : undefined;
      if (found) await own.commit([{ key, version: 0, value: found.value }]);
      return own.get(key);
    },
  };
}

async function recordsOf(runtime: Runtime, ids: string[], from: number | undefined): Promise<Request[]> {
  if (ids.length === 0 && from === undefined) throw new ConfigError('Give request ids, or --since.');
  const requests: Request[] = [];
  for (const id of new Set(ids)) {
    const request = (await read(runtime, keyOf(id)))?.request;
    if (!request) throw new ConfigError(`There is no request ${id}.`);
    if (request.redacted) throw new ConfigError(`Only the shape of ${id} was kept, so it cannot be replayed.`);
    requests.push(request);
  }
  if (from === undefined) return requests;
  for await (const { request } of latestIn(runtime, indexes.all, { from, limit: MAX_REPLAYED })) {
    const { schedules, history } = runtime.catalog.skills.get(request.skill ?? '')?.manifest.access ?? {};
    // A replay has no schedules and no history, so these would always differ.
    if (schedules || history) continue;
    if (!request.redacted && !ids.includes(request.message.id) && ('route' in request.steps || 'plan' in request.steps))
      requests.unshift(request);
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

function saveCases({ catalog, secrets, home }: Project, requests: Request[], named: string | true): Output {
  const cases = requests.map(({ message, basis, skill: routed }) => {
    const skill = named === true ? routed : named;
    if (!skill || !catalog.all.some(({ name }) => name === skill))
      throw new ConfigError(`Name the skill that ${message.id} should reach: --save-case SKILL`);
    return { skill, text: secrets.mask(basis?.text ?? message.text) };
  });
  const file = addLearned(home, 'cases', cases);
  return { json: { file, cases }, text: `Added ${cases.length} to ${file}.`, exitCode: EXIT.ok };
}
