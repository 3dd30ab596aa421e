import { expect, test } from 'vitest';
import { revise } from '../../../core/routing/revise.ts';

const text = { type: 'string' };
const object = (properties) => ({ type: 'object', properties, required: Object.keys(properties) });
const restart = [{ service: 'worker-1', env: 'prod' }, object({ service: text, env: { enum: ['staging', 'prod'] } })];
const shell = [{ command: 'tail -n 20 app.log' }, object({ command: text })];
const mail = [
  { to: ['ops@example.com'], subject: 'Hi', body: 'It is over' },
  object({ to: { type: 'array' }, subject: text, body: text }),
];

test.each([
  [restart, 'worker-2', { service: 'worker-2', env: 'prod' }, 'match'],
  [restart, 'service=api env=staging', { service: 'api', env: 'staging' }, 'match'],
  [restart, 'billing', { service: 'billing' }, 'guess'],
  [restart, 'billing, not worker-1', { service: 'billing' }, 'match'],
  [shell, 'uptime', { command: 'uptime' }, 'guess'],
  [shell, '50', { command: 'tail -n 50 app.log' }, 'match'],
  [shell, 'db.log', { command: 'tail -n 20 db.log' }, 'match'],
  [shell, 'df -h', { command: 'df -h' }, 'guess'],
  [mail, 'dev@example.com', { to: ['dev@example.com'], body: 'It is over' }, 'match'],
])('change %# is worked into the arguments', ([args, schema], change, expected, by) => {
  expect(revise(args, schema, change)).toMatchObject({ args: expected, by });
});

test('a change that could go in several places goes in none', () => {
  expect(revise(...mail, 'Tuesday')).toBeUndefined();
  expect(revise({ amount: 1, count: 1 }, object({ amount: {}, count: {} }), '5')).toBeUndefined();
});
