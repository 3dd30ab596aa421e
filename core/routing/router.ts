import { spaced } from '../base/words.ts';
import type { Model, Urgency } from '../model/model.ts';
import { hasEffects } from '../policy/rules.ts';
import type { Registry } from '../skill/registry.ts';
import { type Contender, chooseSkill } from './choose.ts';
import { Evidence } from './evidence.ts';
import { explicitCall } from './explicit.ts';
import type { Recall } from './recall/recall.ts';
import type { Routable } from './routable.ts';
import { MAX_CHOICES, type Routing } from './routing.ts';
import { byStrength, type RuleMatch, ruleMatcher } from './rules.ts';
import type { Tallies } from './tallies.ts';
import { Trust } from './trust.ts';

/** A fixed number, so that a prompt is no longer for a thousand skills than for ten. */
export const SHOWN_TO_MODEL = 10;

export interface RouterParts extends Pick<Registry, 'groups' | 'routing'> {
  skills: Routable[];
  withheld: string[];
  recall: Recall;
  model: Model | undefined;
  tallies: Tallies;
  warn?(message: string): void;
}

/** What is known of one message so far. */
interface Case {
  text: string;
  matches: RuleMatch[];
  evidence?: Evidence;
  trail: Routing['trail'];
}

interface Verdict {
  verdict: Routing['verdict'];
  skills: Routable[];
  /** The model is not asked: one skill won, or the person must choose between conflicting ones. */
  final?: true;
}

/** The cascade: an explicit call, the skills' rules, recall, the model, and at last the person. */
export class Router {
  readonly #parts: RouterParts;
  readonly #skills: Map<string, Routable>;
  readonly #matchRules: (text: string) => RuleMatch[];

