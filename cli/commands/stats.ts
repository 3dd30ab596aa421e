import { type Part, plainText, visible } from '../../core/base/content.ts';
import type { SkillStatistics, Spread, Statistics } from '../../core/base/trace.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { periodOf } from '../period.ts';
import { openBot, openProject } from '../project.ts';

export async function stats(options: GlobalOptions & { period: string }): Promise<Output> {
  const figures = await (await openBot(await openProject(options))).observe.statistics(periodOf(options.period));
  return { json: figures, text: visible(plainText(describe(figures, options.period))), exitCode: EXIT.ok };
}

const percent = (share: number | null) => (share === null ? '-' : `${Math.round(share * 100)}%`);
const spread = (figures: Spread | null) => (figures ? `${figures.p10}–${figures.p90}` : '-');

const COLUMNS: Record<string, (figures: SkillStatistics) => string | number> = {
  calls: ({ calls }) => calls,
  failed: ({ failure_rate }) => percent(failure_rate),
  'mean ms': ({ mean_ms }) => mean_ms ?? '-',
  'p95 ms': ({ p95_ms }) => p95_ms ?? '-',
  tokens: ({ token_share }) => percent(token_share),
  confidence: ({ confidence }) => spread(confidence),
  score: ({ routing_score }) => spread(routing_score),
  'right choice': ({ choice_right }) => percent(choice_right),
};

function describe(
  { requests, requests_before, skills, never_chosen, confused, unmatched }: Statistics,
  period: string,
): Part[] {
  const cell = (of: (typeof COLUMNS)[string], each: Statistics['skills'][number]) =>
    `${of(each)}${each.before.calls > 0 ? ` (${of(each.before)})` : ''}`;
  const rows = skills.map((each) => [each.skill, ...Object.values(COLUMNS).map((of) => cell(of, each))]);
  const section = (heading: string, lines: string[]) =>
    lines.length > 0 ? ['', heading, ...lines.map((text) => `  ${text}`)] : [];
  return [
    `${requests} requests in the last ${period}. In brackets, the ${period} before: ${requests_before} requests.`,
    ...(rows.length > 0 ? ['', { table: { columns: ['skill', ...Object.keys(COLUMNS)], rows } }] : []),
    ...section('Never chosen:', never_chosen.length > 0 ? [never_chosen.join(', ')] : []),
    ...section(
      'Often confused:',
      confused.map(({ chosen, meant, count }) => `${chosen} where ${meant} was meant: ${count}`),
    ),
    ...section(
      `Matched nothing: ${unmatched.count}, lately`,
      unmatched.messages.map(({ text }) => text.replaceAll('\n', ' ')),
    ),
  ];
}
