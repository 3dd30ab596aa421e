import { type SkillContext, SkillError } from 'skillbot';

type Schedules = SkillContext['schedules'];

const DESTINATION =
  /(?:,? and post (?:it|that|the result))?(?:^|,? )(?:in|to|into) (#[^\s,:"“”]*[^\s,.:?!"“”])[,.:?!]?(?= |$)/gi;

async function readTimedTask(schedules: Schedules, said: string, when: string | undefined, isPosted = false) {
  const { timing, rest } = await schedules.readTiming(when ?? said);
  const stray = when ? rest : /^(.*?)(?:^| )![a-z]/is.exec(rest.replace(/^[\s,:]*(?:run )?/i, ''))?.[1];
  if (stray)
    throw new SkillError('invalid', `What does "${stray}" mean for the time? Say it all again in other words.`);
  const bare = (when ? said : rest).replace(/^[\s,:]*|\s+for$/gi, '');
  // "Post X here" asks for X, which is posted in any case.
  const posting = isPosted ? /^(?:post|send) (.+)$/i : /^(?:post|send|show) (?:me )?(.+?) (?:here|in this channel)$/i;
  return { timing, task: await schedules.readTask(bare.replace(posting, 'show $1')) };
}

/** "In #ops" says where to post if it stands before the task or after it. */
async function destinationIn(schedules: Schedules, said: string) {
  for (const { 0: phrase, 1: channel = '', index } of said.matchAll(DESTINATION)) {
    const [before, after] = [said.slice(0, index).trim(), said.slice(index + phrase.length).trim()];
    const isTime = (words: string) =>
      schedules.readTiming(words).then(
        ({ rest }) => !rest.trim(),
        () => false,
      );
    if (!before || !after || (await isTime(before)) || (await isTime(after)))
      return { channel, rest: `${before} ${after}`.trim() };
  }
  return undefined;
}

/** What to do, when, and in which other channel to post it. */
export async function readSchedule(schedules: Schedules, words: string, when: string | undefined) {
  const said = words.replace(/^schedule\b/i, '');
  const destination = await destinationIn(schedules, said);
  if (!destination) return { ...(await readTimedTask(schedules, said, when)), channel: undefined };
  const { channel, rest } = destination;
  // A skill that takes a channel keeps it.
  const whole = await readTimedTask(schedules, said, when).catch(() => undefined);
  const values = whole && 'args' in whole.task ? Object.values(whole.task.args) : [];
  if (whole && values.some((value) => value === channel || `#${value}` === channel))
    return { ...whole, channel: undefined };
  return { ...(await readTimedTask(schedules, rest, when, true)), channel };
}
