import type { SkillStatistics, Spread, Statistics } from '../../core/base/trace.ts';
import { load } from './api.ts';
import {
  bar,
  type Child,
  durationOf,
  element,
  list,
  quiet,
  requestLink,
  searchLink,
  section,
  table,
  timeOf,
  track,
} from './dom.ts';

/** A skill that fails more often than this, or is chosen wrongly more often, is marked. */
const WORRYING = 0.1;

const percent = (share: number | null) => (share === null ? '–' : `${Math.round(share * 100)}%`);
const spread = (figures: Spread | null) => (figures ? `${figures.p10}–${figures.p90}` : '–');

const COLUMNS: Record<string, (figures: SkillStatistics) => [text: string, worrying?: boolean]> = {
  Calls: ({ calls }) => [`${calls}`],
  Failed: ({ failure_rate }) => [percent(failure_rate), (failure_rate ?? 0) > WORRYING],
  Mean: ({ mean_ms }) => [durationOf(mean_ms)],
  p95: ({ p95_ms }) => [durationOf(p95_ms)],
  Tokens: ({ token_share }) => [percent(token_share)],
  Confidence: ({ confidence }) => [spread(confidence)],
  'Right choice': ({ choice_right }) => [percent(choice_right), (choice_right ?? 1) < 1 - WORRYING],
};

export async function statisticsView(query: URLSearchParams): Promise<Child[]> {
  const figures = await load('statistics', query);
  const { requests, requests_before, never_chosen, confused, unmatched } = figures;
  const period = query.get('period') ?? '7d';
  const periods = ['24h', '7d', '30d'].map((each) =>
    element('a', { href: `#statistics?period=${each}`, ariaCurrent: each === period ? 'true' : null }, each),
  );
  return [
    element('h1', {}, 'Statistics'),
    element('nav', { ariaLabel: 'Period' }, ...periods),
    section(
      `${requests} requests, after ${requests_before} in the period before. Failures are in red.`,
      ...chartOf(figures),
    ),
    section('Skills, with the period before in grey', skillTable(figures)),
    element(
      'div',
      { className: 'columns' },
      section(
        'Often confused',
        list(
          confused.map(({ chosen, meant, count }) => `${chosen} where ${meant} was meant: ${count}`),
          'No pair.',
        ),
      ),
      section(
        `Matched nothing: ${unmatched.count}`,
        list(
          unmatched.messages.map(({ request_id, text }) => requestLink(request_id, text)),
          'Nothing to show.',
        ),
      ),
      section('Never chosen', never_chosen.join(', ') || quiet('Every skill was used.')),
    ),
  ];
}

function chartOf({ series, from, to }: Statistics): Child[] {
  const highest = Math.max(1, ...series.map(({ requests }) => requests));
  const columns = series.map(({ at, requests, failed }) =>
    element(
      'div',
      {
        className: 'column',
        title: `${timeOf(at)}: ${requests}, ${failed} failed`,
        style: { height: `${(requests / highest) * 100}%` },
      },
      element('div', { style: { height: `${(failed / (requests || 1)) * 100}%` } }),
    ),
  );
  const ariaLabel = `Requests over time: ${series.map(({ requests }) => requests).join(', ')}`;
  return [
    element('div', { className: 'chart', role: 'img', ariaLabel }, ...columns),
    element('div', { className: 'axis' }, ...[timeOf(from), `highest: ${highest}`, timeOf(to)].map(quiet)),
  ];
}

function skillTable({ skills }: Statistics): HTMLElement {
  const most = Math.max(1, ...skills.map(({ calls }) => calls));
  const rows = skills.map((each) => [
    searchLink({ skill: each.skill }, each.skill),
    track(bar(0, each.calls / most)),
    ...Object.entries(COLUMNS).map(([name, of]) => {
      const [text, worrying] = of(each);
      const figure = element('span', { className: worrying ? 'badge bad' : '' }, text);
      return element(
        'span',
        {},
        name === 'Failed' && each.failure_rate ? searchLink({ skill: each.skill, outcome: 'failed' }, figure) : figure,
        each.before.calls > 0 && quiet(` ${of(each.before)[0]}`),
      );
    }),
  ]);
  return table(['Skill', '', ...Object.keys(COLUMNS)], rows, 'No skill has run in this period.');
}
