import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { routableOf } from '../../../core/routing/eval/data-set.ts';
import { Reader } from '../../../core/routing/reading/reader.ts';

const oneOf = (...values) => ({ type: 'string', enum: values });
const text = (more) => ({ type: 'string', ...more });
const van = oneOf('bakery', 'courier', 'fridge', 'long_wheelbase');
const site = { ...oneOf('harbour', 'dev', 'testing', 'zone1'), aliases: { docks: 'harbour', 码头: 'harbour' } };
const parcel = text({ pattern: '^PKG-\\d+$' });

/** A name that ends in ? is optional. */
const skill = (name, effect, fields, examples) => ({
  ...routableOf({ name, group: 'depot', description: name.replace('_', ' '), examples: [] }),
  effect,
  examples: Object.entries(examples).map(([text, args]) => ({ text, args })),
  schema: async () => ({
    type: 'object',
    required: Object.keys(fields).filter((field) => !field.endsWith('?')),
    properties: Object.fromEntries(Object.entries(fields).map(([field, schema]) => [field.replace('?', ''), schema])),
  }),
});

const reader = await Reader.of([
  skill('van_wash', 'risky', { van, site }, { 'wash the bakery van at harbour': { van: 'bakery', site: 'harbour' } }),
  skill(
    'van_status',
    'read',
    { van, 'site?': site },
    { 'where is the courier at harbour': { van: 'courier', site: 'harbour' } },
  ),
  skill(
    'van_load',
    'risky',
    { van, crates: { type: 'integer' } },
    { 'load bakery to 4': { van: 'bakery', crates: 4 } },
  ),
  skill(
    'van_lock',
    'risky',
    { van, locked: { type: 'boolean' } },
    { 'unlock the bakery van': { van: 'bakery', locked: false } },
  ),
  skill(
    'van_hold',
    'risky',
    { van, minutes: { type: 'integer' } },
    { 'hold bakery for 2 hours': { van: 'bakery', minutes: 120 } },
  ),
  skill(
    'parcel_refund',
    'risky',
    { parcel, amount: { type: 'number', description: 'in euros' } },
    { 'refund 5 on PKG-1': { parcel: 'PKG-1', amount: 5 } },
  ),
  skill(
    'parcel_weigh',
    'write',
    { parcel, kg: { type: 'number' } },
    { 'weigh PKG-1 at 2': { parcel: 'PKG-1', kg: 2 } },
  ),
  skill(
    'parcel_give',
    'write',
    { parcel, driver: text() },
    { 'give PKG-1 to Ana Berg': { parcel: 'PKG-1', driver: 'Ana Berg' } },
  ),
  skill(
    'parcel_move',
    'write',
    { from: site, to: site },
    { 'move stock from dev to harbour': { from: 'dev', to: 'harbour' } },
  ),
  skill('parcel_deliver', 'write', { parcel, day: text({ format: 'date' }), 'notify?': text({ format: 'email' }) }, {}),
  skill(
    'damage_report',
    'write',
    { title: text(), 'level?': oneOf('minor', 'major') },
    {
      'report damage: torn box': { title: 'torn box' },
      'report major damage about a wet pallet': { title: 'a wet pallet', level: 'major' },
    },
  ),
  skill(
    'stock_send',
    'write',
    {
      item: oneOf('pallet', 'strap'),
      'count?': { type: 'integer', maximum: 10 },
      site,
      'skip_check?': { type: 'boolean' },
    },
    { 'send 2 pallets to dev': { item: 'pallet', count: 2, site: 'dev' } },
  ),
  skill(
    'parcel_note',
    'write',
    { parcel, note: text() },
    { 'tell the depot the lid is off on PKG-1': { parcel: 'PKG-1', note: 'the lid is off' } },
  ),
  skill('bus_times', 'read', { time: text({ pattern: '^\\d\\d:\\d\\d$' }) }, { 'buses at 19:30': { time: '19:30' } }),
  skill('depot_load', 'read', { day: text({ format: 'date' }) }, { 'how full is it tomorrow': undefined }),
  skill(
    'route_plan',
    'write',
    { sites: { type: 'array', items: site } },
    { 'plan a route to dev and harbour': undefined },
  ),
]);
const moment = { now: Date.UTC(2031, 2, 5, 10), zone: 'Europe/Berlin' };
const read = (name, words, sources) => reader.read([name], reader.parse(words, moment), sources)[0];

