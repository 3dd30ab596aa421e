import { describe, expect, test } from 'vitest';
import { openProjectWith, startBot } from '../../support/bot.ts';
import { makeProject, moduleSkill, restartSkill } from '../../support/project.ts';

const roles = { admin: ['terminal:lead', 'terminal:ops'], oncall: ['terminal:dev'], finance: ['terminal:fay'] };

const act = moduleSkill(
  'act',
  { allow: ['everyone'] },
  `input: z.object({
    amount: z.number().optional(), code: z.union([z.string(), z.number()]).optional(),
    env: z.string().default('prod'), hosts: z.array(z.string()).optional(),
  }), run: () => 'Did it'`,
);

async function setUp(skills, files = { ...act, ...restartSkill({ allow: ['oncall', 'admin'] }) }) {
  const project = makeProject({ roles, skills }, files);
  const bot = await startBot(project);
  /** The status, and for a card the number of approvals that it needs. */
  async function fate(text, user = 'dev') {
    const { status, text: words } = await bot.ask(text, { user });
    return status === 'needs_approval' ? Number(/Needs (\d)/.exec(words)?.[1] ?? 1) : status;
  }
  return { bot, project, fate };
}

const BY_ENV = {
  restart: {
    rules: [
      { when: { env: 'staging' }, allow: ['everyone'], approval: false },
      { when: { env: 'prod', service: ['api', 'billing'] }, approval: { count: 2 } },
    ],
  },
};

test('the first rule that matches decides, and the skill’s own terms hold for the rest', async () => {
  const { fate, project } = await setUp(BY_ENV);
  expect([
    await fate('restart api in staging', 'contractor'),
    await fate('restart api in prod', 'contractor'),
    await fate('restart web in prod', 'contractor'),
    await fate('restart api in prod'),
    await fate('restart web in prod'),
  ]).toEqual(['done', 'refused', 'refused', 2, 1]);
  expect(project.lines('effects.txt')).toEqual(['api staging']);
});

test('an edit is judged by the rules again, with the requester’s rights', async () => {
  const skills = { restart: { rules: [{ when: { env: 'staging' }, allow: ['everyone'] }, BY_ENV.restart.rules[1]] } };
  const { bot, project } = await setUp(skills);
  const own = await bot.answer(await bot.ask('restart web in prod', { user: 'dev' }), 'edit service=api', 'dev');
  expect(own.text).toContain('Needs 2 approvals');
  expect((await bot.answer(own, 'approve', 'lead')).status).toBe('needs_approval');

  const theirs = await bot.answer(
    await bot.ask('restart api in staging', { user: 'contractor' }),
    'edit env=prod',
    'lead',
  );
  expect(theirs.text).toContain('was refused');
  await bot.answer(theirs, 'approve', 'ops');
  expect(project.lines('effects.txt')).toEqual(['api staging']);
});

test('each step of a chain is judged by its own arguments', async () => {
  const steps = ['staging', 'prod'].map((env) => ({ id: env, skill: 'restart', args: { service: 'api', env } }));
  const files = { ...restartSkill(), 'skills/team/both/skill.yaml': { name: 'both', description: 'Both', steps } };
  const { fate, project } = await setUp(BY_ENV, files);
  expect([await fate('!both'), project.lines('effects.txt')]).toEqual([2, ['api staging']]);
});

describe('doubt never loosens', () => {
  const free = (when) => ({ when, approval: false });
  const two = (when) => ({ when, approval: { count: 2 } });
  test.each([
    ['a number at the bound', [free({ amount: { maximum: 50 } })], 'amount=50', 'done'],
    ['a number past it', [free({ amount: { maximum: 50 } })], 'amount=50.01', 1],
    ['no number', [free({ amount: { maximum: 50 } })], '', 1],
    ['text where a number is bounded', [free({ code: { maximum: 50 } })], 'code=5000', 1],
    ['text where a bound tightens', [two({ code: { minimum: 50 } })], 'code=5000', 2],
    ['a default', [two({ env: 'prod' })], '', 2],
    ['another case, where a rule tightens', [two({ env: 'prod' })], 'env=" PROD"', 2],
    ['another case, where a rule loosens', [free({ env: 'staging' })], 'env=Staging', 1],
    ['another case, for a pattern', [two({ env: { pattern: '^prod' } })], 'env=PROD-eu', 2],
    ['another case, under a negation', [free({ env: { not: { const: 'prod' } } })], 'env=PROD', 1],
    ['another value, under a negation', [free({ env: { not: { const: 'prod' } } })], 'env=Dev', 'done'],
    ['another case, in the schema', [two({ env: { enum: ['Prod'] } })], 'env=prod', 2],
    ['another case, in a list', [two({ hosts: { contains: { const: 'db' } } })], 'hosts=a,DB', 2],
    ['a bound among alternatives', [free({ code: { anyOf: [{ maximum: 50 }, { const: 100 }] } })], 'code=5000', 1],
    ['a channel’s sign', [two({ env: '#announce' })], 'env=announce', 2],
    ['a list that fits whole', [free({ hosts: ['a', 'b'] })], 'hosts=a,b', 'done'],
    ['a list with a stranger', [free({ hosts: ['a', 'b'] })], 'hosts=a,db', 1],
    ['a list with a harmless item', [two({ hosts: 'db' })], 'hosts=a,db', 2],
    ['a bound on the list itself', [two({ hosts: { minItems: 2 } })], 'hosts=a,b', 2],
    [
      'rules of which neither is the stricter',
      [{ when: { hosts: 'db' }, approval: { by: ['finance'] } }],
      'hosts=a,db',
      'refused',
    ],
  ])('%s', async (_, rules, args, expected) => {
    expect(await (await setUp({ act: { rules } })).fate(`!act ${args}`)).toBe(expected);
  });
});

