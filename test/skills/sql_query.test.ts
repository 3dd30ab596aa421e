import { copyFileSync, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { freePort } from '../stand-ins/loopback.ts';
import { startBot } from '../support/bot.ts';
import { startPostgres } from '../support/postgres.ts';
import { makeProject } from '../support/project.ts';

const NOTES = `CREATE TABLE notes (id integer, body text); INSERT INTO notes VALUES (1, 'a;b'), (2, NULL), (3, 'c');
  CREATE TABLE tags (id integer);`;
const ENDLESS = 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)';

async function setUp(settings, env = {}) {
  const project = makeProject({ skills: { sql_query: { settings } } }, { 'text.db': 'This is no database at all.' });
  const database = new Database(join(project.home, 'my #1.db'));
  database.exec(`PRAGMA journal_mode = WAL; ${NOTES}`);
  const bot = await startBot(project, env);
  const ask = (query, rest = '') => bot.ask(`!sql_query query="${query.replace(/["\\]/g, '\\$&')}" ${rest}`);
  return { project, database, bot, ask };
}

/** What both engines promise. `open` takes settings. */
function contract(open) {
  test('gives records and a table, with every digit and every column', async () => {
    const { ask } = await open();
    expect(await ask("SELECT id, body FROM notes WHERE body = 'a;b' OR id = 2 ORDER BY id; -- both")).toMatchObject({
      status: 'done',
      text: 'id  body\n--  ----\n 1  a;b\n 2',
      data: { rows: [{ id: 1 }, { id: 2, body: null }], truncated: false },
    });
    const { data } = await ask('SELECT 9007199254740993 AS id, 2 AS id, 3 AS id_2, $2 AS b, $1 AS a', 'params=x,y');
    expect(data.rows).toEqual([{ id: '9007199254740993', id_3: 2, id_2: 3, b: 'y', a: 'x' }]);
    expect((await ask('SELECT * FROM tags')).text).toBe('The query gave no rows.');
  });

  test('says what is wrong with a query', async () => {
    const { ask } = await open();
    expect((await ask('SELECT * FROM note')).text).toContain('the tables are notes, tags');
    expect((await ask('SELECT FROM WHERE')).text).toContain('syntax error');
    expect((await ask('SELECT id FROM notes WHERE id = $1')).status).toBe('failed');
    expect((await ask('')).status).toBe('needs_input');
  });

  test('changes nothing, and takes one statement', async () => {
    const { ask, project } = await open();
    for (const query of [
      'WITH old AS (SELECT 7 AS id) DELETE FROM notes',
      'WITH old AS (SELECT 7 AS id) DELETE FROM notes RETURNING id',
    ]) {
      expect(await ask(query)).toMatchObject({ status: 'refused', text: expect.stringContaining('database refused') });
    }
    expect((await ask('SELECT 1; DELETE FROM notes')).text).toBe('Send one statement at a time.');
    const file = join(project.home, 'copy.db');
    for (const query of [
      `ATTACH '${file}' AS other`,
      `/* SELECT */ VACUUM INTO '${file}'`,
      `COPY notes TO '${file}'`,
      'PRAGMA query_only = 0',
      'SET transaction_read_only = off',
      '-- nothing',
    ]) {
      expect((await ask(query)).status, query).toBe('refused');
    }
    expect(existsSync(file)).toBe(false);
    expect((await ask('SELECT count(*) AS n FROM notes')).data.rows).toEqual([{ n: 3 }]);
  });

  test('stops at the row limit, and says so only if there was more', async () => {
    const { ask } = await open({ max_rows: 3 });
    expect(await ask(`${ENDLESS} SELECT i FROM n`)).toMatchObject({
      status: 'partial',
      data: { rows: [{ i: 1 }, { i: 2 }, { i: 3 }], truncated: true },
      text: expect.stringContaining('the first 3 rows, and the query has more'),
    });
    expect((await ask('SELECT id FROM notes')).status).toBe('done');
  });

  test('ends a query at the time limit', async () => {
    const { ask } = await open({ max_seconds: 0.2 });
    expect((await ask(`${ENDLESS} SELECT count(*) FROM n`)).text).toContain('ended after 0.2 s');
  });
}

