import { keepToken, NeedsToken } from './api.ts';
import { type Child, element, field, form, section } from './dom.ts';
import { pendingView } from './pending.ts';
import { requestsView } from './requests.ts';
import { routeView } from './routing.ts';
import { statisticsView } from './statistics.ts';
import { requestView } from './waterfall.ts';

const VIEWS = new Map(
  Object.entries({ request: requestView, pending: pendingView, statistics: statisticsView, route: routeView }),
);

async function show(): Promise<void> {
  const { hash } = location;
  if (hash.startsWith('#token=')) {
    keepToken(hash.slice('#token='.length));
    return location.replace('#requests');
  }
  const [name = '', query] = hash.slice(1).split('?');
  const view = VIEWS.get(name) ?? requestsView;
  const content = await view(new URLSearchParams(query)).catch(explain);
  if (hash !== location.hash) return;
  const current = VIEWS.has(name) && name !== 'request' ? `#${name}` : '#requests';
  for (const link of document.querySelectorAll('header a'))
    link.ariaCurrent = link.getAttribute('href') === current ? 'page' : null;
  const main = document.querySelector('main');
  main?.replaceChildren(...content.flatMap((child) => child || []));
  (main?.querySelector('input') ?? main)?.focus();
}

function explain(error: Error): Child[] {
  if (!(error instanceof NeedsToken)) return [section('', error.message)];
  const signIn = (values: URLSearchParams) => {
    keepToken(values.get('token') ?? '');
    void show();
  };
  const hint = sessionStorage.getItem('token')
    ? 'That token was not accepted.'
    : 'The token is SKILLBOT_CONSOLE_TOKEN.';
  return [
    element('h1', {}, 'Sign in'),
    element('p', { className: 'quiet' }, hint),
    form('Open', [field('token', 'Token', { type: 'password' })], signIn),
  ];
}

addEventListener('hashchange', show);
await show();
