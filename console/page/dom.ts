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
  const row = (tag: 'th' | 'td', cells: Child[]) => element('tr', {}, ...cells.map((cell) => element(tag, {}, cell)));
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

export function form(
  label: string,
  action: string,
  input: Partial<Pick<HTMLInputElement, 'type' | 'value'>>,
  submit: (text: string) => void,
): HTMLElement {
  const field = element('input', { ...input, placeholder: label, ariaLabel: label });
  const onsubmit = (event: Event) => {
    event.preventDefault();
    submit(field.value);
  };
  return element('form', { onsubmit }, field, element('button', {}, action));
}

export function toneOf(state: string): string {
  if (/^(done|sure)$/.test(state)) return 'good';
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

export const requestLink = (id: string, text: string) =>
  element('a', { href: `#request?${new URLSearchParams({ id })}` }, text || '(empty)');
export const timeOf = (at: number) =>
  new Date(at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function durationOf(ms: number | null): string {
  if (ms === null) return '–';
  return ms < 1000 ? `${ms} ms` : ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}
