// data_analyze on a million CSV rows, beside a bare papaparse pass over the same file. Each is a process of its own, so
// that its peak memory is its own. The skill runs inside the whole bot, with its code already loaded.
// npx jiti test/bench/data-analyze.ts
import { execFileSync } from 'node:child_process';
import { appendFileSync, createReadStream, mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import Papa from 'papaparse';

const ROWS = 1_000_000;
const MAX_SECONDS = 10;
const MAX_MB = 500;
const SUM = 'aggregate=sum column=amount group_by=team';
const CASES = {
  papaparse: '',
  'sum by team': `path=plain.csv ${SUM}`,
  'filter, sum, chart': `path=plain.csv ${SUM} where="day >= 2024-07-01 and units > 3" chart=bar`,
  describe: 'path=plain.csv',
  'sum by team, 1.234,56 and CRLF': `path=german.csv ${SUM}`,
};

function writeFiles(home) {
  mkdirSync(join(home, 'files'));
  writeFileSync(join(home, 'skills.registry.yaml'), 'skills: { data_analyze: { settings: { roots: [./files] } } }');
  const append = (name, rows, delimiter, newline) =>
    appendFileSync(join(home, 'files', name), Papa.unparse(rows, { delimiter, newline }) + newline);
  const german = new Intl.NumberFormat('de', { minimumFractionDigits: 2 });
  let cents = 0;
  for (let from = 0; from < ROWS; from += 10_000) {
    const rows = Array.from({ length: 10_000 }, (_, at) => {
      const id = from + at;
      const day = new Date(Date.UTC(2024, 0, 1 + (id % 366))).toISOString().slice(0, 10);
      const amount = (id * 7919) % 500_000;
      cents += amount;
      return [id, day, `team ${id % 12}`, amount / 100, id % 9, id % 5 ? `order ${id}` : `late, order ${id}`];
    });
    const header = from === 0 ? [['id', 'day', 'team', 'amount', 'units', 'note']] : [];
    append('plain.csv', [...header, ...rows.map((row) => row.with(3, row[3].toFixed(2)))], ',', '\n');
    append('german.csv', [...header, ...rows.map((row) => row.with(3, german.format(row[3])))], ';', '\r\n');
  }
  return cents;
}

async function measure(work) {
  const delay = monitorEventLoopDelay({ resolution: 5 });
  delay.enable();
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  const result = await work();
  const { user, system } = process.cpuUsage(cpu);
  const [seconds, mb] = [(performance.now() - start) / 1000, (process.resourceUsage().maxRSS * 1024) / 1e6];
  return { result, seconds, cpu: (user + system) / 1e6, mb, pauseMs: delay.max / 1e6 };
}

async function askBot(home, args) {
  const { openProject } = await import('../../cli/project.ts');
  const { startServer } = await import('../../cli/server.ts');
  const variables = { PATH: process.env.PATH, SKILLBOT_EMBEDDINGS: 'off', PORT: '0', LOG_LEVEL: 'error' };
  const server = await startServer(await openProject({ registry: join(home, 'skills.registry.yaml'), variables }));
  await server.connected;
  const ask = async (id, text) => {
    const report = await server.core.ask({ id, user: 'terminal:local', text });
    if (report.status !== 'done') throw new Error(report.text);
    return report.data.rows;
  };
  await ask(`${process.pid}-load`, '!data_analyze rows=[]');
  const figures = await measure(() => ask(`${process.pid}`, `!data_analyze ${args}`));
  await server.stop();
  return figures;
}

const barePass = (home) =>
  new Promise((complete) =>
    Papa.parse(createReadStream(join(home, 'files/plain.csv'), 'utf8'), { chunk() {}, complete }),
  );

function report() {
  const home = mkdtempSync(join(tmpdir(), 'skillbot-bench-'));
  const say = (...cells) => process.stdout.write(`| ${cells.join(' | ')} |\n`);
  try {
    const cents = writeFiles(home);
    process.stdout.write(`${ROWS} rows, ${Math.round(statSync(join(home, 'files/plain.csv')).size / 1e6)} MB\n`);
    say('Case', 'Time', 'CPU', 'Time ratio', 'CPU ratio', 'Peak memory', 'Longest pause');
    let bare;
    for (const name of Object.keys(CASES)) {
      const output = execFileSync('npx', ['jiti', process.argv[1], home, name], { encoding: 'utf8' });
      const { result, seconds, cpu, mb, pauseMs } = JSON.parse(output);
      bare ??= { seconds, cpu };
      const total = name.startsWith('sum') ? result.reduce((all, { sum }) => all + Math.round(sum * 100), 0) : cents;
      if (total !== cents) throw new Error(`${name} gave ${total} cents, not ${cents}`);
      const ratios = [seconds / bare.seconds, cpu / bare.cpu].map((ratio) => `${ratio.toFixed(1)}×`);
      say(
        name,
        `${seconds.toFixed(1)} s`,
        `${cpu.toFixed(1)} s`,
        ...ratios,
        `${mb.toFixed()} MB`,
        `${pauseMs.toFixed()} ms`,
      );
      if (seconds > MAX_SECONDS || mb > MAX_MB) process.exitCode = 1;
    }
  } finally {
    rmSync(home, { recursive: true });
  }
}

const [home, name] = process.argv.slice(2);
if (!home) report();
else
  process.stdout.write(JSON.stringify(await (CASES[name] ? askBot(home, CASES[name]) : measure(() => barePass(home)))));
