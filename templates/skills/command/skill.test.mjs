import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runSkill } from 'skillbot/testing';

test('my_skill counts lines', async () => {
  const { text } = await runSkill(import.meta.url, { path: 'a.log' }, { files: { 'files/a.log': 'one\ntwo\n' } });
  assert.equal(text, '2');
});
