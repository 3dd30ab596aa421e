// JavaScript, since Node 20 starts a thread from nothing else.
import { parentPort, workerData } from 'node:worker_threads';
import { format } from 'prettier';

// Unlike Prettier's command, format() looks for no config, ignore file or plug-in.
const answer = await format(workerData.code, { parser: workerData.parser }).then(
  (formatted) => ({ formatted }),
  (error) => ({ fault: String(error.message), line: (error.loc?.start ?? error.loc)?.line }),
);
parentPort.postMessage(answer);
