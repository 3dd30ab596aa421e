import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { OPERATOR } from '../bots/terminal/surface.ts';
import type { Json, JsonObject } from '../core/base/json.ts';
import { YamlFile } from '../core/base/yaml-file.ts';
import type { Model } from '../core/model/model.ts';
import type { Report } from '../core/observe/report.ts';
import { installerEnvironment } from '../core/skill/environment.ts';
import { Manifest } from '../core/skill/manifest.ts';
import { openBot, openProject } from './project.ts';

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
    // From "skillbot test". Compiling every skill anew would take most of a test's time.
    if (process.env.SKILLBOT_COMPILED) {
      mkdirSync(join(home, '.skillbot'), { recursive: true });
      symlinkSync(process.env.SKILLBOT_COMPILED, join(home, '.skillbot/compiled'));
    }
    const prompts: string[] = [];
    const variables = { ...installerEnvironment(process.env), SKILLBOT_EMBEDDINGS: 'off', ...trial.env };
    const project = await openProject(
      { registry, variables },
      trial.model && { model: scripted(trial.model, prompts) },
    );
    if (project.catalog.problems.length > 0) throw new Error(project.catalog.problems.join('\n'));
    const core = await openBot(project);
    try {
      const given = Object.entries(trial.attachments ?? {});
      const attachments = await Promise.all(given.map(([file, content]) => core.attach(file, Buffer.from(content))));
      const { status, data, text } = await core.call({
        id: 'trial',
        user: OPERATOR,
        channel: 'trial',
        skill: name,
        args,
        attachments,
      });
      return { status, data, text, prompts };
    } finally {
      await core.close();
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
