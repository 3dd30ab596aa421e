// The values of options. They stand apart so that a command's code is loaded only when it runs.

/** A gateway takes messages and clicks in, and stores them. A worker advances what is stored, and posts. */
export const ROLES = ['both', 'gateway', 'worker'] as const;
export type Role = (typeof ROLES)[number];

/** The bodies that a new skill can have. */
export const KINDS = ['typescript', 'http', 'command', 'python', 'node', 'chain', 'agent'];

/** Whether the command line is `start`, which lasts, and not one of the brief commands. */
export const isServer = (argv: string[]) =>
  argv.find((word, at) => at > 1 && !word.startsWith('-') && argv[at - 1] !== '--registry') === 'start';
