import { visible } from '../../core/base/content.ts';
import { toCsv } from '../../core/base/csv.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { momentOf } from '../period.ts';
import { openBot, openProject } from '../project.ts';

type Filters = Partial<Record<'since' | 'until' | 'user' | 'skill' | 'event' | 'request', string>>;

export async function audit(options: GlobalOptions & Filters & { format: string }): Promise<Output> {
  const { observe } = await openBot(await openProject(options));
  const [from, to] = [await momentOf(options.since, 'starts_at'), await momentOf(options.until, 'ends_before')];
  const all = await observe.audit({
    ...(from !== undefined && { from }),
    ...(to !== undefined && { to }),
  });
  const is = (wanted: string | undefined, ...values: (string | undefined)[]) =>
    wanted === undefined || values.includes(wanted);
  const { user, skill, event, request } = options;
  const entries = all.filter(
    (each) =>
      is(user, each.requester, each.by) &&
      is(skill, each.skill) &&
      is(event, each.event) &&
      is(request, each.request_id),
  );

  const columns = ['at', 'event', 'skill', 'requester', 'by', 'request_id', 'detail'];
  const rows = entries.map((each) => [
    new Date(each.at).toISOString(),
    each.event,
    each.skill ?? '',
    each.requester,
    each.by ?? '',
    each.request_id,
    each.detail,
  ]);
  const formats: Record<string, () => string> = {
    csv: () => toCsv({ columns, rows }),
    jsonl: () => entries.map((entry) => JSON.stringify(entry)).join('\n'),
    text: () => rows.map((row) => visible(row.filter(Boolean).join('  ')).replaceAll('\n', ' ⏎ ')).join('\n'),
  };
  return { json: entries, text: formats[options.format]?.() ?? '', exitCode: EXIT.ok };
}
