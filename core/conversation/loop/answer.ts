import { z } from 'zod';
import { note, type Part, pastedFile, plainText } from '../../base/content.ts';
import { LANGUAGES } from '../../base/language/lexicon.ts';
import { markdown } from '../../base/markdown.ts';
import { requestArgumentOf } from '../../base/shape.ts';
import { type Outcome, succeeded } from '../../request/record.ts';
import { NO_SKILL } from '../choice.ts';
import type { ConversationStep } from '../deps.ts';
import { captionOfCall, type Done, type Dossier } from './dossier.ts';
import { type Move, promptFor, requestIn } from './move.ts';

/** A longer result would bury the answer, so it goes beside it as a file. */
const INLINE = { lines: 14, length: 800 };
const SHORT_REPORT_LINES = 3;

const isClaim = (prose: string) => LANGUAGES.some(({ claim }) => claim.test(prose));

const HOW = `You are a chat bot for a team. Answer the request in one or two sentences, in its language. Begin with the answer itself.
You cannot do, check or look up anything now, so never say that you did or will.
Take facts about the team, its systems and today's events from the data alone. If it does not give them, say that you do not know.`;

const NO_DATA = 'There is no data. You know nothing about this team, its people, its systems or its rules.';

/** The model's answer in words. Empty if it has none that can be shown. */
export function answerFrom(parent: ConversationStep, dossier: Dossier): Promise<string> {
  // Only code says what was done.
  const usable = (prose = '') => (/^(?:```\w*\s*)?[[{]/.test(prose) || isClaim(prose) ? '' : prose);
  return parent.run({ kind: 'model', id: 'answer', result: z.string() }, async (step) => {
    const data = (await dossier.quoted()) || NO_DATA;
    const answer = await step.deps.config.model?.complete({
      ...promptFor(step, { priority: 'reply' }, HOW, [data, requestIn(step, dossier)]),
      name: 'answer',
      maxTokens: 300,
      onText: (soFar) => step.report({ draft: usable(soFar) }),
    });
    return usable(answer?.text);
  });
}

/** What a message's steps came to. What ran is reported by code, and any words of the model are marked as its own. */
export async function conclusionOf(
  step: ConversationStep,
  dossier: Dossier,
  last: Move['next'] | null,
): Promise<Outcome> {
  const [{ calls }, remarks] = [dossier, [...dossier.remarks.keys()]];
  const final = calls.at(-1);
  if (!final)
    return {
      status: 'no_skill',
      reply: remarks.length > 0 ? remarks : [NO_SKILL],
    };
  const isMadeGood = ({ skill, acts }: Done, at: number) =>
    !acts && calls.slice(at + 1).some((later) => later.skill === skill);
  const kept = calls.filter((call, at) => succeeded(call.outcome) || !isMadeGood(call, at));
  const latest = kept.findLast(({ outcome }) => succeeded(outcome));
  const isAnswered = last === 'answer' && latest && !(await speaksForItself(step, latest));
  const prose = isAnswered ? await answerFrom(step, dossier) : '';
  const undone = [...new Set(dossier.dropped)].filter((skill) => !calls.some((call) => call.skill === skill));
  const gaps = [
    ...(undone.length > 0 ? [`I did not get to ${undone.join(' and ')}.`] : []),
    ...(last ? [] : ['The model gave no usable answer, so I stopped there.']),
  ];
  const results = kept.flatMap((call) => [
    ...(call.acts ? [] : (call.notes ?? [])),
    ...labelled(step, call, kept.length > 1),
  ]);
  const reply = [...(prose ? withAnswer(step, prose, kept, dossier.isPartial) : results), ...remarks, ...gaps];
  if (!latest) return { ...final.outcome, reply };
  const flaw = kept.find(({ outcome }) => outcome.status !== 'done')?.outcome;
  return { ...latest.outcome, status: flaw || gaps.length > 0 ? 'partial' : 'done', error: flaw?.error, reply };
}

/** An effect's short report, or the result of a skill which was given the question itself. */
async function speaksForItself({ deps }: ConversationStep, { skill: name, acts, outcome }: Done): Promise<boolean> {
  const skill = deps.config.catalog.skills.get(name);
  if (acts) return plainText(outcome.reply).split('\n').length <= SHORT_REPORT_LINES;
  if (!skill || skill.manifest.agent || skill.manifest.requires?.model || skill.effect === 'pure') return true;
  return requestArgumentOf((await skill.load()).body.input.schema) !== undefined;
}

/** An effect and a failure name their call themselves. */
function labelled(step: ConversationStep, call: Done, isAmongOthers: boolean): Part[] {
  const needsLabel = isAmongOthers && !call.acts && succeeded(call.outcome);
  return [...(needsLabel ? [note`${captionOfCall(step, call)}:`] : []), ...call.outcome.reply];
}

function withAnswer(step: ConversationStep, prose: string, calls: Done[], isPartial: boolean): Part[] {
  const atHand = calls.flatMap((call): Part[] => {
    const { reply } = call.outcome;
    const text = plainText(reply);
    const isShort = text.length <= INLINE.length && text.split('\n').length <= INLINE.lines;
    const files = reply.filter((part) => typeof part === 'object' && 'file' in part);
    if (isShort || call.acts) return labelled(step, call, calls.length > 1);
    return [{ file: pastedFile(`${call.skill}.txt`, text) }, ...files];
  });
  const sources = calls.map((call) => `“${captionOfCall(step, call)}”`).join(' and ');
  const caveat = isPartial ? ', of which it saw only a part' : '';
  return [...markdown(prose), note`That is the model’s answer, from ${sources}${caveat}.`, ...atHand];
}
