import { distance } from 'fastest-levenshtein';
import { noTime, timingOf } from './due.ts';
import { HINTS } from './english.ts';
import { isClockUnit, notUnderstood, Parts, slotsOf, type Term } from './parts.ts';
import { type Period, type PeriodOptions, readPeriod } from './period.ts';
import { scan, wordsBeside } from './scan.ts';
import type { Timing } from './timing.ts';

export interface TimingOptions {
  /** The task follows a "to", "that" or "about", as after "remind me", so all words before that are the time's. */
  isIntroduced?: boolean;
}

export interface TimedTask {
  timing: Timing;
  /** The text without the words that gave the time. */
  rest: string;
}

/** Terms that stand side by side. */
interface Run {
  terms: Term[];
  start: number;
  end: number;
}

/** Quoted text, code, and a call with its arguments are never read for a time. */
const VERBATIM = /"[^"]*"|“[^”]*”|`[^`]*`|(?<!\S)'[^']*'(?!\w)|(?<!\S)![a-z].*/gs;
const DETERMINER = /(?<!\b(?:in|on|at) )\b(?:the|an?|my|our|your|his|her|their) $/i;
/** What may follow a time in the middle of a sentence: the task goes on, and says no more about when. */
const GOES_ON =
  /^(?:$|[,.:;!?)，。：\p{sc=Han}\0]|(?:(?:not )?to|that|about|regarding|re|with|because|so|please|thanks|here)\b)/iu;
const NAMES_A_SUBJECT = /^\W*(?:about|that|of|regarding|re)\b/i;
const LEADS_TO_MORE = /(?:^\W*(?:to|until|till)|\b(?:and|or|then|also|again|but|not|except)|[,;&-])$/i;
const BEFORE_THE_TASK = /^[\s,]*(?![:\0]|(?:(?:not )?to|that|about|of)\b)([^\s,]\S* (?:\S+ ){0,3}?)(?:to|that|about) /i;
/** What may stand between "remind me" and its time: nothing that matters, the task, or a sentence that has ended. */
const BEFORE_THE_TIME =
  /^\W*(?:(?:please|hey|hi|ok|okay|also|and|just)\b\W*)*(?:$|(?:not )?(?:to|that|about|of|re|regarding)\b)|[.!?;,\0]\s*$|\p{sc=Han}/iu;
/** A time after one of these is more likely that of the statement, as in "tell Ed that the release is Friday". */
const STATEMENT = /^\W*that\b|\b(?:is|are|am|was|were|will|due)\b|\b(?:i'm|it's|\w+'re|\w+'ll)\b/i;
const ABBREVIATION = /^[A-Z]{2,5}\b/;

/**
 * Finds when something is to happen in a sentence, and gives the sentence without those words. Whatever looks like
 * part of a time is used, or plainly belongs to the task, or leads to a question.
 */
export function readTiming(text: string, now: number, zone: string, options: TimingOptions = {}): TimedTask {
  const { readable, runs } = runsIn(text);
  const [first, ...others] = runs;
  if (!first) {
    checkWords(readable);
    throw noTime();
  }

  const used = [first];
  const termsWith = (...more: Run[]) => [...used, ...more].flatMap(({ terms }) => terms);
  const lead = readable.slice(0, first.start);
  checkBorders(readable, first);
  if (options.isIntroduced && !BEFORE_THE_TIME.test(lead)) throw notUnderstood(lead.trim());
  if (options.isIntroduced && mayBeOfTask(readable, first)) throw whose(text, first);
  const opens = options.isIntroduced && !lead.trim();
  const [, stray] = (opens && BEFORE_THE_TASK.exec(readable.slice(first.end))) || [];
  if (stray) throw notUnderstood(stray.trim());
  for (const run of others) {
    const gap = readable.slice(used.at(-1)?.end, run.start).trim();
    const [before, own] = [new Parts(termsWith()), new Parts(run.terms)];
    if (LEADS_TO_MORE.test(gap) && !own.peek('zone')) throw notUnderstood(text.slice(run.start, run.end));

    if (namesAZone(gap, run)) continue;
    if (completes(before, own)) {
      // In "tomorrow about the meeting at 3pm", the hour may be the meeting's or the reminder's.
      const isBareNumber = /^at \d+$/i.test(text.slice(run.start, run.end));
      if (NAMES_A_SUBJECT.test(gap) || isBareNumber || mayBeOfTask(readable, run, used.at(-1)?.end))
        throw whose(text, run);
      checkBorders(readable, run);
      used.push(run);
    } else if (!isOfTask(before, own, gap)) throw whose(text, run);
  }

  checkWords(wordsBeside(readable, runs).join('\0'));
  return { timing: timingOf(termsWith(), now, zone), rest: without(text, used) };
}

