import { type Logger, pino } from 'pino';
import { z } from 'zod';
import type { Secrets } from '../core/policy/secrets.ts';

const Entry = z.looseObject({ level: z.string(), msg: z.string().default('') });

/** JSON lines for a server, and plain sentences where a person is reading along. Secrets are masked in both. */
export function createLog(
  level: string,
  style: 'json' | 'plain',
  secrets: Secrets,
  output: { write(text: string): unknown },
): Logger {
  const write = (line: string) => {
    if (style === 'json' && secrets.mask(line) === line) return void output.write(line);
    const entry = secrets.mask(Entry.parse(JSON.parse(line)));
    const stack = z.object({ stack: z.string() }).safeParse(entry.err).data?.stack;
    output.write(
      `${style === 'json' ? JSON.stringify(entry) : `${entry.level}: ${entry.msg}${stack ? `\n${stack}` : ''}`}\n`,
    );
  };
  return pino({ level, base: null, formatters: { level: (label) => ({ level: label }) } }, { write });
}
