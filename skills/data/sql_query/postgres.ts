import pg from 'pg';
import { SkillError, type Table } from 'skillbot';
import {
  MAX_RESULT_BYTES,
  oneStatement,
  onlyReads,
  type Query,
  tooLarge,
  tooSlow,
  unknownTable,
  type Value,
} from './query.ts';

const CONNECT_TIMEOUT_MS = 5000;
/** How long the server has to honour its own time-out before the session is ended for it. */
const GRACE_MS = 1000;

// A query can take on any role that its user is a member of, with set_config, so all of them count.
const SESSION = `SELECT pg_backend_pid() AS pid, (
  SELECT min(rolname::text) FROM pg_roles
  WHERE pg_has_role(session_user, oid, 'MEMBER') AND (rolsuper OR rolreplication OR rolname IN
    ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend'))
  ) AS privileged`;

const TABLES = `SELECT c.oid::regclass::text AS name FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
  WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition AND nspname !~ '^(pg_|information_schema$)'
    AND has_schema_privilege(n.oid, 'USAGE') AND has_any_column_privilege(c.oid, 'SELECT') ORDER BY 1`;

/** All else stays as the server wrote it: a Date would shift a day, and a number would round a decimal. */
function parserFor(type: number): (text: string) => Value {
  const { BOOL, INT2, INT4, INT8, FLOAT4, FLOAT8 } = pg.types.builtins;
  if (type === BOOL) return (text) => text === 't';
  if ([INT2, INT4, INT8].includes(type)) return (text) => (Number.isSafeInteger(+text) ? +text : text);
  if ([FLOAT4, FLOAT8].includes(type)) return (text) => (Number.isFinite(+text) ? +text : text);
  return (text) => text;
}

/** Each query has a connection of its own, whose transaction is never committed. */
export async function queryPostgres(url: string, query: Query, allowPrivileged: boolean): Promise<Table> {
  const client = await connect(url);
  const outgrown = new AbortController();
  const stop = AbortSignal.any([query.signal, outgrown.signal]);
  const timer = setTimeout(() => outgrown.abort(tooSlow(query)), query.timeoutMs + GRACE_MS);
  const stopped = new Promise<never>((_, reject) => stop.addEventListener('abort', () => reject(stop.reason)));
  let pid: number | undefined;
  let received = 0;
  // Counted on the wire, because the driver would gather a value of a gigabyte before showing it.
  client.connection.stream.on('data', (chunk: Buffer) => {
    received += chunk.length;
    if (received <= MAX_RESULT_BYTES) return;
    client.connection.stream.pause();
    outgrown.abort(tooLarge());
  });

  async function read(): Promise<Table> {
    stop.throwIfAborted();
    await client.query(`BEGIN READ ONLY; SET LOCAL statement_timeout = ${Math.ceil(query.timeoutMs)};
      SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 1; SET LOCAL cursor_tuple_fraction = 1`);
    const [session] = (await client.query<{ pid: number; privileged: string | null }>(SESSION)).rows;
    pid = session?.pid;
    if (session?.privileged && !allowPrivileged) {
      const cause = `The database user has the rights of ${session.privileged}, which reach past a read-only transaction`;
      throw new SkillError('refused', `${cause}, so an admin must give Skillbot a user that may only SELECT.`);
    }
    // The server takes nothing but a SELECT for a cursor, and only one statement in the extended protocol.
    const declare = { text: `DECLARE result NO SCROLL CURSOR FOR ${query.sql}`, queryMode: 'extended' };
    await client.query(declare, query.params).catch(async (error) => {
      if (!(error instanceof pg.DatabaseError) || error.code !== '42P01') throw error;
      await client.query('ROLLBACK');
      const tables = (await client.query<{ name: string }>(TABLES)).rows.map(({ name }) => name);
      throw unknownTable(error.message, tables);
    });
    const { fields, rows } = await client.query<Value[]>({ text: `FETCH ${query.rows} FROM result`, rowMode: 'array' });
    return { columns: fields.map(({ name }) => name), rows };
  }

  try {
    return await Promise.race([read(), stopped]);
  } catch (error) {
    throw explain(error, query);
  } finally {
    clearTimeout(timer);
    if (stop.aborted) {
      await terminate(url, pid);
      client.connection.stream.destroy();
    }
    await client.end();
  }
}

async function connect(url: string): Promise<pg.Client> {
  try {
    const client = new pg.Client({
      // So that sslmode means what it does to psql: pg alone takes require for verify-full.
      connectionString:
        /[?&]sslmode=/.test(url) && !url.includes('uselibpqcompat') ? `${url}&uselibpqcompat=true` : url,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      application_name: 'skillbot',
      types: { getTypeParser: parserFor },
    });
    // A broken connection also rejects the query that is under way.
    await client.on('error', () => {}).connect();
    return client;
  } catch (error) {
    const cause = error instanceof Error && error.message ? error.message : 'no answer';
    const denied = error instanceof pg.DatabaseError && error.code?.startsWith('28');
    throw new SkillError(denied ? 'permission' : 'unavailable', `Could not connect to the database (${cause}).`);
  }
}

/** Closing the connection is not enough: a busy server does not notice. */
async function terminate(url: string, pid: number | undefined): Promise<void> {
  // If this fails, statement_timeout still stands.
  const client = await connect(url).catch(() => undefined);
  await client?.query('SELECT pg_terminate_backend($1)', [pid]).catch(() => {});
  await client?.end();
}

function explain(error: unknown, query: Query): unknown {
  if (!(error instanceof pg.DatabaseError)) return error;
  const { code, message, hint, routine } = error;
  if (code === '57014') return tooSlow(query);
  if (code === '42601' && routine === 'exec_parse_message') return oneStatement();
  if (code === '25006') return onlyReads(`the database refused (${message})`);
  if (/^DECLARE CURSOR|at or near "(insert|update|delete|merge)"/i.test(message)) {
    return onlyReads('the database refused a statement that writes');
  }
  return new SkillError(code === '42501' ? 'permission' : 'invalid', hint ? `${message}. ${hint}` : message);
}
