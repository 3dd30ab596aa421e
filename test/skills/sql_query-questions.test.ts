import { join } from 'node:path';
import Database from 'libsql';
import { beforeAll, describe, expect, inject, test } from 'vitest';
import { startModelFor } from '../stand-ins/model.ts';
import { startBot, WITH_ENCODERS } from '../support/bot.ts';
import { startPostgres } from '../support/postgres.ts';
import { makeProject } from '../support/project.ts';

const SHOP = `CREATE TABLE customers (id integer PRIMARY KEY, email text);
  CREATE TABLE orders (id integer PRIMARY KEY, buyer integer REFERENCES customers,
    status text CHECK (status IN ('paid', 'failed')), day date);
  CREATE TABLE order_items (sku text, "group" text);
  CREATE VIEW page_views AS SELECT 1 AS hits;
  INSERT INTO customers VALUES (1, 'ada@example.com');
  INSERT INTO orders VALUES (1, 1, 'failed', '2024-03-01'), (2, 1, 'paid', '2024-03-01');`;
const many = (length, text) => Array.from({ length }, (_, at) => text(at));
const ARCHIVES = many(2000, (at) => `CREATE TABLE archive_${at} (id integer, status text);`).join('');
const WIDE = `CREATE TABLE readings (${many(900, (at) => `sensor_${at} integer`)}, humidity integer);`;
const FAILED = "SELECT count(*) AS n FROM orders WHERE status = 'failed'";
const query = (text) => ({ kind: 'query', text });

/** `databases` are URLs, or the SQL that makes a SQLite file. With `answers` there is a model. */
async function setUp(databases, { answers, env } = {}) {
  const isUrl = (text) => text.startsWith('postgres:');
  const places = Object.entries(databases).map(([name, text]) => [name, isUrl(text) ? text : `./${name}.db`]);
  const project = makeProject({
    skills: { sql_query: { settings: { databases: Object.fromEntries(places) } } },
  });
  for (const [name, sql] of Object.entries(databases)) {
    if (!isUrl(sql)) new Database(join(project.home, `${name}.db`)).exec(`BEGIN; ${sql} COMMIT`);
  }
  const model = answers && (await startModelFor({ skill_call: answers }));
  const bot = await startBot(project, { ...model?.env, ...env });
  const prompts = () => model.calls.filter(({ name }) => name === 'skill_call').map(({ messages }) => messages);
  return { bot, model, prompts, ask: (words) => bot.ask(`!sql_query ${words}`) };
}

const column = ({ data }, name) => data.rows.map((row) => row[name]);

/** What both engines promise. `shop` and `large` give a database each. */
function contract(shop, large) {
  test('lists tables and columns without asking the model', async () => {
    const { ask, model } = await setUp({ shop: shop() }, { answers: [] });
    const tables = await ask('which tables does the shop database have?');
    expect(column(tables, 'name')).toEqual(['customers', 'order_items', 'orders', 'page_views']);
    expect(column(tables, 'kind')).toEqual(['table', 'table', 'table', 'view']);
    expect((await ask('what columns are in orders')).data.rows).toEqual([
      { table: 'orders', column: 'id', type: 'integer', notes: 'primary key' },
      { table: 'orders', column: 'buyer', type: 'integer', notes: 'references customers(id)' },
      { table: 'orders', column: 'status', type: 'text', notes: "one of 'paid', 'failed'" },
      { table: 'orders', column: 'day', type: 'date', notes: '' },
    ]);
    expect(column(await ask('describe order items'), 'column')).toEqual(['sku', '"group"']);
    expect(column(await ask('page_views 有哪些字段'), 'column')).toEqual(['hits']);
    expect(model.calls).toEqual([]);
  });

  test('says what it needs if there is no model', async () => {
    const { ask } = await setUp({ shop: shop() });
    const { status, text } = await ask('how many orders failed yesterday?');
    expect(status).toBe('failed');
    expect(text).toMatch(/needs a SELECT statement, or a model.*matter: orders \(id, buyer, status, day\)/);
    expect((await ask('how many page views were there')).text).toContain('matter: page_views (hits)');
    expect((await ask('describe the invoices table')).text).toContain('called invoices; the tables are customers');
    expect(column(await ask('which table has an email column?'), 'table')).toContain('customers');
  });

  test('shows the model the schema and the errors, and the person the query', async () => {
    const answers = [query('SELECT state FROM orders'), query('SELECT * FROM sales'), query(FAILED)];
    const { ask, prompts } = await setUp({ shop: shop() }, { answers });
    expect(await ask('how many orders failed in March 2024?')).toMatchObject({
      status: 'done',
      text: expect.stringContaining(FAILED),
      data: { database: 'shop', rows: [{ n: 1 }], query: FAILED },
    });
    const [first, , last] = prompts();
    expect(first[1].content).toMatch(/REFERENCES customers\(id\), status text \/\* one of 'paid', 'failed'/);
    expect(first[1].content).toMatch(/names is >= '2024-03-01' and < '2024-04-01'/);
    expect(last[0]).toEqual(first[0]);
    expect(last[1].content.startsWith(first[1].content)).toBe(true);
    expect(last[1].content).toMatch(/Error: .*state.*\n.*\nError: .*sales/);
    expect(JSON.stringify(prompts())).not.toContain('ada@example.com');
  });

  test('gives up after two corrections, and holds the model to the guards', async () => {
    const writes = ['DELETE FROM orders', 'WITH x AS (SELECT 1) DELETE FROM orders', 'SELECT 1; DROP TABLE orders'];
    const answers = [...many(3, () => query('SELECT state FROM orders')), ...writes.map(query)];
    const { ask, prompts } = await setUp({ shop: shop() }, { answers });
    expect((await ask('how many orders failed?')).text).toContain('query was: SELECT state FROM orders');
    expect(prompts()).toHaveLength(3);
    for (const write of writes) expect((await ask('tidy up the orders')).status, write).toBe('refused');
    expect(column(await ask('SELECT id FROM orders'), 'id')).toHaveLength(2);
  });

  test('stays small among thousands of tables', async () => {
    const { ask, prompts } = await setUp({ shop: large() }, { answers: [query(FAILED), query(FAILED)] });
    expect(await ask('list the tables')).toMatchObject({
      status: 'partial',
      data: { truncated: true, heading: 'Tables and views in shop: 2005', rows: { length: 200 } },
    });
    await ask('how many orders have the status failed?');
    await ask('highest humidity in the readings');
    const [orders, readings] = prompts().map(([, { content }]) => content);
    expect(orders).toMatch(/CREATE TABLE orders .*\nCREATE TABLE customers /);
    expect(readings).toMatch(/humidity integer\); -- and \d+ more columns/);
    for (const input of [orders, readings]) expect(input.length).toBeLessThan(3600);
  });
}

