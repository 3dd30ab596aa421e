import { changesBetween } from '../base/changes.ts';
import { line } from '../base/content.ts';
import { reasonOf } from '../base/errors.ts';
import type { Frozen } from '../request/record.ts';
import { Stop } from '../request/step.ts';
import { audienceOf, worksIn } from '../skill/permission.ts';
import { findSkill, type Loaded, type Skill } from '../skill/skill.ts';
import { checkApprovable, latestEdit, obtainApproval } from './approval.ts';
import type { Call, Cleared, GateStep } from './deps.ts';
import { freeze } from './freeze.ts';
import { checkHealth } from './health.ts';
import { broken, refusal } from './stops.ts';

/** Settles the action, and gets it approved. On every entry the checks are made afresh. */
export async function authorize(step: GateStep, call: Call): Promise<Cleared> {
  const cleared = await settleAction(step, call);
  if (!call.isNamed) await checkHealth(step, cleared);
  const { frozen } = cleared;
  if (frozen.approval && !step.deps.hooks.standIn) await obtainApproval(step, frozen, frozen.approval);
  return cleared;
}

/** Prepares, checks and freezes the action. */
export async function settleAction(step: GateStep, call: Call): Promise<Cleared> {
  step.stopIfCancelled();
  const skill = await admitTo(step, call.skill);
  const earlier = step.record.frozen;
  const loaded = await load(
    step,
    skill.effect === 'pure' && !earlier && !skill.makesSteps ? skill.load() : skill.reload(),
  );
  if (earlier && earlier.revision !== loaded.revision && step.descendants.length > 0) {
    throw new Stop('failed', `${skill.name} was changed while it was under way, so I stopped it.`);
  }

  const frozen = await currentAction(step, skill, loaded, call);
  if (frozen !== earlier) step.setOwn({ frozen });
  await check(step, skill, frozen);
  await guardPrivacy(step, skill, frozen.allow);
  return { ...loaded, skill, frozen };
}

/** The action that was frozen before, unless the skill has changed or someone has edited the card. */
async function currentAction(step: GateStep, skill: Skill, loaded: Loaded, call: Call): Promise<Frozen> {
  const earlier = step.record.frozen;
  const standing =
    earlier?.revision === loaded.revision
      ? earlier
      : withEdit(await freeze(step, skill, loaded, call, earlier?.given), earlier);
  const edit = latestEdit(step);
  if (!edit || edit.question === standing.edit?.question) return standing;

  const { question, user, args } = edit;
  try {
    const edited = await freeze(step, skill, loaded, call, args);
    await check(step, skill, edited);
    const notes = [
      line`${{ person: user }} edited it, so earlier approvals are void.`,
      ...changesBetween(standing.given, args),
    ];
    return withEdit(edited, { ...standing, edit: { question, author: user, notes } });
  } catch (error) {
    if (!(error instanceof Stop) || error.outcome.status === 'cancelled') throw error;
    const notes = [line`The edit by ${{ person: user }} was refused, so nothing has changed.`, ...error.outcome.reply];
    return { ...standing, edit: { ...standing.edit, question, notes } };
  }
}

/** An edited action is always shown before it runs, even if it would need no approval by itself. */
function withEdit(frozen: Frozen, earlier: Frozen | undefined): Frozen {
  return earlier?.edit ? { ...frozen, edit: earlier.edit, approval: frozen.approval ?? earlier.approval } : frozen;
}

async function check(step: GateStep, skill: Skill, frozen: Frozen): Promise<void> {
  await permit(step, skill, frozen.allow);
  checkApprovable(step, frozen);
}

/** The skill, if it is on offer and the person may do anything with it. Comes before any of its code runs. */
export async function admitTo(step: GateStep, name: string): Promise<Skill> {
  const { skills, withheld } = step.deps.config.catalog;
  const skill = findSkill(skills, name);
  if (!skill) throw refusal(step, name, `${name} is not available: ${withheld.get(name) ?? 'there is no such skill'}.`);
  await permit(step, skill, audienceOf(skill));
  if (!worksIn(skill, step.origin)) {
    throw refusal(
      step,
      name,
      `${name} cannot be used here. It is for ${skill.manifest.channels?.join(', ') || 'no channel'}.`,
    );
  }
  await guardPrivacy(step, skill, skill.allow);
  return skill;
}

export async function load(step: GateStep, loading: Promise<Loaded>): Promise<Loaded> {
  try {
    return await loading;
  } catch (error) {
    throw broken(step, reasonOf(error));
  }
}

async function permit(step: GateStep, { name }: Skill, allow: string[]): Promise<void> {
  const { user } = step.origin;
  if (await step.deps.directory.hasRole(user, allow)) return;
  const roles = allow.map((role) => (role === 'everyone' ? 'the team’s members' : role));
  const who = allow.length > 0 ? `It is for ${roles.join(' or ')}` : 'It is open to nobody';
  throw refusal(step, name, `You may not do that with ${name}. ${who}, and your id is ${user}.`);
}

async function guardPrivacy(step: GateStep, skill: Skill, allow: string[]): Promise<void> {
  if (await step.deps.visibility.needsPrivacy(step.request, skill, allow)) step.set({ private: true });
}