describe('values', () => {
  test.each([
    ['van_wash', 'Wash Fridge at HARBOUR.', { van: 'fridge', site: 'harbour' }],
    ['van_wash', 'wash the couriers in development', { van: 'courier', site: 'dev' }],
    ['van_wash', 'wash the corier at the docks', { van: 'courier', site: 'harbour' }],
    ['van_wash', 'wash the long wheelbase in test', { van: 'long_wheelbase', site: 'testing' }],
    ['van_wash', '*wash*\u00a0`fridge` at _zone 1_', { van: 'fridge', site: 'zone1' }],
    ['van_wash', '`wash fridge at dev`', { van: 'fridge', site: 'dev' }],
    ['van_wash', '请在码头洗fridge', { van: 'fridge', site: 'harbour' }],
    ['van_wash', 'wash fridge at dev, not harbour', { van: 'fridge', site: 'dev' }],
    ['van_wash', 'the courier is fine, wash fridge at dev', { van: 'fridge', site: 'dev' }],
    ['van_load', 'load fridge to twenty-one', { van: 'fridge', crates: 21 }],
    ['van_load', 'load two hundred and five crates on fridge', { van: 'fridge', crates: 205 }],
    ['van_load', 'load fridge 三十二', { van: 'fridge', crates: 32 }],
    ['van_load', 'load fridge 一百五', { van: 'fridge', crates: 150 }],
    ['van_load', 'load fridge 一百零五', { van: 'fridge', crates: 105 }],
    ['van_load', 'load fridge 一万二', { van: 'fridge', crates: 12_000 }],
    ['van_load', 'take fridge from 6 down to 2', { van: 'fridge', crates: 2 }],
    ['van_lock', 'lock fridge', { van: 'fridge', locked: true }],
    ['van_lock', 'open the fridge', { van: 'fridge', locked: false }],
    ['van_hold', 'hold fridge for an hour and a half', { van: 'fridge', minutes: 90 }],
    ['van_hold', 'hold fridge two more days', { van: 'fridge', minutes: 2880 }],
    ['parcel_refund', 'refund €1,250.50 on pkg-7', { parcel: 'PKG-7', amount: 1250.5 }],
    ['parcel_refund', 'PKG 7 gets 14,50 EUR back', { parcel: 'PKG-7', amount: 14.5 }],
    ['parcel_refund', 'refund 1.5k on PKG-7', { parcel: 'PKG-7', amount: 1500 }],
    ['parcel_weigh', 'PKG-7 weighs 13.8kg', { parcel: 'PKG-7', kg: 13.8 }],
    ['parcel_give', 'hand Tom Okoro PKG-7', { parcel: 'PKG-7', driver: 'Tom Okoro' }],
    ['parcel_give', 'hand PKG-7 to wren please', { parcel: 'PKG-7', driver: 'wren' }],
    ['parcel_give', "give PKG-7 to Sean O'Brien", { parcel: 'PKG-7', driver: "Sean O'Brien" }],
    ['parcel_give', 'give PKG-7 to Jan van Dijk', { parcel: 'PKG-7', driver: 'Jan van Dijk' }],
    ['parcel_give', 'give PKG-7 to Dr. Patel', { parcel: 'PKG-7', driver: 'Dr. Patel' }],
    ['van_wash', 'wash fridge, sorry, courier at dev', { van: 'courier', site: 'dev' }],
    ['stock_send', 'send half a dozen straps to dev', { item: 'strap', count: 6, site: 'dev' }],
    ['stock_send', '15 straps to dev', { item: 'strap', count: 15, site: 'dev' }],
    ['stock_send', "send a strap to dev but don't skip the check", { item: 'strap', site: 'dev', skip_check: false }],
    ['parcel_move', '把货从dev换到harbour', { from: 'dev', to: 'harbour' }],
    ['parcel_move', '把货从harbour换到dev', { from: 'harbour', to: 'dev' }],
    ['parcel_move', 'move it all to dev from harbour', { from: 'harbour', to: 'dev' }],
    [
      'parcel_deliver',
      'deliver PKG-7 tomorrow, tell a@example.com',
      { parcel: 'PKG-7', day: '2031-03-06', notify: 'a@example.com' },
    ],
    [
      'damage_report',
      "report damage: don't stack it if it's minor, at 5pm",
      { title: "don't stack it if it's minor, at 5pm" },
    ],
    ['damage_report', 'report minor damage "lid is off" please', { title: 'lid is off', level: 'minor' }],
    ['damage_report', 'report damage about a major leak', { title: 'a major leak' }],
    ['route_plan', 'plan zone1, the docks and dev', { sites: ['zone1', 'harbour', 'dev'] }],
    ['route_plan', 'plan a route to dev and harbour', { sites: ['dev', 'harbour'] }],
  ])('%s: %s', (name, words, args) => {
    expect(read(name, words)).toMatchObject({ calls: [args], doubts: {}, objection: undefined, time: undefined });
    expect(Object.keys(read(name, words).calls[0]).toSorted()).toEqual(Object.keys(args).toSorted());
  });

  test.each([
    ['van_status', 'where is fridge at the airport site', 'site', 'I know no site “airport”'],
    ['van_status', 'where is fridge in airport', 'site', 'I know no site “airport”'],
    ['van_status', 'fridge zone2?', 'site', 'I know no site “zone2”'],
    ['van_status', 'where is fridge at devices', 'site', 'I know no site “devices”'],
    ['van_status', 'where is fridge, except at dev', 'site', 'which site it is not'],
    ['van_wash', 'wash fridge or courier at dev', 'van', '“fridge” or “courier”'],
    ['van_load', 'load fridge by 2', 'crates', 'not the change'],
    ['van_load', 'load 2 more crates on fridge', 'crates', 'not the change'],
    ['parcel_refund', 'refund 10% on PKG-7', 'amount', 'cannot work out %'],
    ['parcel_refund', 'refund $5 on PKG-7', 'amount', 'must be in EUR'],
    ['parcel_weigh', 'weigh PKG-7 at 850 g', 'kg', 'must be in kg'],
    ['parcel_weigh', 'weigh PKG-7 to PKG-9 at 2', 'parcel', '“PKG-7” or “PKG-9”'],
    ['depot_load', 'how full is it from 10 March to 14 March', 'day', 'It could be'],
    ['stock_send', 'send a strap to dev without a check', 'skip_check', 'what “check” means'],
    ['parcel_deliver', 'deliver PKG-7 next week', 'day', 'more than one day'],
  ])('%s: %s is asked about', (name, words, field, reason) => {
    const { doubts, calls } = read(name, words);
    expect(doubts[field]).toContain(reason);
    expect(calls[0]).not.toHaveProperty(field);
  });

  test('a list makes a call for each of its values', () => {
    const pairs = (words) => read('van_wash', words).calls.map(({ van, site }) => `${van} ${site}`);
    expect(pairs('wash fridge and courier at dev')).toEqual(['fridge dev', 'courier dev']);
    expect(pairs('wash fridge, courier at dev and at harbour')).toHaveLength(4);
    expect(read('stock_send', '2 pallets and a strap to dev').calls.map(({ count }) => count)).toEqual([2, undefined]);
  });
});

