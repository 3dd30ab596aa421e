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
  [restart, 'Staging', { env: 'staging' }, true],
  [restart, 'worker-2', { service: 'worker-2', env: 'prod' }, true],
  [restart, 'service=api env=staging', { service: 'api', env: 'staging' }, true],
  [restart, 'billing', { service: 'billing' }, false],
  [restart, 'billing, not worker-1', { service: 'billing' }, true],
  [shell, '50', { command: 'tail -n 50 app.log' }, true],
  [shell, 'db.log', { command: 'tail -n 20 db.log' }, true],
  [shell, 'df -h', { command: 'df -h' }, false],
  [mail, 'dev@example.com', { to: ['dev@example.com'], body: 'It is over' }, true],
])('change %# is worked into the arguments', ([args, schema], change, expected, certain) => {
  expect(revise(args, schema, change)).toMatchObject({ args: expected, certain });
});

test('a change that could go in several places goes in none', () => {
  expect(revise(...mail, 'Tuesday')).toBeUndefined();
});