test('a command and a file are judged as they will be used, however they were written', async () => {
  const skills = {
    shell_run: {
      settings: { commands: ['echo <word>', { run: 'true', approval: false }] },
      rules: [
        { when: { command: 'echo prod' }, approval: { count: 2 } },
        { when: { command: { pattern: '^echo ' } }, allow: ['oncall'], approval: false },
      ],
    },
    file_write: {
      settings: { roots: ['./files'] },
      rules: [
        { when: { path: 'notes/pay.txt' }, approval: { count: 2 } },
        { when: { path: { pattern: '/files/notes/' } }, approval: false },
      ],
    },
    file_read: {
      settings: { roots: ['./files'] },
      rules: [{ when: { path: { pattern: '/pay/' } }, allow: ['finance'] }],
    },
  };
  const { fate } = await setUp(skills, { 'files/notes/a.txt': 'a', 'files/pay/slips.txt': 'b' });
  expect([
    await fate('run echo hi'),
    await fate('run true'),
    await fate('run true', 'lead'),
    await fate('run  echo "pr"od', 'local'),
    await fate('!file_write path=notes/b.txt content=x', 'lead'),
    await fate('!file_write path=notes/../b.txt content=x', 'lead'),
    await fate('!file_write path=./notes/../notes/pay.txt content=x', 'lead'),
    await fate('!file_read slips.txt', 'lead'),
    await fate('!file_read slips.txt', 'fay'),
    await fate('!file_read a.txt', 'fay'),
  ]).toEqual(['done', 'refused', 'done', 2, 'done', 1, 2, 'refused', 'done', 'refused']);
});

test('a database is judged however it was named', async () => {
  const rules = [{ when: { database: 'payroll' }, allow: ['finance'] }];
  const sql_query = { allow: ['everyone'], settings: { databases: { payroll: './pay.db' } }, rules };
  const { fate } = await setUp({ sql_query }, { 'pay.db': '' });
  expect([await fate('!sql_query select 1'), await fate('!sql_query select 1', 'fay')]).toEqual(['refused', 'done']);
});

test('an argument that the skill’s preview leaves out is not shown beside it', async () => {
  const reset = moduleSkill(
    'reset',
    {},
    `input: z.object({ user: z.string(), word: z.string() }), run: () => null,
     prepare: (action) => ({ action, preview: 'Set the password of ' + action.user })`,
  );
  const { bot } = await setUp({}, reset);
  const card = await bot.ask('!reset user=bob word=hunter2x', { user: 'lead' });
  const shown = card.text + (await bot.answer(card, 'approve', 'lead')).text;
  expect([shown.includes('User: bob'), shown.includes('hunter2x')]).toEqual([true, false]);
});

test.each([
  [{ rules: [{ when: { evn: 'prod' } }] }, /when\.evn.*env/],
  [{ rules: [{ when: { env: 'production' } }] }, /never "production". Use one of staging, prod/],
  [{ rules: [{ approval: false }, { when: { env: 'prod' } }] }, /never be reached/],
  [{ rules: [{ when: { service: 7 } }] }, /Quote it/],
  [{ rules: [{ when: { service: { maximum: 5 } } }] }, /type number/],
  [{ rules: [{ when: { service: { max: 5 } } }] }, /not a valid JSON Schema/],
  [{ rules: [{ when: { env: 'prod' }, allow: ['oncal'] }] }, /oncall/],
  [{ approval: { escalate: { after: '5m', to: ['admn'] } } }, /escalate\.to.*admin/],
  [{ approval: { escalate: { after: '2h' } } }, /expire before it is escalated/],
])('a rule that could not work stops the start: %j', async (restart, message) => {
  const opening = openProjectWith(makeProject({ roles, skills: { restart } }, restartSkill()), {});
  await expect(opening).rejects.toThrow(/skills\.registry\.yaml:\d+/);
  await expect(opening).rejects.toThrow(message);
});

test('"who can approve" answers from the rules', async () => {
  const { bot } = await setUp(BY_ENV);
  const answer = async (text) => (await bot.ask(text, { user: 'contractor' })).text;
  expect(await answer('who can approve restarts in prod?')).toMatch(
    /^The restart skill\n• If env is prod and service is api or billing: needs 2 approvals from admin \(terminal:lead, .*not counting the requester. Only oncall or admin may ask.\n• Otherwise: needs approval/,
  );
  expect(await answer('who must approve a staging restart')).toBe(
    'The restart skill\n• If env is staging: needs no approval.',
  );
  expect(await answer('who can approve holidays?')).toContain('cannot tell which action');

  const thread = { user: 'dev', thread: 'one' };
  await bot.ask('restart api in prod', thread);
  expect((await bot.ask('who can approve this?', thread)).text).toMatch(
    /^The restart skill\n.*needs 2 approvals[^\n]*$/,
  );
  await bot.ask('what is 2+2', thread);
  expect((await bot.ask('no, I meant staging', thread)).args).toEqual({ service: 'api', env: 'staging' });
});
