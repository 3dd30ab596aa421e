import { serve } from './loopback.ts';

export const BRAVE_KEY = 'brave-test-key-42';

/** SearXNG's search API, mounted below /searx. `pages` are `{ title, url, snippet }`. */
export async function startSearxng(pages) {
  const state = { pages, formats: ['html', 'json'], unresponsive: [] };
  const http = await serve(({ path, query }) => {
    const { q, format = 'html' } = Object.fromEntries(new URLSearchParams(query));
    if (path !== '/searx/search') return { status: 404, text: '<h1>Page not found</h1>' };
    if (!state.formats.includes(format)) return { status: 403, text: '<h1>Forbidden</h1>' };
    if (format === 'html') return { text: '<!DOCTYPE html>' };
    const results = state.pages.map(({ title, url, snippet }) => ({
      url,
      title,
      content: snippet,
      engine: 'wikipedia',
    }));
    const extras = { answers: [], corrections: [], infoboxes: [], suggestions: [] };
    return { json: { query: q, results, ...extras, unresponsive_engines: state.unresponsive } };
  });
  return Object.assign(state, http, { settings: { provider: 'searxng', url: `${http.url}/searx/` } });
}

/** Brave's Web Search API. */
export async function startBrave(pages) {
  const state = { pages };
  const refuse = (code, detail) => ({
    status: 422,
    json: { type: 'ErrorResponse', error: { status: 422, code, detail } },
  });
  const http = await serve(({ path, query, headers }) => {
    const { q, count = 20 } = Object.fromEntries(new URLSearchParams(query));
    if (path !== '/res/v1/web/search') return { status: 404 };
    if (headers['x-subscription-token'] !== BRAVE_KEY) return refuse('SUBSCRIPTION_TOKEN_INVALID', 'Bad token');
    if (!q || q.length > 400 || count > 20) return refuse('VALIDATION', 'Bad parameter');
    const results = state.pages
      .slice(0, count)
      .map(({ title, url, snippet }) => ({ type: 'search_result', title, url, description: snippet }));
    const web = results.length > 0 ? { web: { type: 'search', results } } : {};
    return { json: { type: 'search', query: { original: q }, ...web } };
  });
  return Object.assign(state, http, { settings: { provider: 'brave', url: http.url, key: '${secrets.BRAVE_KEY}' } });
}
