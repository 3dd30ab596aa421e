import { defineSkill, type Part, SkillError, z } from 'skillbot';
import { searchBrave } from './brave.ts';
import { plain } from './plain.ts';
import { searchSearxng } from './searxng.ts';
import { Hit } from './service.ts';
import settings from './settings.ts';

const MAX_TITLE_LENGTH = 150;
const MAX_SNIPPET_LENGTH = 300;
const COUNT_ADVICE = 'give a whole number from 1 to 20';

export default defineSkill({
  input: z.object({
    // Brave's limits, kept for both services.
    query: z
      .string()
      .trim()
      .min(1, 'say what to search for')
      .max(400, 'use at most 400 characters')
      .refine((query) => query.split(/\s+/).length <= 50, 'use at most 50 words')
      .describe('the words to search for'),
    count: z
      .int(COUNT_ADVICE)
      .min(1, COUNT_ADVICE)
      .max(20, COUNT_ADVICE)
      .default(5)
      .describe('how many results to show, if the message says'),
  }),
  output: z.object({ results: z.array(Hit) }),
  settings,
  async run({ query, count }, { settings, network }) {
    if (!settings.provider) throw new SkillError('unavailable', 'No search service is set.');
    const hits = await (settings.provider === 'brave'
      ? searchBrave(network, settings, query, count)
      : searchSearxng(network, settings, query));
    const pages = hits.filter(({ url }) => /^https?:\/\//i.test(url) && URL.canParse(url)).slice(0, count);
    return {
      results: pages.map(({ title, url, snippet }) => ({
        title: plain(title, MAX_TITLE_LENGTH) || new URL(url).host,
        url: new URL(url).href,
        snippet: plain(snippet, MAX_SNIPPET_LENGTH),
      })),
    };
  },
  reply({ results }, { query }) {
    if (results.length === 0) return `Nothing was found for “${query}”.`;
    return results.flatMap(({ title, url, snippet }, index): Part[] => [
      { line: [`${index + 1}. `, { strong: title }] },
      `${url}\n${snippet}`.trim(),
    ]);
  },
});
