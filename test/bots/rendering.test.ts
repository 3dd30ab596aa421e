import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodePost as discord } from '../../bots/discord/encode.ts';
import { encodePost as slack } from '../../bots/slack/encode.ts';
import { discordViolations } from '../stand-ins/discord-limits.ts';
import { slackViolations } from '../stand-ins/slack-limits.ts';

const unit = fc.constantFrom(
  'a',
  ' ',
  '\n',
  '&',
  '<!channel>',
  '@here',
  '`',
  '```',
  '*',
  '_',
  '\\',
  '😀',
  'x'.repeat(700),
  '&'.repeat(400),
);
const text = fc.string({ unit, minLength: 1, maxLength: 40, size: 'max' });
const part = fc.oneof(
  text,
  fc.record({ code: text }),
  fc.record({ line: fc.array(fc.oneof(text, fc.record({ strong: text })), { minLength: 1, maxLength: 3 }) }),
);
const body = fc.array(part, { minLength: 1, maxLength: 6 });
const buttons = [{ question: 'r1.1', value: 'approve', label: 'Approve' }];
const reply = (...body) => ({ body, footer: [], buttons: [] });

test('any post fits each platform, with its buttons on the last page alone', () => {
  const fits = fc.property(body, (body) => {
    const post = { body, footer: ['Needs approval.'], buttons };
    expect(slack(post).flatMap(slackViolations)).toEqual([]);
    const pages = discord(post);
    expect(pages.flatMap(discordViolations)).toEqual([]);
    expect(pages.findIndex((page) => page.components.length > 0)).toBe(pages.length - 1);
    expect(pages.every((page) => page.content.isWellFormed())).toBe(true);
    expect(discord({ body, footer: ['y'.repeat(399)], buttons: [] })).toHaveLength(pages.length);
  });
  fc.assert(fits, { seed: 1, numRuns: 200 });
});

test('code keeps its characters, and cannot close its fence', () => {
  const whole = fc.property(
    text.filter((code) => code.length <= 12_000),
    (code) => {
      const pieces = discord(reply({ code })).flatMap(({ content }) =>
        content.split('```').filter((_, index) => index % 2 === 1),
      );
      expect(pieces.join('').replace(/[\n\u200b]/g, '')).toBe(code.replaceAll('\n', ''));
    },
  );
  fc.assert(whole, { seed: 1, numRuns: 200 });
});

test('Discord shows text as it is', () => {
  const [{ content }] = discord(reply('# a *b* __c__ [d](e) <@1> shell_run 2 * 3 https://x.test/_a_'));
  expect(content).toBe('\\# a \\*b\\* \\_\\_c\\_\\_ \\[d](e) \\<@1> shell_run 2 * 3 https://x.test/_a_');
});
