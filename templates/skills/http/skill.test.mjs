import assert from 'node:assert/strict';
import { test } from 'node:test';
import { previewSkill } from 'skillbot/testing';

test('my_skill would send the right request', async () => {
  const { text } = await previewSkill(import.meta.url, { service: 'api' });
  assert.match(text, /POST https:\/\/deploy\.example\.com\/api\/restart/);
});
