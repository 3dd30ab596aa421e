const MAX_REDIRECTS = 3;

/** Follows only the redirects that `mayFollow` allows: Slack answers a token that may not read files with its login page. */
export async function fetchFile(
  url: URL,
  headers: Record<string, string>,
  signal: AbortSignal,
  mayFollow = (_next: URL) => false,
): Promise<AsyncIterable<Uint8Array>> {
  for (let at = url, redirects = 0; ; redirects++) {
    const response = await fetch(at, { headers, signal, redirect: 'manual' });
    if (response.status === 200 && response.body) return response.body;
    await response.body?.cancel();
    const location = response.headers.get('location');
    const next = location && URL.parse(location, at.href);
    if (!next || !mayFollow(next) || redirects === MAX_REDIRECTS)
      throw new Error(`the platform answered ${response.status}`);
    at = next;
  }
}
