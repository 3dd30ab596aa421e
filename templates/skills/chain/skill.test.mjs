import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runSkill } from 'skillbot/testing';

test('my_skill passes one result on to the next step', async () => {
  const { text } = await runSkill(import.meta.url, { price: 80, people: 4 });
  assert.equal(text, '96 in all, 24 each.');
});