/** Finds a period in a sentence, if it has one, and gives the sentence without it. */
export function findPeriod(text: string, now: number, zone: string, options?: PeriodOptions) {
  const { readable, runs } = runsIn(text);
  checkWords(wordsBeside(readable, runs).join('\0'));
  const [first, last] = [runs[0], runs.at(-1)];
  if (!first || !last) return { period: undefined, rest: text };

  const lead = /(?:\b(?:since|from|between|over|for|within) )?$/i.exec(readable.slice(0, first.start));
  const span = { start: lead?.index ?? first.start, end: last.end };
  const [unread] = HINTS.before.exec(readable.slice(0, span.start).trimEnd()) ?? [];
  if (unread) throw notUnderstood(unread);
  const period: Period = readPeriod(text.slice(span.start, span.end), now, zone, options);
  return { period, rest: without(text, [span]) };
}

function runsIn(text: string): { readable: string; runs: Run[] } {
  let readable = text.replace(VERBATIM, (words) => '\0'.repeat(words.length));
  const groups: Term[][] = [];
  for (const term of scan(readable)) {
    const group = groups.at(-1);
    if (group && !readable.slice(group.at(-1)?.end, term.start).trim()) group.push(term);
    else groups.push([term]);
  }
  const runs: Run[] = [];
  for (const run of groups.flatMap((terms) => runOf(readable, terms) ?? [])) {
    if (describesThing(readable, run)) readable = hidden(readable, run);
    else runs.push(run);
  }
  // A colon after the time starts the text, as it is.
  const [first] = runs;
  if (!first || !/^\s*[:：]/.test(readable.slice(first.end))) return { readable, runs };
  return { readable: hidden(readable, { start: first.end, end: text.length }), runs: [first] };
}

const hidden = (text: string, { start, end }: Pick<Run, 'start' | 'end'>) =>
  text.slice(0, start) + '\0'.repeat(end - start) + text.slice(end);

/** As in "the 3pm meeting" and "send weekly report". */
function describesThing(text: string, { terms, start, end }: Run): boolean {
  const core = terms.find((term) => slotsOf(term).length > 0)?.start;
  const after = text.slice(end).trimStart();
  const isAdjective =
    DETERMINER.test(text.slice(0, core)) || (terms.length === 1 && /ly$/i.test(text.slice(start, end)));
  return isAdjective && /\w/.test(text.slice(0, start)) && !GOES_ON.test(after) && !HINTS.after.test(after);
}

/** The terms without the joining words at their ends. Undefined if they are no time here. */
function runOf(text: string, group: Term[]): Run | undefined {
  const says = (term: Term) => slotsOf(term).length > 0;
  // In "pay invoice 2024 tomorrow" the number is the invoice's.
  const core = group.findIndex((term, at) => says(term) && !(at === 0 && term.weak && /^\d/.test(term.text)));
  // In "log in tomorrow" the preposition is the task's.
  const takesOne = !/^(?:at|in|every\w*|each|to[dmn]\w+|[a-z]+ly)\b/i.test(group[core]?.text ?? '');
  const isLead = (term: Term) => takesOne && /^(?:at|on|in|the|during|@|[在于於])$/i.test(term.text);
  const lead = group.findIndex((term, at) => at === core || isLead(term));
  const last = group.findLastIndex((term) => says(term) || /^(?:sharp|exactly|\w+\s+time)$/i.test(term.text));
  const terms = core < 0 ? [] : group.slice(lead, last + 1);
  const [start, end] = [terms[0]?.start ?? 0, terms.at(-1)?.end ?? 0];
  const [before, after] = [text.slice(0, group[core]?.start), text.slice(end).trimStart()];
  const meant = terms.filter(says);

  const isZone = meant.some(({ slots, text: words }) => slots.zone && ABBREVIATION.test(words)) && /^\W*$/.test(after);
  const hasPreposition = /\b(?:on|in|since|until|except|from) $/i.test(before);
  if (meant.every(({ weak }) => weak) && !(meant.length > 1 || hasPreposition || (isZone && !DETERMINER.test(before))))
    return undefined;
  return { terms, start, end };
}