describe('SQLite', () => {
  contract(
    () => SHOP,
    () => SHOP + ARCHIVES + WIDE,
  );

  test('is not stopped by a broken view', async () => {
    const { ask } = await setUp({ shop: `${SHOP} CREATE VIEW stale AS SELECT * FROM dropped;` });
    expect(column(await ask('show the schema'), 'table')).toContain('orders');
    expect(column(await ask('which table has an email column'), 'table')).toContain('customers');
  });

  test('chooses the database by its name or its tables, and else asks', async () => {
    const { ask } = await setUp({ shop: SHOP, desk: 'CREATE TABLE tickets (id); CREATE TABLE customers (id);' });
    for (const [words, database] of [
      ['describe tickets', 'desk'],
      ['describe orders', 'shop'],
      ['describe customers in desk', 'desk'],
      ['describe customers database=shop', 'shop'],
      ['in the desk database, run SELECT count(*) FROM customers', 'desk'],
    ]) {
      expect((await ask(words)).data?.database, words).toBe(database);
    }
    for (const words of ['describe customers', 'list the tables', 'SELECT * FROM tickets']) {
      expect((await ask(words)).text).toContain('Say which database: add database=shop or database=desk');
    }
  });

  test('lets the model decline or ask for the structure, and bears its absence', async () => {
    const answers = [
      { kind: 'impossible', text: 'No table has weather.' },
      { kind: 'structure', text: '' },
    ];
    const { ask } = await setUp({ shop: SHOP }, { answers });
    expect((await ask('did it rain?')).text).toContain('no answer to that in shop. No table has weather');
    expect(column(await ask('what do we store on customers'), 'column')).toEqual(['id', 'email']);
    expect((await ask('how many orders failed?')).text).toContain('The model gave no usable answer. In shop');
  });

  test('runs a person’s SQL as it is, and gives the same fields', async () => {
    const { ask, model } = await setUp({ shop: SHOP }, { answers: [query(FAILED)] });
    for (const words of ['select 1 as n', 'please run `select 1 as n`', 'can you run SELECT 1 AS n?']) {
      expect((await ask(words)).data).toEqual({ database: 'shop', columns: ['n'], rows: [{ n: 1 }], truncated: false });
    }
    expect((await ask('SELECT state FROM orders')).text).toContain('no such column');
    for (const words of ['delete from orders', 'explain select 1']) expect((await ask(words)).status).toBe('refused');
    expect(column(await ask('can you run SELECT email FROM customers for me please?'), 'email')).toHaveLength(1);
    expect((await ask('tomorrow at 9 run SELECT 1')).text).toContain('To run a query later');
    expect(model.calls).toEqual([]);
    expect((await ask('select the failed orders')).data.query).toBe(FAILED);
  });

  test('schedules SQL and questions', async () => {
    const { bot } = await setUp({ shop: SHOP });
    for (const words of ['SELECT 1', 'how many orders failed']) {
      expect((await bot.ask(`every day at 9 !sql_query ${words}`)).text).toContain(`Query a database (${words})`);
    }
  });
});

