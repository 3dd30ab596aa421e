/** Follows no redirect, since Slack answers a token that may not read files with its login page. */
export async function fetchFile(
  url: string,
  headers: Record<string, string>,
  signal: AbortSignal,
): Promise<AsyncIterable<Uint8Array>> {
  const response = await fetch(url, { headers, signal, redirect: 'manual' });
  if (response.status !== 200 || !response.body) throw new Error(`the platform answered ${response.status}`);
  return response.body;
}
