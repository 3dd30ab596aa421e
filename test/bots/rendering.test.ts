import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeCommand } from '../../bots/discord/commands.ts';
import { encodePost as discord } from '../../bots/discord/encode.ts';
import { encodeDialog as discordDialog } from '../../bots/discord/modal.ts';
import { FORMS, paginate } from '../../bots/slack/encode.ts';
import { encodeDialog as slackDialog } from '../../bots/slack/modal.ts';
import { markdown } from '../../core/base/markdown.ts';
import { fieldsOf } from '../../core/conversation/dialog.ts';
import { shorten } from '../../core/posts/shorten.ts';
import { commandViolations, discordViolations, modalViolations } from '../stand-ins/discord-limits.ts';
import { slackViewViolations, slackViolations } from '../stand-ins/slack-limits.ts';
import { pingsIn } from '../stand-ins/slack-text.ts';

/** Every form of every page. */
const slack = (post) =>
  paginate(post, 'https://team.example/').flatMap((page) => Object.values(FORMS).map((form) => form(page)));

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
  '語'.repeat(500),
  ' https://example.com/a|b?c=1&d ',
  'x'.repeat(700),
  '&'.repeat(400),
);
const text = fc.string({ unit, minLength: 1, maxLength: 40, size: 'max' });
const part = fc.oneof(
  text,
  fc.record({ code: text }),
  fc.record({ line: fc.array(fc.oneof(text, fc.record({ strong: text })), { minLength: 1, maxLength: 3 }) }),
  fc.record({ note: fc.tuple(text, fc.constant({ person: 'slack:U1' })) }),
  fc.record({ fields: fc.array(fc.record({ label: text, value: text }), { maxLength: 3 }) }),
  fc.record({
    steps: fc.array(fc.record({ label: text, state: fc.constant('done') }), { minLength: 1, maxLength: 3 }),
  }),
  fc.record({
    table: fc.record({
      columns: fc.array(fc.constantFrom('', 'a'), { minLength: 1, maxLength: 22, size: 'max' }),
      rows: fc.array(fc.array(fc.oneof(unit, fc.constant(null), fc.integer()), { maxLength: 3 }), { maxLength: 4 }),
    }),
  }),
);
const body = fc.array(part, { minLength: 1, maxLength: 6 });
const buttons = [{ target: 'r1.1', value: 'approve', label: 'Approve' }];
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

test('any Markdown, once shortened, fits each platform and pings nobody', () => {
  const syntax = fc.constantFrom(
    '**',
    '# ',
    '- ',
    '\n\n',
    '| a | b |\n|-|-|\n',
    '| <!here> | @everyone |\n',
    '[x](<@U1>)',
    '1. ',
  );
  const fits = fc.property(fc.string({ unit: fc.oneof(unit, syntax), maxLength: 60, size: 'max' }), (source) => {
    const post = reply(...shorten(markdown(source)).preview);
    expect(slack(post).flatMap(slackViolations)).toEqual([]);
    expect(slack(post).flatMap(pingsIn)).toEqual([]);
    expect(discord(post).flatMap(discordViolations)).toEqual([]);
  });
  fc.assert(fits, { seed: 1, numRuns: 200 });
});

const word = fc.oneof(fc.stringMatching(/^[a-zA-Z_]{1,40}$/), fc.string({ unit: 'grapheme' }), text);
const field = fc.record(
  {
    type: fc.constantFrom('string', 'integer', 'number', 'boolean', 'array', 'object'),
    description: word,
    enum: fc.array(fc.oneof(fc.string({ minLength: 1, maxLength: 99, size: 'max' }), fc.integer()), {
      maxLength: 30,
      size: 'max',
    }),
    format: fc.constant('file'),
  },
  { requiredKeys: [] },
);

test('any schema makes a form and a command within each platform’s limits', () => {
  const entries = fc.array(fc.tuple(word, field, fc.boolean(), fc.option(word)), { maxLength: 110, size: 'max' });
  const fits = fc.property(entries, word, (entries, description) => {
    const schema = {
      properties: Object.fromEntries(entries),
      required: entries.filter(([, , required]) => required).map(([name]) => name),
    };
    const args = Object.fromEntries(entries.map(([name, , , value]) => [name, value]));
    const dialog = { opener: buttons[0], title: 'a'.repeat(31), submit: 'Save', fields: fieldsOf(schema, args, []) };
    expect(slackViewViolations(slackDialog(dialog))).toEqual([]);
    const modal = discordDialog(dialog);
    expect(modal ? modalViolations(modal) : []).toEqual([]);
    expect(commandViolations(encodeCommand('name', description, schema))).toEqual([]);
  });
  fc.assert(fits, { seed: 1, numRuns: 60 });
});