describe('SQLite', () => {
  const open = (settings) => setUp({ databases: { app: 'my #1.db' }, ...settings });
  contract(open);

  test('binds each kind of value, and refuses a result that is too large', async () => {
    const { ask } = await open();
    const { data } = await ask("SELECT typeof(?) AS a, ? AS b, ? AS c, x'00ff' AS d", 'params=[7,true,null]');
    expect(data.rows).toEqual([{ a: 'integer', b: 1, c: null, d: '\\x00ff' }]);
    expect((await ask('SELECT zeroblob(3000000)')).text).toContain('over 4 MB');
    expect((await ask("SELECT CAST(x'ff' AS text)")).text).toContain('not UTF-8');
  });

  test('keeps the driver’s file functions out of reach', async () => {
    const { ask, project } = await open();
    for (const query of [
      `SELECT "WriteFile"('${project.home}/out.txt', 'x')`,
      `SELECT readfile('${project.registry}')`,
      `SELECT name FROM 'fsdir'('${project.home}')`,
    ]) {
      expect((await ask(query)).status).toBe('refused');
    }
    expect(readdirSync(project.home)).not.toContain('out.txt');
  });

  test('asks which database, creates none, and never opens the bot’s own', async () => {
    const databases = { app: './my #1.db', gone: './gone.db', text: './text.db', own: './.skillbot/skillbot.db' };
    const { ask, bot, project } = await setUp({ databases });
    expect((await ask('SELECT 1')).text).toContain('add database=app or database=gone');
    expect((await ask('SELECT 1', 'database=other')).text).toContain('no database other');
    expect((await ask('SELECT 1', 'database=gone')).text).toContain('no file ./gone.db');
    expect((await ask('SELECT 1', 'database=text')).text).toContain('not a database');
    expect((await ask('SELECT 1', 'database=own')).text).toContain('no file ./.skillbot/skillbot.db');
    expect((await bot.ask('query App: SELECT 1 AS one')).data.rows).toEqual([{ one: 1 }]);
    expect(readdirSync(project.home)).not.toContain('gone.db');
  });

  test('knows SQL from English, and is not offered without a database', async () => {
    const { bot } = await open();
    for (const text of ['select id\nfrom notes where id = 1', '```sql\nSELECT 1 AS id\n```']) {
      expect((await bot.ask(text)).data.rows).toEqual([{ id: 1 }]);
    }
    const { patterns } = bot.core.catalog.skills.get('sql_query');
    for (const text of ['select a winner from the list', 'select red, green or blue', 'select one from each team']) {
      expect(patterns.filter((pattern) => pattern.test(text))).toEqual([]);
    }
    expect((await setUp({})).bot.core.catalog.withheld.get('sql_query')).toContain('settings.databases');
  });
});

