import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { type Report, reportOf } from '../bots/terminal/report.ts';
import { terminalMessage } from '../bots/terminal/surface.ts';
import { keep } from '../core/attachments.ts';
import type { Json, JsonObject } from '../core/json.ts';
import type { Model } from '../core/model/model.ts';
import { OPERATOR } from '../core/policy/roles.ts';
import { advance } from '../core/request/advance.ts';
import { callSkill } from '../core/request/gate.ts';
import { receive } from '../core/request/inbox.ts';
import { keyOf, read } from '../core/request/storage.ts';
import { Manifest } from '../core/skill/manifest.ts';
import { YamlFile } from '../core/skill/yaml-file.ts';
import { installerEnvironment } from './environment.ts';
import { openProject } from './project.ts';
import { wire } from './wiring.ts';

/** Makes the project count a model as set. It is never called. */
const NOWHERE = 'http://model.invalid/v1';

export interface Trial {
  /** As under `skills.NAME.settings` in a registry. Relative paths start beside `files`. */
  settings?: JsonObject;
  /** Secrets, and variables such as `OPENAI_BASE_URL`. Your own `.env` is not read. */
  env?: Record<string, string>;
  /** By path, files to put in the temporary project. */
  files?: Record<string, string | Uint8Array>;
  /** Stands in for a language model, with these answers in turn. */
  model?: Json[];
  /** By name, files that come with the message. */
  attachments?: Record<string, string | Uint8Array>;
}

export interface TrialResult extends Pick<Report, 'status' | 'data' | 'text'> {
  /** What the scripted `model` was shown. */
  prompts: string[];
}

/**
 * Runs a skill through the real gate, in a temporary project, with approval waived. Its effects do happen.
 * `folder` is the skill's folder, or the URL of a file in it.
 *
 * @example const { status, data } = await runSkill(import.meta.url, { text: 'one two' });
 */
export function runSkill(folder: string, args: JsonObject = {}, trial: Trial = {}): Promise<TrialResult> {
  return attempt(folder, args, trial, 'run');
}

/** Stops at the card, whose `text` shows the whole action. Nothing runs. */
export function previewSkill(folder: string, args: JsonObject = {}, trial: Trial = {}): Promise<TrialResult> {
  return attempt(folder, args, trial, 'preview');
}

async function attempt(place: string, args: JsonObject, trial: Trial, mode: 'run' | 'preview'): Promise<TrialResult> {
  const folder = place.startsWith('file:') ? dirname(fileURLToPath(place)) : realpathSync(place);
  const { name } = new YamlFile(join(folder, 'skill.yaml')).parse(Manifest.pick({ name: true }).loose());
  const home = realpathSync(mkdtempSync(join(tmpdir(), 'skillbot-trial-')));
  const override = { allow: ['admin'], channels: ['terminal'], approval: mode === 'preview', settings: trial.settings };
  const registry = join(home, 'skills.registry.yaml');
  const files = {
    ...trial.files,
    'skills.registry.yaml': stringify({ paths: [folder], skills: { [name]: override } }),
  };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }
  try {
    const own = Object.fromEntries(
      Object.entries(process.env).flatMap(([key, value]) => (value ? [[key, value]] : [])),
    );
    const project = await openProject({
      registry,
      variables: {
        ...installerEnvironment(own),
        SKILLBOT_EMBEDDINGS: 'off',
        ...(trial.model && { OPENAI_BASE_URL: NOWHERE }),
        ...trial.env,
      },
    });
    if (project.catalog.problems.length > 0) throw new Error(project.catalog.problems.join('\n'));
    const runtime = await wire(project);
    const prompts: string[] = [];
    if (trial.model) runtime.model = scripted(trial.model, prompts);
    try {
      const given = Object.entries(trial.attachments ?? {});
      const attachments = await Promise.all(given.map(([file, content]) => keep(runtime, file, Buffer.from(content))));
      const fields = {
        id: 'trial',
        user: OPERATOR,
        channel: 'trial',
        thread: 'trial',
        text: '',
        sentAt: runtime.now(),
      };
      await receive(runtime, terminalMessage({ ...fields, attachments }));
      await advance(runtime, keyOf('trial'), (top) => callSkill(top, 'run', { skill: name, args }));
      const request = (await read(runtime, keyOf('trial')))?.request;
      if (!request) throw new Error('The trial left no record');
      const { status, data, text } = reportOf(runtime, request);
      return { status, data, text, prompts };
    } finally {
      await runtime.close();
    }
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

function scripted(answers: Json[], prompts: string[]): Model {
  return {
    id: 'scripted',
    async complete({ turns }) {
      const answer = answers[prompts.push(turns.map(({ content }) => content).join('\n')) - 1];
      return answer === undefined
        ? undefined
        : { text: typeof answer === 'string' ? answer : JSON.stringify(answer), promptTokens: 0 };
    },
  };
}
