import { is, tokensOf } from '../base/language/lexicon.ts';
import { spaced } from '../base/words.ts';
import type { Model, Urgency } from '../model/model.ts';
import { hasEffects } from '../policy/rules.ts';
import type { Registry } from '../skill/registry.ts';
import { type Contender, chooseSkill } from './choose.ts';
import { type Context, withSources } from './context.ts';
import { Evidence } from './evidence.ts';
import { explicitCall } from './explicit.ts';
import { interpretParts } from './interpret-parts.ts';
import type { Interpretation } from './interpretation.ts';
import type { Recall } from './recall/recall.ts';
import { inConflict, type Routable } from './routable.ts';
import { MAX_CHOICES, type RequestPart, type Routing } from './routing.ts';
import { byStrength, type RuleMatch, ruleMatcher } from './rules.ts';
import type { Tallies } from './tallies.ts';
import { Trust } from './trust.ts';
import type { Understanding, Weighing } from './understanding.ts';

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
  context: Context;
  matches: RuleMatch[];
  weighing?: Weighing;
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
  #understanding: Promise<Understanding> | undefined;

  constructor(parts: RouterParts) {
    this.#parts = parts;
    this.#skills = new Map(parts.skills.map((skill) => [skill.name, skill]));
    this.#matchRules = ruleMatcher(parts.skills, ({ name }, { source }) =>
      parts.warn?.(`A pattern of ${name} took too long over a message, and was passed over: ${source}`),
    );
  }

  /** Made when it is first needed, since that loads every skill. A command or a pattern does without. */
  understanding(): Promise<Understanding> {
    const { skills, recall } = this.#parts;
    if (!this.#understanding) recall.warmUp();
    this.#understanding ??= import('./understanding.ts').then(({ Understanding }) => Understanding.of(skills, recall));
    return this.#understanding;
  }

  async warmUp(): Promise<void> {
    this.#parts.recall.learn((await this.understanding()).reader.texts);
  }

  async route(text: string, context: Context = {}): Promise<Routing> {
    const { skills, withheld, model, routing, tallies } = this.#parts;
    await tallies.refresh();
    const explicit = explicitCall(text, skills, withheld);
    if (explicit) return explicit;

    const known = this.#caseOf(text, context);
    const unaided = await this.#unaided(known);
    const parts = await this.#partsOf(known, unaided);
    if (parts)
      return {
        ...conclude(known, { verdict: 'sure', skills: parts.flatMap(({ skill }) => this.#skills.get(skill) ?? []) }),
        parts,
      };
    const { urgency } = context;
    const aided =
      model &&
      urgency &&
      (routing.always_ask_model || !unaided.final) &&
      (await this.#byModel(known, model, unaided, urgency));
    return conclude(known, aided || unaided);
  }

  /** The calls that some words make of the skills that were chosen for them. */
  interpret(parts: RequestPart[], context: Context): Promise<Interpretation> {
    return interpretParts(parts, context, { matchRules: this.#matchRules, understanding: () => this.understanding() });
  }

  /** For a person who has turned some skills down: the next best, to choose from. */
  async alternatives(text: string, rejected: string[], context: Context): Promise<Routing> {
    const known = this.#caseOf(text, context);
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

  /** Whether any pattern, example or keyword claims the text. */
  hasRuleFor(text: string): boolean {
    return this.#matchRules(text).length > 0;
  }

  /** The model's record, if there is a model. */
  get trust(): Trust | undefined {
    const { model, tallies } = this.#parts;
    return model && new Trust(tallies, model.id);
  }

  countUse(skill: string): void {
    this.#parts.tallies.add(`uses:${skill}`);
  }

  #uses = (skill: Routable) => this.#parts.tallies.get(`uses:${skill.name}`);

  #caseOf(text: string, context: Context): Case {
    return { text, context, matches: this.#matchRules(text), trail: [] };
  }

  async #unaided(known: Case): Promise<Verdict> {
    const ruled = this.#byRules(known);
    if (ruled && !ruled.skills[0]?.manifest.defers) return ruled;
    if (!ruled) return this.#byRecall(known);
    // What is to be done later is read here if it can be, since that gets forms, cards and the thread.
    const { sure } = await this.#weigh(known);
    return sure && known.weighing?.readings.get(sure.name)?.time?.isAhead ? pick(sure, []) : ruled;
  }

  async #partsOf(known: Case, { verdict, skills: [best] }: Verdict): Promise<RequestPart[] | undefined> {
    const { text, context, matches } = known;
    // A rule that matches the whole message decides, unless the message goes on with "then".
    const isRuled = matches.some(({ skill, exact }) => skill === best && exact && !skill.manifest.defers);
    if (isRuled && ((best?.manifest.priority ?? 0) > 0 || !tokensOf(text).some((token) => is(token, 'sequence'))))
      return undefined;
    const understanding = await this.understanding();
    const message = known.weighing?.message ?? (await understanding.parse(text, context));
    const isRead = verdict !== 'none' && !isRuled && !best?.manifest.defers;
    const whole = isRead ? known.weighing?.readings.get(best?.name ?? '') : undefined;
    const parts = await understanding.partsOf(message, whole, (words, earlier) => {
      const sources = earlier.toReversed().map((part) => ({ text: part.text }));
      return this.#skillOfPart(this.#caseOf(words, withSources(context, sources)));
    });
    // Its time may be meant for the other parts too, which must not run now.
    return parts?.some(({ skill }) => this.#skills.get(skill)?.manifest.defers) ? undefined : parts;
  }

  async #skillOfPart(part: Case): Promise<string | undefined> {
    const { verdict, skills } = await this.#unaided(part);
    const sure = verdict === 'sure' ? skills[0] : undefined;
    // Of skills in conflict, the person must choose.
    const isOpen = sure ? sure.manifest.defers : !skills.some((one) => skills.some((other) => inConflict(one, other)));
    return ((isOpen && part.evidence?.likely) || sure)?.name;
  }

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
    if (sure) {
      const agreed = matched.length === 0 || (matched.includes(sure) && !(await this.#restsOnKeyword(known, sure)));
      if (agreed) return pick(sure, [...matched, ...evidence.fitting]);
    }
    const skills = [
      ...matched.filter((skill) => skill === sure),
      ...matched,
      ...(sure ? [sure] : []),
      ...evidence.plausible,
    ];
    return { verdict: skills.length > 0 ? 'unsure' : 'none', skills };
  }

  /** A keyword alone never starts a skill with effects, not even through the score that it adds. */
  async #restsOnKeyword({ text, matches, context }: Case, skill: Routable): Promise<boolean> {
    if (!hasEffects(skill.effect) || matches.some((match) => match.skill === skill && match.exact)) return false;
    const rest = (skill.manifest.keywords ?? []).reduce(
      (words, keyword) => words.replaceAll(spaced(keyword), ' '),
      spaced(text),
    );
    return (
      !rest.trim() || (await this.#weigh({ text: rest.trim(), context, matches: [], trail: [] })).fitting[0] !== skill
    );
  }

  /** Undefined leaves the message to the layers below the model, as if there were none. */
  async #byModel(known: Case, model: Model, unaided: Verdict, urgency: Urgency): Promise<Verdict | undefined> {
    const { groups, routing } = this.#parts;
    const { trust } = this;
    if (!trust || (!routing.always_ask_model && !trust.worthAsking())) return undefined;
    const evidence = await this.#weigh(known);
    const matched = known.matches.map(({ skill }) => skill);
    const contenders = [...new Set([...matched, ...evidence.ranked.map(({ skill }) => skill)])]
      .slice(0, SHOWN_TO_MODEL)
      .map((skill): Contender => evidence.ranked.find((each) => each.skill === skill) ?? { skill, examples: [] });

    const choice = await chooseSkill({ model, ...urgency }, known.text, contenders, groups);
    if (!choice) return undefined;
    const chosen = this.#skills.get(choice.name ?? '');
    // The reading may be at fault where the model is not, so likeness alone must speak against the choice too.
    const byLikeness = known.weighing && this.#evidenceIn({ ...known.weighing, found: known.weighing.recalled });
    const blundered =
      !(chosen && matched.includes(chosen)) && evidence.rulesOut(chosen) && Boolean(byLikeness?.rulesOut(chosen));
    trust.record(blundered);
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

  #evidenceIn(weighing: Weighing): Evidence {
    return new Evidence(weighing, this.#skills, this.#parts.routing, this.#uses);
  }

  async #weigh(known: Case): Promise<Evidence> {
    if (known.evidence) return known.evidence;
    known.weighing = await (await this.understanding()).weigh(known.text, known.context);
    known.evidence = this.#evidenceIn(known.weighing);
    known.trail.push({ layer: 'recall', reason: known.evidence.describe() });
    return known.evidence;
  }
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
    near: evidence && Math.max(new Set([...skills, ...matches.map(({ skill }) => skill)]).size, evidence.near.length),
    fitting: [...matches.map(({ skill }) => skill), ...(evidence?.fitting ?? [])].map(({ name }) => name),
    trail,
  };
}
