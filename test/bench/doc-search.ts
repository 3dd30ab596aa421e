// doc_search through the whole bot: how often it shows the right paragraph first, how often it declines a question that
// the documents do not answer, and how its time grows with the files. FOLDER holds xquad.en.json and xquad.zh.json.
// npx jiti test/bench/doc-search.ts FOLDER [accuracy|scale]. SKILLBOT_EMBEDDINGS=off measures words alone.
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { openProject } from '../../cli/project.ts';
import { startServer } from '../../cli/server.ts';
import { BACKGROUND } from '../../core/routing/recall/background.ts';

const [folder, part] = process.argv.slice(2);
const say = (...cells) => process.stdout.write(`| ${cells.join(' | ')} |\n`);
const articlesIn = (language) => JSON.parse(readFileSync(join(folder, `xquad.${language}.json`), 'utf8')).data;
const bare = (text) => text.replace(/[\s…]/g, '');
const share = (hits) => (hits.filter(Boolean).length / hits.length).toFixed(3);
/** The even questions were used for tuning, and the odd ones were not. */
const halves = (results) =>
  [0, 1].map((half) => share(results.filter(({ at }) => at % 2 === half).map(({ ok }) => ok)));

const questionsOf = (articles) =>
  articles
    .flatMap(({ paragraphs }, article) =>
      paragraphs.flatMap(({ context, qas }) => qas.map(({ question }) => ({ question, context, article }))),
    )
    .map((each, at) => ({ ...each, at }));

const fileOf = ({ title, paragraphs }) => [
  `${title.replace(/\W/g, '_')}.md`,
  [`# ${title.replaceAll('_', ' ')}`, ...paragraphs.map(({ context }) => context)].join('\n\n'),
];

async function withBot(files, work) {
  const home = mkdtempSync(join(tmpdir(), 'skillbot-bench-'));
  const write = (name, text) => {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  };
  write('skills.registry.yaml', 'skills: { doc_search: { settings: { roots: [./docs] } } }');
  for (const [name, text] of files) write(`docs/${name}`, text);
  const { PATH, SKILLBOT_EMBEDDINGS } = process.env;
  const variables = { PATH, SKILLBOT_EMBEDDINGS, PORT: '0', LOG_LEVEL: 'error' };
  const server = await startServer(await openProject({ registry: join(home, 'skills.registry.yaml'), variables }));
  const ask = async (question) => {
    const [id, text] = [randomUUID(), `!doc_search question="${question.replace(/["“”\\]/g, ' ')}"`];
    const report = await server.core.ask({ id, user: `terminal:local`, channel: id, text });
    if (!report.data) throw new Error(report.text);
    return report.data;
  };
  try {
    await server.connected;
    const [delay, start] = [monitorEventLoopDelay({ resolution: 5 }), performance.now()];
    delay.enable();
    await ask('start');
    const firstMs = performance.now() - start;
    while ((await ask('wait')).pending > 0) await sleep(2000);
    return await work({ ask, write, firstMs, allMs: performance.now() - start, pauseMs: delay.max / 1e6 });
  } finally {
    await server.stop();
    rmSync(home, { recursive: true });
  }
}

async function accuracy(language) {
  const articles = articlesIn(language);
  const [questions, first, among, absent, offTopic] = [questionsOf(articles), [], [], [], []];
  await withBot(articles.map(fileOf), async ({ ask }) => {
    for (const { question, context, at } of questions) {
      const hits = (await ask(question)).passages.map(({ text }) => bare(context).includes(bare(text)));
      first.push({ at, ok: hits[0] });
      among.push({ at, ok: hits.includes(true) });
    }
    for (const question of BACKGROUND) offTopic.push((await ask(question)).passages.length === 0);
  });
  // Half of the articles are left out, and their questions asked.
  for (const kept of [0, 1]) {
    await withBot(articles.filter((_, at) => at % 2 === kept).map(fileOf), async ({ ask }) => {
      for (const { question, at } of questions.filter(({ article }) => article % 2 !== kept))
        absent.push({ at, ok: (await ask(question)).passages.length === 0 });
    });
  }
  say(language, ...[first, among, absent].map((results) => halves(results).join(', ')), share(offTopic));
}

/** Each file has three sentences of the articles, in a mixture of its own. */
async function scale(count) {
  const articles = articlesIn('en');
  const sentences = articles.flatMap(({ paragraphs }) =>
    paragraphs.flatMap(({ context }) => context.split(/(?<=\.) /)),
  );
  const textOf = (n) => [1, 2, 3].map((k) => sentences[(n * k + k * k * Math.floor(n / 1000 + k)) % sentences.length]);
  const files = Array.from({ length: count }, (_, n) => [`${n % 100}/${n}.md`, textOf(n).join(' ')]);
  await withBot(files, async ({ ask, write, firstMs, allMs, pauseMs }) => {
    const time = async (question) => {
      const start = performance.now();
      await ask(question);
      return performance.now() - start;
    };
    const times = [];
    for (const { question } of questionsOf(articles).filter(({ at }) => at % 4 === 0)) times.push(await time(question));
    times.sort((a, b) => a - b);
    write('docs/new.md', 'A new file.');
    const figures = [0.5, 0.95].map((rank) => times[Math.floor(times.length * rank)]);
    say(count, ...[...figures, await time('new file'), firstMs, allMs, pauseMs].map((ms) => `${ms.toFixed(1)} ms`));
  });
}

if (part !== 'scale') {
  say('Language', 'First: tuned, held out', 'Among those shown', 'Declined: article absent', 'Declined: off topic');
  for (const language of ['en', 'zh']) await accuracy(language);
}
if (part !== 'accuracy') {
  say('Files', 'Median', '95th percentile', 'After a change', 'First answer', 'All vectors', 'Longest pause');
  for (const count of [100, 10_000]) await scale(count);
}