  constructor(parts: RouterParts) {
    this.#parts = parts;
    this.#skills = new Map(parts.skills.map((skill) => [skill.name, skill]));
    this.#matchRules = ruleMatcher(parts.skills, ({ name }, { source }) =>
      parts.warn?.(`A pattern of ${name} took too long over a message, and was passed over: ${source}`),
    );
    parts.recall.learn(
      parts.skills.map(({ name, manifest: { description, when, not_when }, examples }) => {
        return { name, description, when, not_when, examples: examples.map((example) => example.text) };
      }),
    );
  }

  /** With no `urgency`, the model is not asked. */
  async route(text: string, urgency?: Urgency): Promise<Routing> {
    const { skills, withheld, model, routing, tallies } = this.#parts;
    await tallies.refresh();
    const explicit = explicitCall(text, skills, withheld);
    if (explicit) return explicit;

    const known: Case = { text, matches: this.#matchRules(text), trail: [] };
    const unaided = this.#byRules(known) ?? (await this.#byRecall(known));
    const aided =
      model &&
      urgency &&
      (routing.always_ask_model || !unaided.final) &&
      (await this.#byModel(known, model, unaided, urgency));
    return conclude(known, aided || unaided);
  }

  /** For a person who has turned some skills down: the next best, to choose from. */
  async alternatives(text: string, rejected: string[]): Promise<Routing> {
    const known: Case = { text, matches: this.#matchRules(text), trail: [] };
    await this.#weigh(known);
    const { candidates, trail } = conclude(known, { verdict: 'none', skills: [] });
    const rest = candidates.filter(({ skill }) => !rejected.includes(skill));
    return { verdict: 'unsure', candidates: rest, choices: rest.length, trail };
  }

  /** Whether the text is, beyond doubt, a request for some skill. */
  isCall(text: string): boolean {
    const { skills, withheld } = this.#parts;
    return (
      Boolean(explicitCall(text, skills, withheld)?.candidates.length) ||
      this.#matchRules(text).some(({ exact }) => exact)
    );
  }

  countUse(skill: string): void {
    this.#parts.tallies.add(`uses:${skill}`);
  }

  #uses = (skill: Routable) => this.#parts.tallies.get(`uses:${skill.name}`);

  #byRules(known: Case): Verdict | undefined {
    known.matches.sort((a, b) => byStrength(a, b) || this.#uses(b.skill) - this.#uses(a.skill));
    const [best, second] = known.matches;
    if (!best) return undefined;
    known.trail.push({
      layer: 'rules',
      reason: known.matches.map(({ skill, reason }) => `${skill.name}: ${reason}`).join('; '),
    });
    const verdict = pick(
      best.skill,
      known.matches.map(({ skill }) => skill),
    );
    const tied = second && byStrength(best, second) === 0;
    return verdict.verdict === 'unsure' || (!tied && (best.exact || !hasEffects(best.skill.effect)))
      ? verdict
      : undefined;
  }

  async #byRecall(known: Case): Promise<Verdict> {
    const evidence = await this.#weigh(known);
    const matched = known.matches.map(({ skill }) => skill);
    const { sure } = evidence;
    // Similarity cannot tell "restart it" from "don't restart it", so it may lead to a card but never to an effect.
    if (sure && !sure.actsUnasked) {
      const agreed = matched.length === 0 || (matched.includes(sure) && !(await this.#restsOnKeyword(known, sure)));
      if (agreed) return pick(sure, [...matched, ...evidence.fitting]);
    }
    const skills = [...(sure ? [sure] : []), ...matched, ...evidence.plausible];
    return { verdict: skills.length > 0 ? 'unsure' : 'none', skills };
  }

  /** A keyword alone never starts a skill with effects, not even through the score that it adds. */
  async #restsOnKeyword({ text, matches }: Case, skill: Routable): Promise<boolean> {
    if (!hasEffects(skill.effect) || matches.some((match) => match.skill === skill && match.exact)) return false;
    const rest = (skill.manifest.keywords ?? []).reduce(
      (words, keyword) => words.replaceAll(spaced(keyword), ' '),
      spaced(text),
    );
    return !rest.trim() || (await this.#weigh({ text: rest.trim(), matches: [], trail: [] })).fitting[0] !== skill;
  }

  /** Undefined leaves the message to the layers below the model, as if there were none. */
  async #byModel(known: Case, model: Model, unaided: Verdict, urgency: Urgency): Promise<Verdict | undefined> {
    const { groups, routing, tallies } = this.#parts;
    const trust = new Trust(tallies, model.id);
    if (!routing.always_ask_model && !trust.worthAsking()) return undefined;
    const evidence = await this.#weigh(known);
    const matched = known.matches.map(({ skill }) => skill);
    const contenders = [...new Set([...matched, ...evidence.ranked.map(({ skill }) => skill)])]
      .slice(0, SHOWN_TO_MODEL)
      .map((skill): Contender => evidence.ranked.find((each) => each.skill === skill) ?? { skill, examples: [] });

    const choice = await chooseSkill({ model, ...urgency }, known.text, contenders, groups);
    if (!choice) return undefined;
    const chosen = this.#skills.get(choice.name ?? '');
    const blundered = !(chosen && matched.includes(chosen)) && evidence.rulesOut(chosen);
    // Where recall is sure of a skill that acts unasked, "none" may be a negation that only the model can see.
    if (chosen || !evidence.sure?.actsUnasked) trust.record(blundered);
    const heeded = !blundered && trust.holds && !(chosen?.actsUnasked && evidence.isFar(chosen));
    known.trail.push({
      layer: 'model',
      reason: `${choice.name ?? 'none'}${heeded ? '' : ' (not heeded)'}: ${choice.reason}`,
    });

    if (heeded && chosen) return pick(chosen, [...matched, ...evidence.fitting]);
    if (heeded && matched.length + evidence.fitting.length === 0) return { verdict: 'none', skills: [] };
    // An untrusted model's choice is still offered to the person, if there is room.
    return chosen && unaided.verdict === 'unsure' ? { ...unaided, skills: [...unaided.skills, chosen] } : undefined;
  }

  async #weigh(known: Case): Promise<Evidence> {
    if (known.evidence) return known.evidence;
    const { recall, routing } = this.#parts;
    known.evidence = new Evidence(await recall.recall(known.text), this.#skills, routing, this.#uses);
    known.trail.push({ layer: 'recall', reason: known.evidence.describe() });
    return known.evidence;
  }
}

function inConflict(a: Routable, b: Routable): boolean {
  return a !== b && Boolean(a.manifest.conflicts_with?.includes(b.name) || b.manifest.conflicts_with?.includes(a.name));
}

/** The winner, unless a skill that it conflicts with fits too. */
function pick(winner: Routable, fitting: Routable[]): Verdict {
  const rivals = fitting.filter((other) => inConflict(winner, other));
  return { verdict: rivals.length > 0 ? 'unsure' : 'sure', skills: [winner, ...rivals], final: true };
}

function conclude({ matches, evidence, trail }: Case, { verdict, skills }: Verdict): Routing {
  const others = [...matches, ...(evidence?.ranked ?? [])].map(({ skill }) => skill);
  const candidates = [...new Set([...skills, ...others])].map((skill) => {
    const { args, exact = false } = matches.find((match) => match.skill === skill) ?? {};
    return { skill: skill.name, args, exact, score: evidence?.scoreOf(skill) };
  });
  return {
    verdict,
    candidates,
    choices: verdict === 'unsure' ? Math.min(new Set(skills).size, MAX_CHOICES) : 0,
    trail,
  };
}
