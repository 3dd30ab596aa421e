import { type Network, SkillError, z } from 'skillbot';
import { endpoint, type Hit, parseReply, refusalIn, statusError } from './service.ts';

const Reply = z.object({
  results: z.array(z.object({ url: z.string().nullish(), title: z.string().nullish(), content: z.string().nullish() })),
  /** Pairs of an engine and what went wrong with it. */
  unresponsive_engines: z.array(z.array(z.unknown())).default([]),
});

export async function searchSearxng(network: Network, { url }: { url: string }, query: string): Promise<Hit[]> {
  const { body } = await network
    .request({ url: endpoint(url, '/search', { q: query, format: 'json' }) })
    .catch(explain);
  const { results, unresponsive_engines } = parseReply('SearXNG', Reply, body);
  // The status is 200 even if every engine failed, which must not read as "there is nothing".
  if (results.length === 0 && unresponsive_engines.length > 0) {
    const engines = unresponsive_engines.map(([engine, fault]) => `${engine}: ${fault}`).join(', ');
    throw new SkillError('unavailable', `SearXNG found nothing, but not all its engines answered (${engines}).`);
  }
  return results.map(({ title, url, content }) => ({ title: title ?? '', url: url ?? '', snippet: content ?? '' }));
}

function explain(error: unknown): never {
  const refusal = refusalIn(error);
  if (!refusal) throw error;
  if (refusal.status !== 403) throw statusError('SearXNG', refusal.status);
  throw new SkillError(
    'permission',
    'SearXNG refuses JSON output (403): an admin must add json to search.formats in its settings.yml and restart it.',
  );
}
