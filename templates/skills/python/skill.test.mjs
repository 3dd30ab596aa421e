import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runSkill } from 'skillbot/testing';

test('my_skill counts words', async () => {
  const { text } = await runSkill(import.meta.url, { text: 'one two three' });
  assert.equal(text, 'That is 3 words.');
});
