import { z } from 'zod';
import { JsonObject } from '../json.ts';
import type { Model } from '../model/model.ts';
import { hasEffects } from '../policy/rules.ts';
import type { Registry } from '../skill/registry.ts';
import { closest } from '../spelling.ts';
import { chooseSkill } from './choose.ts';
import { type Recalled, wordRecall } from './recall.ts';
import type { Routable } from './routable.ts';
import { byStrength, type RuleMatch, ruleMatcher } from './rules.ts';

export const MAX_CHOICES = 3;
/** More than are shown, since the person may not be allowed them all. */
const MAX_NEAREST = 10;
const SURE_SCORE = 0.75;
const SURE_GAP = 0.3;
const PLAUSIBLE_SCORE = 0.35;
const EXPLICIT = /^[/!]([a-z][\w-]*)(?:\s+(.*))?$/is;

export const Candidate = z.object({
  skill: z.string(),
  /** What a rule found in the message. */
  args: JsonObject,
  /** A rule accounted for the whole message. */
  exact: z.boolean(),
  /** What follows the name in an explicit call. */
  line: z.string().optional(),
});
export type Candidate = z.infer<typeof Candidate>;

export const Routing = z.object({
  /** `sure`: run the first candidate. `unsure`: the person chooses. `none`: the candidates are only the nearest. */
  verdict: z.enum(['sure', 'unsure', 'none']),
  candidates: z.array(Candidate),
  layer: z.enum(['explicit', 'rules', 'recall', 'model']),
  reason: z.string(),
});
export type Routing = z.infer<typeof Routing>;

export interface RouterParts extends Pick<Registry, 'groups' | 'routing'> {
  skills: Routable[];
  /** Names that an explicit call should get an explanation for. */
  withheld: string[];
  model: Model | undefined;
}

/** The cascade: an explicit call, the skills' rules, recall, the model, and at last the person. */
export class Router {
  readonly #parts: RouterParts;
  readonly #matchRules: (text: string) => RuleMatch[];
  readonly #recall: (text: string) => Recalled[];

  constructor(parts: RouterParts) {
    this.#parts = parts;
    this.#matchRules = ruleMatcher(parts.skills);
    this.#recall = wordRecall(parts.skills);
  }

  /** Whether the text is, beyond doubt, a request for some skill. */
  isCall(text: string): boolean {
    return Boolean(this.#explicit(text)?.candidates.length) || this.#matchRules(text).some((match) => match.exact);
  }

  async route(text: string, { signal }: { signal?: AbortSignal } = {}): Promise<Routing> {
    const explicit = this.#explicit(text);
    if (explicit) return explicit;

    const { model, groups, routing } = this.#parts;
    const matches = this.#matchRules(text);
    const matched = matches.map((match) => match.skill);
    const conclude = (verdict: Routing['verdict'], skills: Routable[], layer: Routing['layer'], reason: string) => {
      const candidates = [...new Set(skills)].slice(0, verdict === 'none' ? MAX_NEAREST : MAX_CHOICES).map((skill) => {
        const { args = {}, exact = false } = matches.find((match) => match.skill === skill) ?? {};
        return { skill: skill.name, args, exact };
      });
      return { verdict, candidates, layer, reason };
    };
    const decide = (winner: Routable, fitting: Routable[], layer: Routing['layer'], reason: string): Routing => {
      const rivals = fitting.filter((other) => inConflict(winner, other));
      if (rivals.length === 0) return conclude('sure', [winner], layer, reason);
      return conclude('unsure', [winner, ...rivals], layer, `${reason}; conflicts with ${rivals[0]?.name}`);
    };

    const [best, second] = matches;
    const ruled = best && (best.exact || !hasEffects(best.skill.effect)) && !(second && byStrength(best, second) === 0);
    const asksAlways = model && routing.always_ask_model;
    if (ruled && !asksAlways) return decide(best.skill, matched, 'rules', best.reason);

    const ranked = this.#recall(text);
    const [top, next] = ranked;
    const plausible = ranked.filter(({ score }) => score >= Math.max(PLAUSIBLE_SCORE, (top?.score ?? 0) - SURE_GAP));
    const fitting = [...matched, ...plausible.map(({ skill }) => skill)];
    const recalled =
      top &&
      top.score >= SURE_SCORE &&
      top.score - (next?.score ?? 0) >= SURE_GAP &&
      matched.every((skill) => skill === top.skill);
    const near = ranked.map(({ skill }) => skill);

    if (model && top && (asksAlways || !recalled)) {
      const shortlist = ranked.toSorted(
        (a, b) => Number(matched.includes(b.skill)) - Number(matched.includes(a.skill)),
      );
      const choice = await chooseSkill({ model, groups, signal }, text, shortlist);
      const chosen = ranked.find(({ skill }) => skill.name === choice?.name)?.skill;
      if (choice && chosen) return decide(chosen, fitting, 'model', choice.reason);
      if (choice) return conclude('none', near, 'model', choice.reason);
    }
    if (ruled) return decide(best.skill, matched, 'rules', best.reason);
    if (recalled) return decide(top.skill, fitting, 'recall', `score ${top.score.toFixed(2)}`);
    if (fitting.length > 0)
      return conclude('unsure', fitting, best ? 'rules' : 'recall', best?.reason ?? 'no clear best');
    return conclude('none', near, 'recall', 'nothing is near');
  }

  #explicit(text: string): Routing | undefined {
    const [, typed, line = ''] = EXPLICIT.exec(text) ?? [];
    if (!typed) return undefined;
    const { skills, withheld } = this.#parts;
    const wanted = typed.toLowerCase();
    const names = [...skills.map((skill) => skill.name), ...withheld];
    const name = names.includes(wanted) ? wanted : skills.find((skill) => skill.manifest.slash === wanted)?.name;
    const skill = name ?? closest(wanted, names);
    const candidates = skill ? [{ skill, args: {}, exact: true, line }] : [];
    return { verdict: name ? 'sure' : 'none', candidates, layer: 'explicit', reason: `called as ${wanted}` };
  }
}

function inConflict(a: Routable, b: Routable): boolean {
  return a !== b && Boolean(a.manifest.conflicts_with?.includes(b.name) || b.manifest.conflicts_with?.includes(a.name));
}
