export const EXIT = { ok: 0, failed: 1, usage: 2, waiting: 3 } as const;

export interface GlobalOptions {
  registry?: string;
  json?: boolean;
}

/** What a subcommand has to say: one JSON value, or the same in words. */
export interface Output {
  json: unknown;
  text: string;
  exitCode: number;
}
