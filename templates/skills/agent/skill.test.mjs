import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runSkill } from 'skillbot/testing';

test('my_skill can use the calculator', async () => {
  // Scripted answers test the wiring. For a real model, pass env: { OPENAI_BASE_URL } in their place.
  const model = [
    { steps: [{ skill: 'calculator', task: 'six sevens' }], next: 'continue' },
    { expression: '6 * 7' },
    { steps: [], next: 'answer' },
    'It is 42.',
  ];
  const { text, prompts } = await runSkill(import.meta.url, { problem: 'Six boxes of seven?' }, { model });
  assert.match(prompts.at(-1), /6 \* 7 = 42/);
  assert.equal(text, 'It is 42.');
});
