// JavaScript, since Node 20 starts a thread from nothing else.
import { parentPort } from 'node:worker_threads';
import { format } from 'prettier';

parentPort.on('message', async ({ code, parser }) => {
  // Unlike Prettier's command, format() looks for no config, ignore file or plug-in.
  const answer = await format(code, { parser }).then(
    (formatted) => ({ formatted }),
    (error) => ({ fault: String(error.message), line: (error.loc?.start ?? error.loc)?.line }),
  );
  parentPort.postMessage(answer);
});
