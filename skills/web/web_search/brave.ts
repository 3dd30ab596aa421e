import { type Network, SkillError, z } from 'skillbot';
import { endpoint, type Hit, parseReply, refusalIn, statusError } from './service.ts';

const Result = z.object({ title: z.string(), url: z.string(), description: z.string().nullish() });
/** `web` is left out when nothing is found. */
const Reply = z.object({ type: z.literal('search'), web: z.object({ results: z.array(Result) }).nullish() });
/** Comes with the status 422, as a bad parameter does. */
const BadKey = z.object({ error: z.object({ code: z.literal('SUBSCRIPTION_TOKEN_INVALID') }) });

export async function searchBrave(
  network: Network,
  { url, key }: { url: string; key: string },
  query: string,
  count: number,
): Promise<Hit[]> {
  const parameters = { q: query, count: `${count}`, result_filter: 'web', text_decorations: 'false' };
  const headers = { Accept: 'application/json', 'X-Subscription-Token': key };
  const { body } = await network
    .request({ url: endpoint(url, '/res/v1/web/search', parameters), headers })
    .catch(explain);
  const results = parseReply('Brave Search', Reply, body).web?.results ?? [];
  return results.map(({ title, url, description }) => ({ title, url, snippet: description ?? '' }));
}

function explain(error: unknown): never {
  const refusal = refusalIn(error);
  if (!refusal) throw error;
  if ([401, 403].includes(refusal.status) || BadKey.safeParse(refusal.body).success)
    throw new SkillError('permission', 'Brave Search refused the API key, so an admin should check settings.key.');
  throw statusError('Brave Search', refusal.status);
}
