import type { TraceStep } from '../../core/base/trace.ts';

export type Child = Node | string | false | null | undefined;

/** Text only ever becomes a text node. The page's policy forbids setting HTML at all. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], 'style'>> & { style?: Partial<CSSStyleDeclaration> },
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const { style, ...rest } = properties;
  const node = Object.assign(document.createElement(tag), rest);
  Object.assign(node.style, style);
  node.append(...children.flatMap((child) => child || []));
  return node;
}

export const quiet = (text: string) => element('span', { className: 'quiet' }, text);
export const section = (title: string, ...children: Child[]) =>
  element('section', {}, title && element('h2', {}, title), ...children);
export const list = (items: Child[], otherwise: string) =>
  items.length > 0 ? element('ul', {}, ...items.map((item) => element('li', {}, item))) : quiet(otherwise);

export function table(columns: string[], rows: Child[][], otherwise: string): HTMLElement {
  // On a narrow screen a row is a list, and each cell shows its column's name.
  const row = (tag: 'th' | 'td', cells: Child[]) =>
    element(
      'tr',
      {},
      ...cells.map((cell, at) => {
        const node = element(tag, {}, cell);
        node.dataset.label = columns[at] ?? '';
        return node;
      }),
    );
  if (rows.length === 0) return quiet(otherwise);
  return element(
    'table',
    {},
    element('thead', {}, row('th', columns)),
    element('tbody', {}, ...rows.map((cells) => row('td', cells))),
  );
}

export function facts(pairs: [name: string, value: Child][]): HTMLElement {
  return element(
    'dl',
    {},
    ...pairs.flatMap(([name, value]) => (value ? [element('dt', {}, name), element('dd', {}, value)] : [])),
  );
}

export const field = (name: string, label: string, input: Partial<Pick<HTMLInputElement, 'type' | 'value'>> = {}) =>
  element('input', { ...input, name, placeholder: label, ariaLabel: label });

/** The first field has a line to itself, with the button. `submit` gets the fields that are not empty. */
export function form(
  action: string,
  [first, ...others]: (HTMLInputElement | HTMLSelectElement)[],
  submit: (values: URLSearchParams) => void,
): HTMLElement {
  const onsubmit = (event: Event) => {
    event.preventDefault();
    submit(
      new URLSearchParams([first ?? [], others].flat().flatMap(({ name, value }) => (value ? [[name, value]] : []))),
    );
  };
  const more = others.length > 0 && element('div', { className: 'filters' }, ...others);
  return element('form', { onsubmit }, first, element('button', {}, action), more);
}

export function toneOf(state: string): string {
  if (/^(done|sure|would_run)$/.test(state)) return 'good';
  return /^(failed|unknown|refused|denied)$/.test(state)
    ? 'bad'
    : /^(needs_|waiting|running|partial|unsure)/.test(state)
      ? 'wait'
      : '';
}

export const badge = (state: string) =>
  element('span', { className: `badge ${toneOf(state)}` }, state.replace('_', ' '));

/** A stretch of a track, given as shares of it. */
export const bar = (start: number, length: number, tone = '') =>
  element('span', {
    className: `bar ${tone}`,
    style: { left: `${Math.min(start, 0.995) * 100}%`, width: `${length * 100}%` },
  });
export const track = (...bars: HTMLElement[]) => element('span', { className: 'track', ariaHidden: 'true' }, ...bars);

const MAX_TITLE_LENGTH = 140;

export function titleOf(text: string): string {
  const characters = [...text.replace(/\s+/g, ' ').trim()];
  return characters.length > MAX_TITLE_LENGTH
    ? `${characters.slice(0, MAX_TITLE_LENGTH).join('')}…`
    : characters.join('') || '(empty)';
}

export const requestLink = (id: string, text: string) =>
  element('a', { href: `#request?${new URLSearchParams({ id })}` }, titleOf(text));
export const searchLink = (filters: Record<string, string>, ...children: Child[]) =>
  element('a', { href: `#requests?${new URLSearchParams(filters)}` }, ...children);
export const timeOf = (at: number) =>
  new Date(at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function durationOf(ms: number | null): string {
  if (ms === null) return '–';
  return ms < 1000 ? `${ms} ms` : ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

export const ruleOf = ({ effect, allow, approval }: NonNullable<TraceStep['call']>) =>
  `${effect}, open to ${allow.join(' or ')}${approval ? `, approval by ${approval}` : ''}`;