describe('words that matter', () => {
  test.each([
    ["don't wash fridge at dev", 'negation'],
    ["Don't, wash fridge at dev", 'negation'],
    ['wash fridge at dev, not now though', 'negation'],
    ['no need to wash fridge at dev', 'negation'],
    ["fridge at dev doesn't need a wash", 'negation'],
    ['不要洗 dev 的 fridge', 'negation'],
    ['wasche fridge in dev nicht', 'negation'],
    ['stop washing fridge at dev', 'negation'],
    ['cancel the wash of fridge at dev', 'negation'],
    ['what happens when I wash fridge at dev', 'question'],
    ['Ana washed fridge at dev', 'report'],
    ["I'm washing fridge at dev", 'report'],
    ["I'll wash fridge at dev", 'report'],
    ['我已经洗了 dev 的 fridge', 'report'],
    ['did anyone wash fridge at dev?', 'question'],
    ['how do I wash fridge at dev', 'question'],
    ['should we wash fridge at dev', 'question'],
    ['maybe wash fridge at dev', 'tentative'],
    ['if it is muddy, wash fridge at dev', 'condition'],
    ['wash fridge at dev once it is back', 'condition'],
    ['wash fridge at dev after the inspection', 'condition'],
    ['wash whichever van is at dev', 'dependent'],
    ['wash fridge at dev and dm me', 'destination'],
  ])('%s asks for nothing now', (words, kind) => {
    expect(read('van_wash', words).objection?.kind).toBe(kind);
  });

  test.each([
    'wash fridge at dev when you get a sec',
    "it wasn't cleaned yesterday, so please wash fridge at dev",
    "wash fridge at dev, I don't know who muddied it",
    "don't forget to wash fridge at dev",
    'could you wash fridge at dev?',
    'fridge at dev needs a wash',
    'wash fridge at dev, we have visitors at 3pm',
  ])('%s does', (words) => {
    expect(read('van_wash', words)).toMatchObject({ objection: undefined, time: undefined, missing: [] });
  });

  test.each([
    ['wash fridge at dev at 6pm', 'at 6pm'],
    ['every morning at 8 wash fridge at dev', 'every morning at 8'],
    ['wash fridge at dev tomorrow at 6 Berlin time please', 'tomorrow at 6 Berlin time'],
    ['wash fridge at dev in 20 minutes', 'in 20 minutes'],
    ['wash fridge at dev before 6pm', 'before 6pm'],
    ['wash fridge at dev tonight', 'tonight'],
    ['wash fridge at dev at eod', 'at eod'],
  ])('%s is for later', (words, time) => {
    expect(read('van_wash', words).time).toMatchObject({ words: time, isAhead: true });
  });

  test('a negation, a condition or a time is noticed wherever it stands', () => {
    const request = fc.constantFrom(
      'wash fridge at dev',
      'please wash the courier at the docks',
      'can you wash bakery in testing',
    );
    const reason = fc.constantFrom('', 'it is filthy', 'the boss is coming', 'thanks');
    const obstacle = fc.constantFrom(
      'not now',
      'but not yet',
      'hold off',
      'if it is empty',
      'unless it rains',
      'tomorrow',
      'at 17:30',
      'every Friday',
      'maybe',
    );
    const sentence = fc.tuple(request, reason, obstacle).chain((parts) => fc.shuffledSubarray(parts, { minLength: 3 }));
    fc.assert(
      fc.property(sentence, (parts) => {
        const { objection, time } = read('van_wash', parts.filter(Boolean).join(', '));
        return Boolean(objection ?? time);
      }),
      { seed: 14, numRuns: 500 },
    );
  });

  test('no text makes it fail, and a long one keeps its text whole', () => {
    const words = fc.constantFrom(
      'wash',
      'fridge',
      'at',
      'and',
      'not',
      '"',
      '`',
      ':',
      ',',
      '\n',
      '5',
      '€',
      'PKG-1',
      'to',
      '的',
      "'s",
      'tomorrow',
      '*',
      '(',
      '😀',
    );
    const names = reader.texts.map(({ name }) => name);
    fc.assert(
      fc.property(
        fc.oneof(
          fc.string({ unit: 'grapheme' }),
          fc.array(words, { maxLength: 30 }).map((some) => some.join(' ')),
        ),
        (any) => {
          const message = reader.parse(any, moment);
          return (
            reader.read(names, message, [{ text: any }]).length === names.length && reader.gistsOf(message).length > 0
          );
        },
      ),
      { seed: 14, numRuns: 500 },
    );
    const log = 'at 09:10 *fridge* failed, 3 times.\n'.repeat(300).trim();
    expect(read('damage_report', `report damage:\n${log}`).calls).toEqual([{ title: log }]);
  });
});