describe.skipIf(!inject('postgres'))('PostgreSQL', () => {
  let server;
  beforeAll(async () => {
    server = await startPostgres();
    // This user may write, so that it is the transaction that refuses.
    await server.sql(`${NOTES} CREATE TABLE hidden (id integer); CREATE SEQUENCE counter;
      CREATE USER app; GRANT ALL ON notes, tags, counter TO app; ALTER USER app SET DateStyle = German;
      CREATE USER deputy NOINHERIT IN ROLE postgres`);
    return server.stop;
  });
  const open = (settings, url = server.url('app')) =>
    setUp({ databases: { app: '${secrets.APP_URL}' }, ...settings }, { APP_URL: url });
  const sessions = () => server.sql("SELECT wait_event FROM pg_stat_activity WHERE application_name = 'skillbot'");
  contract(open);

  test('sslmode means what it does to psql', async () => {
    const encrypted = 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()';
    const withMode = async (mode) => (await open({}, `${server.url('app')}?sslmode=${mode}`)).ask(encrypted);
    expect((await withMode('require')).data.rows).toEqual([{ ssl: true }]);
    expect((await withMode('verify-full')).text).toMatch(/self.signed/);
  });

  test('keeps decimals and dates as the server has them', async () => {
    const { ask } = await open();
    const { data } = await ask(`SELECT 12345678901234567.10 AS a, date '2024-03-01' AS b,
      timestamp '2024-03-31 02:30:00.123456' AS c, true AS d, 0.5::float8 AS e`);
    expect(data.rows).toEqual([
      { a: '12345678901234567.10', b: '2024-03-01', c: '2024-03-31 02:30:00.123456', d: true, e: 0.5 },
    ]);
    expect((await ask("SELECT repeat('x', 50000000)")).text).toContain('over 4 MB');
  });

  test('lets no function or setting open the way to a write', async () => {
    const { ask } = await open({ max_seconds: 0.3 });
    for (const [query, cause] of [
      ['WITH gone AS (DELETE FROM notes RETURNING id) SELECT * FROM gone', 'database refused'],
      ['SELECT * INTO other FROM notes', 'INTO'],
      ["SELECT nextval('counter')", 'read-only transaction'],
      ["SELECT set_config('transaction_read_only', 'off', true), nextval('counter')", 'read-write mode'],
      ["SELECT set_config('statement_timeout', '0', false), pg_sleep(60)", 'ended after'],
      ["SELECT pg_read_file('PG_VERSION')", 'permission denied'],
    ]) {
      expect((await ask(query)).text).toContain(cause);
    }
    expect(await server.sql('SELECT count(*)::int, (SELECT is_called FROM counter) FROM notes')).toEqual([
      { count: 3, is_called: false },
    ]);
    await expect.poll(sessions).toEqual([]);
  });

  test('refuses a superuser, and whoever can become one, unless the operator insists', async () => {
    for (const user of ['postgres', 'deputy']) {
      const { ask } = await open({}, server.url(user));
      expect(await ask('SELECT 1')).toMatchObject({ status: 'refused', text: expect.stringContaining('only SELECT') });
    }
    const { ask } = await open({ allow_privileged_role: true }, server.url('postgres'));
    expect((await ask('SELECT 1')).status).toBe('done');
  });

  test('ends the query on the server when the request is cancelled', async () => {
    const { bot } = await open({ max_seconds: 100 });
    const asked = bot.ask('SELECT pg_sleep(90)', { thread: 'slow' });
    await expect.poll(sessions).toEqual([{ wait_event: 'PgSleep' }]);
    await bot.ask('cancel', { thread: 'slow' });
    expect((await asked).status).toBe('cancelled');
    await expect.poll(sessions).toEqual([]);
  });

  test('says when the server is away, without the password', async () => {
    const { ask, bot } = await open({}, `postgres://app:plain-test-value-81@127.0.0.1:${await freePort()}/app`);
    const report = await ask('SELECT 1');
    expect(report.text).toContain('Could not connect');
    expect(JSON.stringify([report, bot.logs])).not.toContain('plain-test-value-81');
  });
});

test('SQLite reads a database in WAL mode that no program has open', async () => {
  const { project, database, ask } = await setUp({ databases: { copy: './copy.db' } });
  database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  copyFileSync(join(project.home, 'my #1.db'), join(project.home, 'copy.db'));
  expect((await ask('SELECT count(*) AS n FROM notes')).data.rows).toEqual([{ n: 3 }]);
});

test('words that qualify a statement are not dropped', async () => {
  const { bot } = await setUp({ databases: { app: './my #1.db' } });
  const ask = (rest) => bot.ask(`query: \`SELECT count(*) FROM notes\` ${rest}`);
  for (const rest of ['but only for id 1', 'and `SELECT max(id) FROM notes`'])
    expect((await ask(rest)).text).toContain('I run one statement as it is written');
  expect((await ask('on app for me, please')).status).toBe('done');
});
