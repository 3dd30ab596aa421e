import type { Logger } from 'pino';
import type { OnProgress } from '../core/base/progress.ts';

const WIDTH = 24;

/** A bar on a terminal, which is wiped at the end. Elsewhere, a log line at every quarter. */
export function progressBar(log: Logger, stream: NodeJS.WriteStream = process.stderr): OnProgress {
  let shown = '';
  return ({ label, done, total }) => {
    const share = Math.min(done / total, 1);
    const step = stream.isTTY ? 1 : 25;
    const text = `${Math.floor((share * 100) / step) * step}% ${label}`;
    if (text === shown) return;
    shown = text;
    if (!stream.isTTY) return log.info(text);
    const bar = '█'.repeat(Math.round(share * WIDTH)).padEnd(WIDTH, '░');
    stream.write(`\r\u001b[K${share < 1 ? `${bar} ${text}`.slice(0, (stream.columns || 80) - 1) : ''}`);
  };
}