/** For a time that follows words of the task: whether its first word may be theirs, as in "movie night tomorrow". */
function mayBeOfTask(text: string, { terms, start }: Run, from = 0): boolean {
  const before = text.slice(from, start).replaceAll('’', "'");
  const [{ slots, text: word } = { slots: {}, text: '' }] = terms;
  if (!/[a-z]\s*$/i.test(before) || /^\W*(?:please\s*)?$/i.test(before)) return false;
  const isNoun = /^[a-z]+$/i.test(word) && ((slots.daypart && !slots.shift) || slots.zone);
  const isName = slots.weekdays && /\b(?:black|cyber|good|easter|super|palm|ash|patch|giving)\s*$/i.test(before);
  return (
    Boolean(isNoun || isName) ||
    /^the \w+ly\b/i.test(text.slice(start)) ||
    DETERMINER.test(before) ||
    STATEMENT.test(before)
  );
}

/** As in "convert the logs to UTC". */
const namesAZone = (gap: string, { terms }: Run) =>
  /\w (?:to|into|from)$/i.test(gap) && terms.every(({ slots }) => slots.zone);

/** Whether the second gives what the first lacks: a day, an hour or a zone. */
function completes(first: Parts, second: Parts): boolean {
  const kindsOf = (parts: Parts) => {
    const isExact = [...(parts.peek('offset') ?? []), ...(parts.peek('interval') ?? [])].some(({ unit }) =>
      isClockUnit(unit),
    );
    const has = (...slots: Parameters<Parts['peek']>[0][]) => isExact || slots.some((slot) => parts.peek(slot));
    return [
      has('shift', 'offset', 'month', 'days', 'digits', 'weekdays', 'recurs'),
      has('clocks'),
      has('daypart') || Boolean(parts.peek('clocks')?.some(({ is24 }) => is24) && parts === first),
      has('zone'),
    ];
  };
  const [known, added] = [kindsOf(first), kindsOf(second)];
  return added.some(Boolean) && added.every((kind, at) => !(kind && known[at]));
}

/** Whether a second time is part of what is to be said or done, as in "tomorrow at 9 that the report is due Friday". */
function isOfTask(first: Parts, second: Parts, gap: string): boolean {
  if (second.peek('recurs') || (second.peek('zone') && !second.peek('clocks'))) return false;
  if (!first.peek('recurs')) return true;
  // Anything else could be when the repeating starts or ends.
  return (
    /\b(?:for|of|by|about|due|is)$/i.test(gap) && !second.peek('length') && !((second.peek('window')?.count ?? 0) > 0)
  );
}

const whose = (text: string, { start, end }: Run) =>
  notUnderstood(text.slice(start, end), 'If it belongs to the text, put the text after a colon, or in quotes.');

function checkBorders(text: string, { start, end }: Run): void {
  const [before, after] = [text.slice(0, start).trimEnd(), text.slice(end).replace(/^[\s,]+(?:not (?=to ))?/, '')];
  // A sentence that opens with its time can go on with any task.
  const opens = !/[\p{L}\p{N}]/u.test(before);
  const mayFollow = GOES_ON.test(text.slice(end).trimStart()) || (opens && !ABBREVIATION.test(after));
  const [unread] =
    HINTS.before.exec(before) ?? HINTS.after.exec(after) ?? (mayFollow ? [] : (/^\S+/.exec(after) ?? []));
  if (unread) throw notUnderstood(unread);
}

function checkWords(text: string): void {
  const isMisspelt = (word: string) =>
    HINTS.names.some(
      (name) => word !== name && word[0] === name[0] && distance(word, name) <= (name.length > 7 ? 2 : 1),
    );
  const unread =
    HINTS.anywhere.exec(text)?.[0] ??
    text
      .toLowerCase()
      .match(/\b[a-z]{5,}(?:y|ow|ro|ght|oon)\b(?!['’])|\b[a-z]{3,}day\b(?!['’])/g)
      ?.find(isMisspelt);
  if (unread) throw notUnderstood(unread.trim());
}

function without(text: string, runs: Pick<Run, 'start' | 'end'>[]): string {
  const pieces = wordsBeside(text, runs).map((words) => words.trim());
  return pieces
    .reduce((all, piece) => (/^[,.:;!?]/.test(piece) || !piece ? all + piece : `${all} ${piece}`))
    .replace(/ ?\( \)/, '')
    .trim();
}