describe('what was said before', () => {
  const earlier = [{ args: { van: 'fridge', site: 'dev' } }];
  test.each([
    ['wash it', earlier, { van: 'fridge', site: 'dev' }],
    ['wash courier', earlier, { van: 'courier', site: 'dev' }],
    [
      'wash it',
      [{ text: 'same here' }, { text: 'ALERT Mud: van=courier site=harbour' }],
      { van: 'courier', site: 'harbour' },
    ],
    ['wash it', [{ text: 'fridge and courier are at dev' }, ...earlier], { site: 'dev' }],
    ['wash the scooter', earlier, {}],
  ])('%s after %j', (words, sources, args) => {
    expect(read('van_wash', words, sources).calls).toEqual([args]);
  });

  test('the message’s own value goes first, and is not taken twice', () => {
    const [note] = read('parcel_note', "tell the depot the tape won't hold on PKG-8, sadly", [{ text: 'PKG-7' }]).calls;
    expect(note.parcel).toBe('PKG-8');
    expect(read('parcel_move', 'move stock from dev', earlier).calls).toEqual([{ from: 'dev' }]);
  });

  test('an amount never carries over', () => {
    const sources = [{ args: { parcel: 'PKG-7', amount: 5 } }, { text: 'it cost €20' }];
    expect(read('parcel_refund', 'refund it', sources).calls).toEqual([{ parcel: 'PKG-7' }]);
  });
});

test.each([
  ['buses at 9 tonight', '21:00'],
  ['buses at 3 in the afternoon', '15:00'],
  ['buses at 1 tonight', undefined],
  ['buses at 12 in the morning', undefined],
])('“%s” gives the time %s', (words, time) => {
  expect(read('bus_times', words).calls[0].time).toBe(time);
});
