import './zod-mode.ts';
import { createRequire } from 'node:module';
import { Command, CommanderError, Option } from 'commander';
import { z } from 'zod';
import { ConfigError, reasonOf } from '../core/base/errors.ts';
import { AuditEntry } from '../core/request/audit.ts';
import { KINDS, ROLES } from './choices.ts';
import { answer, ask, cancel } from './commands/requests.ts';
import { EXIT, type GlobalOptions, type Output } from './output.ts';

const { version } = z.object({ version: z.string() }).parse(createRequire(import.meta.url)('../../package.json'));

let output: Output | undefined;

const program = new Command('skillbot')
  .description('A bot that picks a skill, asks for approval and runs it once')
  .version(version)
  .option('--registry <file>', 'the registry (default: skills.registry.yaml in this folder)')
  .option('--json', 'print one JSON value')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

function subcommand(usage: string, description: string, run: (command: Command) => Promise<Output | undefined>) {
  const command = program.command(usage).description(description);
  return command.action(async () => {
    output = await run(command);
  });
}

const first = (command: Command) => command.args[0] ?? '';
const user = ['--user <name>', 'act as terminal:NAME', 'local'] as const;

subcommand('start', 'connect each platform that has a token, or open the terminal chat', async (command) =>
  (await import('./commands/start.ts')).start(command.optsWithGlobals()),
).addOption(new Option('--role <role>', 'take messages in, work on them, or both').choices(ROLES).default('both'));
subcommand('ask <text...>', 'send one message, and wait until it ends or needs a person', (command) =>
  ask(command.args.join(' '), command.optsWithGlobals()),
)
  .option(...user)
  .option('--thread <id>', 'the conversation that it belongs to')
  .option('--request-id <id>', 'makes a repeat harmless: it only reports')
  .option('--attach <file>', 'send a file with it', (path: string, paths: string[] = []) => [...paths, path]);
subcommand('answer <question> <value...>', 'answer a question, and wait likewise', (command) =>
  answer(first(command), command.args.slice(1).join(' '), command.optsWithGlobals()),
).option(...user);
subcommand('cancel <request>', 'withdraw or stop a request', (command) =>
  cancel(first(command), command.optsWithGlobals()),
);
subcommand('eval', "score routing on the skills' own cases, or on a data set", async (command) =>
  (await import('./commands/eval.ts')).evaluate(command.optsWithGlobals()),
)
  .option('--skills <file>', 'a JSON list of {name, group, description, examples}')
  .option('--cases <file>', 'one {text, skill} per line, with null for out of scope')
  .option('--examples <n>', 'use only the first n examples of each skill')
  .option('--sample <n>', 'use a seeded sample of n cases')
  .option('--min <bound...>', 'fail below this accuracy, or below measure=value');
subcommand('picks [accept|drop] [ids...]', 'list, accept or drop the skills that people picked', async (command) =>
  (await import('./commands/picks.ts')).picks(command.args, command.optsWithGlobals()),
).addOption(new Option('--as <kind>', 'what accepted picks become').choices(['examples', 'cases']).default('examples'));
subcommand('trace [request]', 'draw what happened to a request, and why', async (command) =>
  (await import('./commands/trace.ts')).trace(command.args[0], command.optsWithGlobals()),
).option('--thread <id>', 'every request of this thread, or of the thread of this request');
subcommand('replay [requests...]', "run recorded requests against today's skills, with no effects", async (command) =>
  (await import('./commands/replay.ts')).replay(command.args, command.optsWithGlobals()),
)
  .option('--since <time>', 'the requests since then, such as 1d')
  .option('--save-case [skill]', 'save them as routing cases instead');
subcommand('stats', 'figures for each skill, beside the period before', async (command) =>
  (await import('./commands/stats.ts')).stats(command.optsWithGlobals()),
).option('--period <length>', 'such as 24h', '7d');
subcommand('audit', 'list who asked, who decided and what ran', async (command) =>
  (await import('./commands/audit.ts')).audit(command.optsWithGlobals()),
)
  .option('--since <time>', 'such as 7d or 2027-01-31')
  .option('--until <time>')
  .option('--user <id>', 'who asked or decided')
  .option('--skill <name>')
  .option('--request <id>')
  .addOption(new Option('--event <kind>').choices(AuditEntry.shape.event.options))
  .addOption(new Option('--format <format>').choices(['text', 'csv', 'jsonl']).default('text'));
subcommand('console', 'serve the console without the bot', async (command) =>
  (await import('./commands/console.ts')).consoleCommand(command.optsWithGlobals()),
);
subcommand('new <name>', 'add a skill, with a test', async (command) =>
  (await import('./commands/new.ts')).scaffold(first(command), command.optsWithGlobals()),
)
  .addOption(new Option('--kind <kind>', 'its body').choices(KINDS).default(KINDS[0]))
  .option('--group <group>', 'the folder that it goes in', 'team');
subcommand('check', 'validate every file, and find what makes routing fail', async (command) =>
  (await import('./commands/check.ts')).check(command.optsWithGlobals()),
).option('--strict', 'fail on warnings too');
subcommand('test [names...]', "run your skills' tests", async (command) =>
  (await import('./commands/test.ts')).test(command.args, command.optsWithGlobals()),
);
subcommand('init', 'write a working project in this folder', async (command) =>
  (await import('./commands/init.ts')).init(command.optsWithGlobals()),
)
  .option('--yes', 'ask nothing')
  .option('--admin <id...>', 'the first admins, such as slack:U01LEAD');
subcommand('doctor', 'test the tokens, the scopes and each server that is set up', async (command) =>
  (await import('./commands/doctor.ts')).doctor(command.optsWithGlobals()),
);
subcommand('backup <file>', 'copy the embedded store, also while the bot runs', async (command) =>
  (await import('./commands/backup.ts')).backup(first(command), command.optsWithGlobals()),
);
subcommand('restore [file]', 'put a backup in place, so that nothing in it runs again', async (command) =>
  (await import('./commands/backup.ts')).restore(command.args[0], command.optsWithGlobals()),
);
subcommand('manifest <slack|discord>', "print Slack's app manifest, or Discord's invite link", async (command) =>
  (await import('./commands/manifest.ts')).manifest(first(command), command.optsWithGlobals()),
).option('--url <address>', 'where Slack reaches /slack/events, in place of Socket Mode');

// The joined file is CommonJS, which cannot await here.
void run();

async function run(): Promise<void> {
  let exitCode: number;
  try {
    await program.parseAsync();
    exitCode = output?.exitCode ?? EXIT.ok;
  } catch (error) {
    const expected = error instanceof ConfigError || error instanceof CommanderError;
    const message = expected ? error.message : reasonOf(error);
    exitCode = error instanceof CommanderError && error.exitCode === 0 ? EXIT.ok : expected ? EXIT.usage : EXIT.failed;
    // Commander has printed its own.
    if (!(error instanceof CommanderError)) process.stderr.write(`${message}\n`);
    if (exitCode !== EXIT.ok) output = { json: { error: message }, text: '', exitCode };
  }
  const printed = program.opts<GlobalOptions>().json && output ? JSON.stringify(output.json) : output?.text;
  // An explicit exit, because a skill that timed out may still hold the event loop. Pipes are flushed first.
  process.stderr.write('', () => process.stdout.write(printed ? `${printed}\n` : '', () => process.exit(exitCode)));
}
