import { defineSkill, isClockUnit, request, SkillError, z } from 'skillbot';

const DEFAULT_PERIOD = 'past 7 days';
const ASKING = /^.*\bwhat(?:['’]s| has| have| was)? changed\b/is;
const EXCLUSION = /\b(?:except|excluding|not|other than|apart from|besides|outside)\b.*/is;
const SUBJECT = /\b(?:in|on|to) (?:the )?(?!the\b)([\p{L}\p{N}][\p{L}\p{N}_./@-]*(?<!\.))/iu;

export default defineSkill({
  input: z.object({
    days: z.int().min(1).max(90).optional().describe('how many days to look back, with today'),
    period: z.string().optional().describe('in place of days, such as yesterday or last week'),
    contains: z.string().optional().describe('a word that the action must have, such as prod'),
    question: request().optional(),
  }),
  async run({ days, period: words, contains: word, question = '' }, { history, dates }) {
    if (days && words) throw new SkillError('invalid', 'Give days or a period, not both.');
    const asked = await dates.find(question, { past: true });
    const given = days ? `past ${days} days` : words;
    const period = given || !asked.period ? await dates.read(given ?? DEFAULT_PERIOD, { past: true }) : asked.period;

    const [subject = '', found] = SUBJECT.exec(asked.rest) ?? [];
    const unread = ASKING.test(asked.rest)
      ? asked.rest.replace(ASKING, '').replace(subject, '')
      : (EXCLUSION.exec(asked.rest)?.[0] ?? '');
    if (/[\p{L}\p{N}]/u.test(unread.replace(/\b(?:lately|recently)\b/i, ''))) {
      const advice = 'I can list a period, and look for one word, as in "what changed in prod yesterday?"';
      throw new SkillError('refused', `What does "${unread.replace(/^\W+|\W+$/g, '')}" mean here? ${advice}`);
    }

    const contains = word ?? found ?? '';
    const matching = async (word: string) =>
      (await history.changes(Date.parse(period.starts_at), word)).filter(
        ({ at }) => at < Date.parse(period.ends_before),
      );
    const changes = await matching(contains);
    // What was private cannot be searched from here, so it may have the word too.
    const all = contains ? await matching('') : changes;
    return {
      changes,
      hidden: all.filter(({ action }) => !action).length,
      zone: period.time_zone,
      period,
      contains,
    };
  },
  reply({ changes, hidden, zone, period, contains }) {
    const local = (at: number | string) => new Date(at).toLocaleString('sv', { timeZone: zone }).slice(0, 16);
    const isApproved = changes.some(({ approved_by }) => approved_by.length > 0);
    const columns = ['When', 'What', 'Asked by', ...(isApproved ? ['Approved by'] : []), 'Result'];
    const rows = changes.map(({ at, title, requester, edited_by, approved_by, result }) => [
      local(at).slice(5),
      title,
      edited_by ? [{ person: requester }, ', edited by ', { person: edited_by }] : { person: requester },
      ...(isApproved ? [approved_by.flatMap((person, index) => [index > 0 ? ', ' : '', { person }])] : []),
      result,
    ]);
    const { start, end, starts_at, ends_before, granularity } = period;
    const [from, to] = isClockUnit(granularity) ? [local(starts_at), local(ends_before)] : [start, end];
    const count = `${rows.length} ${rows.length === 1 ? 'change' : 'changes'}${contains ? ` with "${contains}"` : ''}`;
    return [
      `${count} ${from === to ? `on ${from}` : `from ${from} to ${to}`} (${zone}).`,
      ...(rows.length > 0 ? [{ table: { columns, rows } }] : []),
      hidden > 0 ? { note: ['Ask me in a DM to see the actions that were asked for elsewhere.'] } : '',
    ];
  },
});
