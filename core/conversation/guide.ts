import { isObject, type JsonObject } from '../base/json.ts';
import { optionsIn, propertiesOf } from '../base/shape.ts';
import type { Origin } from '../base/surface.ts';
import { openQuestions } from '../engine/record.ts';
import { describeWhen, rulesFor } from '../policy/conditions.ts';
import type { Approval } from '../policy/rules.ts';
import type { Request } from '../request/record.ts';
import { hasTopic, skillsAbout } from '../routing/topic.ts';
import { titleOf } from '../skill/heading.ts';
import { allTermsOf, termsUnder, worksIn } from '../skill/permission.ts';
import type { Holders, Permission, Services, SkillSummary } from '../skill/services.ts';
import type { Skill } from '../skill/skill.ts';
import type { ConversationDeps } from './deps.ts';
import { before, first } from './follow-ups/thread.ts';

/** Help lists what is related. A question about approvals is about the closest skills alone. */
const SHARES = { help: 1 / 3, permissions: 1 };

type Guide = Pick<Services, 'skills' | 'unavailable' | 'permissions'>;

const withParts = (skill: Skill): Skill[] => [skill, ...skill.parts.flatMap(withParts)];
const mayNeedApproval = (skill: Skill) =>
  [...withParts(skill), ...skill.tools].flatMap(allTermsOf).some(({ approval }) => approval);

/** What the bot can tell a person about its skills and their rules. */
export function guideFor(deps: ConversationDeps, origin: Origin): Guide {
  const { config, directory } = deps;
  return {
    async skills(topic = '') {
      const offered = await directory.offeredTo(origin);
      return (hasTopic(topic) ? await skillsAbout(config.router, offered, topic, SHARES.help) : offered).map(summaryOf);
    },
    unavailable: async () =>
      (await directory.hasRole(origin.user, ['admin']))
        ? [...config.catalog.withheld].map(([name, reason]) => ({ name, reason }))
        : [],
    async permissions(topic) {
      const card = hasTopic(topic) ? undefined : await cardHere(deps, origin);
      const asked = config.catalog.skills.get(card?.skill ?? '');
      if (asked && isObject(card?.args)) return permissionsOf(deps, origin, asked, card.args);
      const here = [...config.catalog.skills.values()].filter((skill) => worksIn(skill, origin));
      const about = (skills: Skill[]) => skillsAbout(config.router, skills, topic, SHARES.permissions);
      const guarded = here.filter(mayNeedApproval);
      const closest = hasTopic(topic) ? await about(here) : guarded;
      // "Deploys" is as close to their history, which nobody approves.
      const meant = closest.some(mayNeedApproval) ? closest.filter(mayNeedApproval) : closest;
      const steps = meant.flatMap((skill) => {
        const asking = withParts(skill).filter((part) => allTermsOf(part).some(({ approval }) => approval));
        return asking.length > 0 ? asking : skill;
      });
      const describe = async (skill: Skill) =>
        permissionsOf(deps, origin, skill, skill.rules.length > 0 ? await listedValuesIn(deps, skill, topic) : {});
      return (await Promise.all([...new Set(steps)].map(describe))).flat();
    },
  };
}

/** The action on the thread's open card, which is what "this" means. */
async function cardHere(deps: ConversationDeps, origin: Origin) {
  const cardOf = (request: Request) => openQuestions(request).find(({ kind }) => kind === 'approval');
  const found = await first(
    before(deps, { origin }),
    (each) => deps.visibility.showsExchange(origin, each) && !!cardOf(each),
  );
  return found?.request.steps[cardOf(found.request)?.step ?? '']?.frozen;
}

function summaryOf(skill: Skill): SkillSummary {
  const { name, group, manifest, examples, isBuiltIn } = skill;
  const always = (part: Skill) => allTermsOf(part).every(({ approval }) => approval);
  return {
    name,
    group,
    description: manifest.description,
    examples: examples.map((example) => example.text),
    needsApproval: mayNeedApproval(skill),
    alwaysNeedsApproval: (manifest.steps ? withParts(skill) : [skill]).some(always),
    isBuiltIn,
  };
}

async function permissionsOf(
  deps: ConversationDeps,
  origin: Origin,
  skill: Skill,
  args: JsonObject,
): Promise<Permission[]> {
  const holders = async (roles: string[]): Promise<Holders> => {
    const platforms = deps.directory.platformsFor(origin);
    const members = (await Promise.all(platforms.map((name) => deps.directory.membersOf(roles, name)))).flat();
    const isFirst = (one: string, at: number) =>
      members.findIndex((other) => deps.config.registry.roles.areOnePerson(one, other)) === at;
    return { roles: roles.filter((role) => !role.includes(':')), people: members.filter(isFirst) };
  };
  const describe = async ({ by, count, self, escalate }: Approval) => ({
    ...(await holders(by)),
    count,
    self,
    escalation: escalate?.to.length ? { ...(await holders(escalate.to)), minutes: escalate.afterMs / 60_000 } : null,
  });
  const rules = rulesFor(skill.rules, args, { isPartial: true });
  const cases = rules.flatMap((rule) =>
    [...skill.entries, undefined].map((entry) => ({
      under: [entry, rule],
      when: [rule && describeWhen(rule), entry && 'its settings say so'].filter(Boolean).join(' and '),
    })),
  );
  return Promise.all(
    cases.map(async ({ under, when }) => {
      const { allow, approval } = termsUnder(skill, under);
      return {
        skill: skill.name,
        title: titleOf(skill.manifest),
        when,
        allow,
        approval: approval && (await describe(approval)),
      };
    }),
  );
}

/** Only these narrow the answer: in "refunds over 50" the number is a bound, and not the amount. */
async function listedValuesIn({ config }: ConversationDeps, skill: Skill, text: string) {
  const fields = propertiesOf((await skill.load()).body.input.schema);
  const { picks, objection } = await config.router.interpret([{ skill: skill.name, text }], {});
  const args = picks.length === 1 && objection?.kind !== 'negation' ? (picks[0]?.args ?? {}) : {};
  return Object.fromEntries(Object.entries(args).filter(([name]) => optionsIn(fields.get(name) ?? {}).length > 0));
}