describe.skipIf(!inject('postgres'))('PostgreSQL', () => {
  let server;
  beforeAll(async () => {
    server = await startPostgres();
    await server.sql(`${SHOP} CREATE USER app; CREATE USER wide; CREATE USER clerk;
      GRANT SELECT ON ALL TABLES IN SCHEMA public TO app;
      ${ARCHIVES} ${WIDE} GRANT SELECT ON ALL TABLES IN SCHEMA public TO wide;
      CREATE SCHEMA hr; CREATE TYPE hr.mood AS ENUM ('calm', 'busy'); CREATE TABLE hr.vault (id integer PRIMARY KEY);
      CREATE TABLE hr."Staff" (mood hr.mood, box integer REFERENCES hr.vault, salary text CHECK (salary IN ('low', 'top')));
      COMMENT ON COLUMN hr."Staff".mood IS 'at noon';
      GRANT USAGE ON SCHEMA hr TO clerk; GRANT SELECT (mood, box) ON hr."Staff" TO clerk`);
    return server.stop;
  }, 60_000);
  contract(
    () => server.url('app'),
    () => server.url('wide'),
  );

  test('shows nobody a table, column or key that the role may not read', async () => {
    const answers = [query('SELECT count(mood) FROM hr."Staff"')];
    const { ask, prompts } = await setUp({ people: server.url('clerk') }, { answers });
    expect(column(await ask('list the tables'), 'name')).toEqual(['hr."Staff"']);
    expect(column(await ask('describe staff'), 'notes')).toEqual(["one of 'calm', 'busy'; at noon", '']);
    expect((await ask('how many staff are busy')).status).toBe('done');
    expect(prompts()[0][1].content).toContain('Dialect: PostgreSQL\nCREATE TABLE hr."Staff" (mood');
    expect(JSON.stringify(prompts())).not.toMatch(/vault|salary|'top'|orders/);
  });

  test('refuses a superuser before the model sees anything', async () => {
    const { ask, model } = await setUp({ shop: server.url('postgres') }, { answers: [] });
    expect((await ask('how many orders failed?')).status).toBe('refused');
    expect(model.calls).toEqual([]);
  });
});

describe.skipIf(!inject('encoders'))('with the default encoders', () => {
  test('sentences that are no examples are answered without a model', async () => {
    const { bot } = await setUp({ shop: SHOP }, { env: WITH_ENCODERS });
    for (const [text, wanted] of [
      ['what tables are in shop?', 'page_views  '],
      ['shop 数据库有哪些表', 'page_views  '],
      ['what columns are in orders', 'references customers(id)'],
      ['what does the orders table look like', 'references customers(id)'],
      ['welche Spalten hat die Tabelle orders?', 'references customers(id)'],
      ['can you execute this for me: SELECT max(id) AS top FROM orders', 'top'],
      ['SELECT 7', '7'],
      ['how many customers are in the database', 'needs a SELECT statement, or a model'],
    ]) {
      expect((await bot.ask(text, { thread: text })).text, text).toContain(wanted);
    }
  });

  test('the model writes SQL only with the schema before it, and tables are found by meaning', async () => {
    const archives = many(40, (at) => `CREATE TABLE archive_${at} (id integer);`).join('');
    const answers = [query(FAILED), query(FAILED)];
    const { bot, ask, model, prompts } = await setUp({ shop: SHOP + archives }, { answers, env: WITH_ENCODERS });
    expect((await bot.ask('how many orders in the database failed yesterday?')).data.query).toBe(FAILED);
    expect(model.calls.map(({ name }) => name)).not.toContain('arguments');
    await ask('how many clients do we have');
    expect(prompts()[1][1].content).toMatch(/^Dialect: SQLite\nCREATE TABLE customers /);
  });
});

test.skipIf(!inject('encoders'))('a time that opens the message says when to ask the database', async () => {
  const { bot } = await setUp({ shop: SHOP }, { env: WITH_ENCODERS });
  for (const [text, task] of [
    ['tomorrow at 9 query shop: SELECT count(*) FROM orders', 'query shop: SELECT count(*) FROM orders'],
    ['in 10 minutes ask the database how many orders failed', 'ask the database how many orders failed'],
    ['every monday at 8 ask the database how many orders failed', 'ask the database how many orders failed'],
    ['in 10 minutes SELECT count(*) FROM orders', 'SELECT count(*) FROM orders'],
  ])
    expect((await bot.ask(text)).text, text).toContain(`Scheduled Query a database (${task})`);
  expect((await bot.ask('yesterday at 3pm how many rows did the orders table have')).text).not.toContain('Scheduled');
});
