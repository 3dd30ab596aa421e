import { describe, expect, test } from 'vitest';
import { BRAVE_KEY, startBrave, startSearxng } from '../stand-ins/search.ts';
import { startBot } from '../support/bot.ts';
import { makeProject } from '../support/project.ts';

const PAGES = [
  {
    title: 'Vec<String> &amp; friends',
    url: 'https://example.com/vec',
    snippet: 'It&#x27;s <strong>a <b>list</b></strong>,\n not &lt;b&gt;bold&lt;/b&gt;',
  },
  { title: '', url: 'https://example.com/bare' },
  { title: 'No page', url: 'magnet:?xt=1', snippet: '' },
  { title: 'Long', url: 'https://example.com/long', snippet: 'word '.repeat(200) },
];

async function setUp(start, key = BRAVE_KEY) {
  const service = await start(PAGES);
  const project = makeProject({ skills: { web_search: { settings: service.settings } } });
  return { service, bot: await startBot(project, { BRAVE_KEY: key }) };
}

describe.each([
  ['SearXNG', startSearxng],
  ['Brave Search', startBrave],
])('%s', (name, start) => {
  test('lists web pages as plain text, and says when there are none', async () => {
    const { service, bot } = await setUp(start);
    const { data, text } = await bot.ask('search the web for c++ & 你好 #1');
    expect(new URLSearchParams(service.requests[0].query).get('q')).toBe('c++ & 你好 #1');
    expect(data.results).toEqual([
      { title: 'Vec<String> & friends', url: 'https://example.com/vec', snippet: "It's a list, not <b>bold</b>" },
      { title: 'example.com', url: 'https://example.com/bare', snippet: '' },
      { title: 'Long', url: 'https://example.com/long', snippet: expect.stringMatching(/^.{299}…$/) },
    ]);
    expect(text).toContain('1. Vec<String> & friends\nhttps://example.com/vec\n');
    expect((await bot.ask('!web_search lists count=1')).data.results).toHaveLength(1);
    service.pages = [];
    expect(await bot.ask('look up zzz online')).toMatchObject({ status: 'done', text: 'Nothing was found for “zzz”.' });
  });

  test('a failure is one sentence, without the service’s page', async () => {
    const { service, bot } = await setUp(start);
    for (const [response, words] of [
      [{ status: 429, text: '<html>' }, `${name} is limiting requests`],
      [{ status: 502, text: '<html>' }, `${name} answered 502`],
      [{ status: 200, text: '<html>' }, 'check settings.url'],
      [{ status: 200, json: {} }, 'check settings.url'],
    ]) {
      // A read that meets an outage is tried three times.
      for (let tries = response.status === 200 ? 1 : 3; tries > 0; tries--) service.fail(/GET/, response);
      const { status, text } = await bot.ask('!web_search lists');
      expect([status, text]).toEqual(['failed', expect.stringContaining(words)]);
      expect(text).not.toContain('<html>');
    }
  });
});

test('SearXNG without JSON output, or without working engines, is explained', async () => {
  const { service, bot } = await setUp(startSearxng);
  Object.assign(service, { pages: [], unresponsive: [['wikipedia', 'timeout']] });
  expect(await bot.ask('!web_search x')).toMatchObject({
    status: 'failed',
    text: expect.stringContaining('wikipedia: timeout'),
  });
  service.formats = ['html'];
  expect((await bot.ask('!web_search x')).text).toContain('add json to search.formats in its settings.yml');
});

test('a wrong key is named and never shown, and a bad query is never sent', async () => {
  const { service, bot } = await setUp(startBrave, 'wrong-test-key-17');
  for (const line of ['', '" "', 'x'.repeat(401), 'x '.repeat(51), 'x count=0', 'x count=many'])
    expect((await bot.ask(`!web_search ${line}`)).status, line).toBe('needs_input');
  expect(service.requests).toEqual([]);
  const report = await bot.ask('!web_search x');
  expect(report.text).toContain('refused the API key');
  expect(JSON.stringify([report, bot.logs])).not.toContain('wrong-test-key-17');
});

test('is not offered until it is set up', async () => {
  const bot = await startBot(makeProject());
  expect(bot.core.catalog.problems).toEqual([]);
  expect(bot.core.catalog.withheld.get('web_search')).toContain('settings.provider');
});
