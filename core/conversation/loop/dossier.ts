import { abridge, plainText } from '../../base/content.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { textOf } from '../../base/template.ts';
import { asData, fit, sharesOf, tokensIn } from '../../model/budget.ts';
import { attachmentsOf, type Outcome, succeeded } from '../../request/record.ts';
import { captionOf, headingOf } from '../../skill/heading.ts';
import { findSkill } from '../../skill/skill.ts';
import { BOT, type ThreadContext } from '../context.ts';
import type { ConversationStep } from '../deps.ts';
import { PersonMemory } from '../memory/facts.ts';
import { summaryIn } from '../memory/summary.ts';
import { condense, isReadable } from './condense.ts';

const MAX_LABEL_LENGTH = 80;
const NOTE_TOKENS = 120;

/** A call that has ended. */
export interface Done {
  skill: string;
  args: JsonObject;
  /** It has effects, or could have had. */
  acts: boolean;
  outcome: Outcome;
  /** Where its values came from, if not from the person. */
  notes?: string[];
}

/** Some text that a value can come from. */
export interface Source {
  /** As a card names it. */
  name: string;
  text: string;
  /** For a result, the call that gave it. */
  call?: Done;
  /** What the person or the skill's author wrote, what the bot has noted of the person, what others wrote here, or what a skill returned. */
  kind: 'own' | 'note' | 'thread' | 'result';
}

type Named = { skill: string; args?: JsonObject | undefined };

/** For a person: by what ran, never by what the model called it. */
export function captionOfCall({ deps }: ConversationStep, { skill, args = {} }: Named): string {
  const manifest = findSkill(deps.config.catalog.skills, skill)?.manifest ?? { description: skill };
  return captionOf(headingOf(manifest, deps.secrets.mask(args)));
}

/** For a model. */
export function labelOf({ skill, args = {} }: Named): string {
  const values = abridge(Object.values(args).map(textOf).join(' ').replace(/\s+/g, ' '), MAX_LABEL_LENGTH);
  return values ? `${skill} (${values})` : skill;
}

/** All that the model may be shown for one task. Only the task is an instruction. */
export class Dossier {
  readonly task: string;
  readonly calls: Done[] = [];
  /** What code has to say to the model, and to the person, of steps that did not run. One lapses if its skill runs after all. */
  readonly remarks = new Map<string, { lapsesWith?: string | undefined }>();
  /** The skills of steps that were dropped because one before them failed. */
  readonly dropped: string[] = [];
  readonly #step: ConversationStep;
  readonly #thread: ThreadContext | undefined;
  readonly #recalled = new Map<string, Promise<string[]>>();

  constructor(step: ConversationStep, task: string, thread?: ThreadContext) {
    this.#step = step;
    this.task = task;
    this.#thread = thread;
  }

  /** Results come latest first, then the thread, then the person's notes that bear on this skill. */
  async sources(skill: string): Promise<Source[]> {
    const results = this.calls.map(
      (call): Source => ({
        name: `the result of ${call.skill}`,
        kind: 'result',
        call,
        text: plainText(call.outcome.reply),
      }),
    );
    const thread = (await this.#transcript()).map(
      ({ from, text }): Source => ({ name: 'the thread', kind: from === BOT ? 'result' : 'thread', text }),
    );
    const notes = (await this.#notes(skill)).map((text): Source => ({ name: 'your notes', kind: 'note', text }));
    return [...results.reverse(), ...thread, ...notes];
  }

  /** For a prompt, within its share of the context. Empty if nothing is known but the task. */
  async quoted(skill = ''): Promise<string> {
    const attached = attachmentsOf(this.#step.request).map(({ name }) => ({ from: 'an attached file', text: name }));
    const notes = (await this.#notes(skill)).map((text) => ({ from: 'the asker’s notes', text }));
    const all = [...notes, ...(await this.#transcript()), ...attached, ...(await this.#results())];
    return all.length > 0 ? asData(all) : '';
  }

  /** Whether the model has seen only a part of some result. */
  get isPartial(): boolean {
    return this.calls.some(({ outcome }) => this.#isCut(outcome));
  }

  #isCut({ status, data, reply }: Outcome): boolean {
    return (
      status === 'partial' || (isObject(data) && data.truncated === true) || !isReadable(this.#step, plainText(reply))
    );
  }

  get #shares() {
    return sharesOf(this.#step.deps.config.registry.model.context);
  }

  #notes(skill: string): Promise<string[]> {
    const { deps, origin } = this.#step;
    const notes =
      this.#recalled.get(skill) ??
      (this.#thread ? new PersonMemory(deps, origin).recall(this.task, skill) : Promise.resolve([]));
    this.#recalled.set(skill, notes);
    return notes;
  }

  /** Where not all of it fits, the message that started the thread and the latest ones are kept. */
  async #transcript(): Promise<{ from: string; text: string }[]> {
    const room = this.#shares[this.calls.length > 0 ? 'notes' : 'thread'];
    const lines = (await this.#thread?.transcript()) ?? [];
    const all = lines.map(({ from, text }) => ({ from, text: fit(text, Math.floor(room / 2)) }));
    const kept = [...all];
    while (kept.length > 2 && tokensIn(JSON.stringify(kept)) > room) kept.splice(1, 1);
    if (kept.length === all.length) return all;
    const summary = await summaryIn(this.#step.deps, this.#step.origin);
    return kept.toSpliced(1, 0, { from: `${all.length - kept.length} messages that are left out`, text: summary });
  }

  /** All in full while they fit. After that the latest is, and those before it are a note each. */
  async #results(): Promise<{ from: string; text: string }[]> {
    const { result, notes } = this.#shares;
    const texts = this.calls.map(({ outcome }) => plainText(outcome.reply));
    const fits = tokensIn(texts.join()) <= result;
    const shown = [];
    for (const [at, { skill, args, outcome }] of this.calls.entries()) {
      const [text = '', isOld] = [texts[at], !fits && at < texts.length - 1];
      const whole = isReadable(this.#step, text)
        ? await condense(this.#step, text, this.task, result)
        : fit(text, result);
      // A note is made from that, so that a long text is read once.
      const short = isOld ? await condense(this.#step, whole, this.task, NOTE_TOKENS) : whole;
      const state = succeeded(outcome) ? (this.#isCut(outcome) ? ', only a part' : '') : `, ${outcome.status}`;
      shown.push({
        from: `${labelOf({ skill, args })}${state}`,
        text: isOld ? fit(short, Math.floor(notes / (texts.length - 1))) : short,
      });
    }
    return shown;
  }
}
