import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { serve } from '../../stand-ins/loopback.ts';
import { move, startModelFor } from '../../stand-ins/model.ts';
import { openProjectWith, runJson, startBot } from '../../support/bot.ts';
import { makeProject } from '../../support/project.ts';

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const json = (schema, required = true) => ({ required, content: { 'application/json': { schema } } });
const query = (name, schema, more) => ({ name, in: 'query', schema, ...more });
const texts = { type: 'array', items: { type: 'string' } };

const SHOP = {
  openapi: '3.0.3',
  servers: [{ url: 'http://127.0.0.1:1' }],
  tags: [{ name: 'Customer Orders', description: 'Find and change orders' }],
  paths: {
    '/orders': {
      get: {
        operationId: 'listOrders',
        summary: 'List the orders',
        tags: ['Customer Orders'],
        parameters: [
          query('status', { type: 'array', items: { type: 'string', enum: ['open', 'paid'] } }),
          query('ids', texts, { explode: 'false', required: 'false' }),
          query('words', texts, { style: 'pipeDelimited', explode: false }),
          query('filter', { type: 'object' }, { style: 'deepObject' }),
          query('page[size]', { type: 'integer', maximum: '50', default: 20 }),
          { name: 'X-Region', in: 'header', schema: { type: 'string' } },
          { name: 'X-Key', in: 'header', required: true, schema: { type: 'string' } },
        ],
      },
      post: {
        operationId: 'createOrder',
        summary: 'Place an order',
        requestBody: json({ allOf: [ref('Order'), { required: ['address'] }] }),
      },
      put: { operationId: 'replaceOrders', requestBody: json({ type: 'array', items: ref('Order') }) },
    },
    '/orders/{id}': {
      parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }],
      patch: {
        operationId: 'updateOrder',
        requestBody: json({
          properties: {
            id: { type: 'integer' },
            note: { type: 'string', nullable: true },
            gift: { type: 'boolean', default: false },
          },
        }),
      },
      delete: {},
    },
    '/pay': {
      post: {
        operationId: 'pay',
        requestBody: json({
          oneOf: ['card', 'iban'].map((name) => ({
            required: [name, 'amount'],
            additionalProperties: false,
            properties: { amount: { type: 'number' }, [name]: { type: 'string' } },
          })),
        }),
      },
      put: {
        operationId: 'payByForm',
        requestBody: {
          content: {
            'application/x-www-form-urlencoded': { schema: { properties: { to: texts, meta: { type: 'object' } } } },
          },
        },
      },
    },
  },
  components: {
    schemas: {
      Address: {
        type: 'object',
        required: ['city'],
        properties: { city: { type: 'string' }, floor: { type: 'integer', nullable: true } },
      },
      Order: {
        type: 'object',
        required: ['id'],
        properties: {
          id: { type: 'integer', readOnly: true },
          address: ref('Address'),
          parts: { type: 'array', items: ref('Order') },
        },
      },
    },
  },
};

async function setUp({ spec = SHOP, files = { 'shop.yaml': spec }, settings = { approval: false }, skills, env } = {}) {
  const server = await serve(() => ({ json: [{ id: 7 }] }));
  const shop = {
    spec: `./${Object.keys(files)[0]}`,
    url: `${server.url}/api/`,
    headers: { 'X-Key': '${secrets.KEY}' },
    ...settings,
  };
  const project = makeProject({ openapi: { shop }, skills }, files);
  const bot = await startBot(project, { KEY: 'plain-test-value-81', ...env });
  const sent = () => server.requests.map(({ method, path, query, body }) => `${method} ${path}${query} ${body}`.trim());
  return { bot, server, project, sent, own: () => bot.core.catalog.all.filter(({ name }) => name.startsWith('shop_')) };
}

test('operations become skills, tags groups, and all but reads are risky', async () => {
  const { bot, own, server } = await setUp({ settings: { approval: { count: 1 } } });
  expect(bot.core.catalog.problems).toEqual([]);
  expect(own().map(({ name, group, effect }) => `${name} ${group} ${effect}`)).toEqual([
    'shop_list_orders shop_customer_orders read',
    ...['create_order', 'replace_orders', 'update_order', 'delete_orders_id', 'pay', 'pay_by_form'].map(
      (name) => `shop_${name} shop risky`,
    ),
  ]);
  expect(bot.core.registry.groups.shop_customer_orders.description).toBe('Find and change orders');
  expect((await bot.ask('!shop_list_orders', { user: 'dev' })).status).toBe('refused');
  expect((await bot.ask('!shop_list_orders x_region=eu')).data.body).toEqual([{ id: 7 }]);
  expect(server.requests[0].headers).toMatchObject({ 'x-key': 'plain-test-value-81', 'x-region': 'eu' });
  const card = await bot.ask('!shop_delete_orders_id 7');
  expect([card.status, card.text.includes('DELETE http'), card.text.includes('plain-test')]).toEqual([
    'needs_approval',
    true,
    false,
  ]);
});

test.each([
  ['list_orders status=open,paid ids=a,b words=x,y', 'GET /api/orders?status=open&status=paid&ids=a%2Cb&words=x%7Cy'],
  [
    'list_orders filter={"a":{"b":"1&c=2"}} page_size=5',
    'GET /api/orders?filter%5Ba%5D%5Bb%5D=1%26c%3D2&page%5Bsize%5D=5',
  ],
  ['list_orders ids=${secrets.KEY}', 'GET /api/orders?ids=%24%7Bsecrets.KEY%7D'],
  ['create_order address={"city":"Oslo","floor":null}', 'POST /api/orders {"address":{"city":"Oslo","floor":null}}'],
  [
    'create_order address={"city":"A"} parts=[{"parts":[]}]',
    'POST /api/orders {"address":{"city":"A"},"parts":[{"parts":[]}]}',
  ],
  ['replace_orders body=[{}]', 'PUT /api/orders [{}]'],
  ['replace_orders body={},{}', 'PUT /api/orders [{},{}]'],
  ['update_order id=a/b?c body_id=8 note=null', 'PATCH /api/orders/a%2Fb%3Fc {"id":8,"note":null}'],
  ['update_order id=7 note=${secrets.KEY}', 'PATCH /api/orders/7 {"note":"${secrets.KEY}"}'],
  ['pay amount=5 iban=X', 'POST /api/pay {"amount":5,"iban":"X"}'],
  ['pay_by_form to=a,b meta={"k":"v"}', 'PUT /api/pay to=a&to=b&meta%5Bk%5D=v'],
])('%s', async (call, request) => {
  const { bot, sent } = await setUp();
  expect([(await bot.ask(`!shop_${call}`)).status, sent()]).toEqual(['done', [request]]);
});

test('what is missing or wrong is asked for, and no value leaves the url', async () => {
  const { bot, sent } = await setUp();
  const statuses = [];
  for (const call of ['list_orders page_size=51', 'pay amount=5', 'create_order address={}', 'delete_orders_id ..'])
    statuses.push((await bot.ask(`!shop_${call}`)).status);
  expect([statuses, sent()]).toEqual([['needs_input', 'needs_input', 'needs_input', 'refused'], []]);
  expect((await bot.ask('!shop_create_order', { thread: 'a' })).text).toContain('as JSON: {"city": string');
  await bot.ask('{"city": "Oslo"}', { thread: 'a' });
  expect(sent()).toEqual(['POST /api/orders {"address":{"city":"Oslo"}}']);
});

const one = (operation) => ({ openapi: '3.1.0', paths: { '/x': { post: { operationId: 'x', ...operation } } } });
const needs = (...names) => ({
  oneOf: names.map((name) => ({ required: [name], properties: { [name]: { type: 'string' } } })),
});
const env = query('env', { type: ['string', 'null'], default: 'prod' });
const form = (schema, encoding) => ({
  requestBody: { content: { 'application/x-www-form-urlencoded': { schema, encoding } } },
});
const LONG = '1234567890123456789';

test.each([
  [
    'a long id',
    { parameters: [query('a', { type: 'integer' })], requestBody: json({ properties: { b: { type: 'integer' } } }) },
    `a=${LONG} b=${LONG}`,
    `?a=${LONG} {"b":${LONG}}`,
  ],
  [
    'two sets of alternatives',
    { requestBody: json({ allOf: [needs('a', 'b'), needs('c', 'd')] }) },
    'a=1 d=2',
    ' {"a":"1","d":"2"}',
  ],
  ['no named properties', { requestBody: json({ type: 'object', properties: {} }) }, 'body={"a":1}', ' {"a":1}'],
  [
    'free keys',
    { requestBody: json({ properties: { a: {} }, additionalProperties: { type: 'integer' } }) },
    'a=x body={"b":1}',
    ' {"a":"x","b":1}',
  ],
  [
    'a read-only part',
    { requestBody: json({ allOf: [{ properties: { id: { readOnly: true }, a: {} } }, { required: ['id'] }] }) },
    'a=x',
    ' {"a":"x"}',
  ],
  [
    'a form’s encoding',
    form({ properties: { a: { type: 'array' }, b: texts } }, { b: { explode: false } }),
    'a=[{"p":1}] b=x,y',
    ' a%5B0%5D%5Bp%5D=1&b=x%2Cy',
  ],
  [
    'an empty list that is required',
    { parameters: [query('ids', texts, { required: true })] },
    'ids=[]',
    'needs_input',
  ],
  [
    'a key that is an argument',
    { parameters: [env, query('filter', { type: 'object' })] },
    'env=dev filter={"env":"prod"}',
    'refused',
  ],
])('%s', async (_, operation, args, expected) => {
  const { bot, sent } = await setUp({ spec: one(operation) });
  const { status } = await bot.ask(`!shop_x ${args}`);
  expect(sent()[0]?.replace('POST /api/x', '') ?? status).toBe(expected);
});

test('null is judged as the default that it leaves to the service, and merge keys are followed', async () => {
  const spec = `x-shared: &query { in: query }\n${stringify(one({ parameters: [{ ...env, in: 'MERGE' }] })).replace('in: MERGE', '<<: *query')}`;
  const { bot } = await setUp({ spec, skills: { shop_x: { rules: [{ when: { env: 'prod' }, approval: true }] } } });
  expect([(await bot.ask('!shop_x env=null')).status, (await bot.ask('!shop_x env=dev')).status]).toEqual([
    'needs_approval',
    'done',
  ]);
});

test('schemas that all refer to each other stay small', async () => {
  const names = Array.from({ length: 15 }, (_, at) => `S${at}`);
  const schemas = Object.fromEntries(
    names.map((name) => [name, { properties: Object.fromEntries(names.map((each) => [each, ref(each)])) }]),
  );
  const { own } = await setUp({ spec: { ...one({ requestBody: json(ref('S0')) }), components: { schemas } } });
  expect(JSON.stringify(own()[0].manifest.input).length).toBeLessThan(20_000);
});

test('a default is left to the service, and still judged by the rules', async () => {
  const { bot } = await setUp({
    skills: { shop_update_order: { rules: [{ when: { gift: false }, approval: true }] } },
  });
  const card = await bot.ask('!shop_update_order id=7 note=x');
  expect([card.status, card.text.includes('gift')]).toEqual(['needs_approval', false]);
});

test('the model fills a nested body', async () => {
  const args = { address: { city: 'Oslo', floor: null }, parts: null };
  const model = await startModelFor({
    arguments: args,
    steps: move('show', 'shop_create_order'),
    stance: ({ prompt }) => ({ stance: prompt.includes('shop_create_order') ? 'request' : 'other' }),
    group: { group: 'shop', reason: '' },
    skill: { skill: 'shop_create_order', reason: '' },
  });
  const { bot, sent } = await setUp({ env: model.env });
  const card = await bot.ask('place an order that goes to Oslo');
  await bot.answer(card, 'approve');
  expect(JSON.stringify(model.calls.find(({ name }) => name === 'arguments').schema)).toContain('"city"');
  expect(sent()).toEqual(['POST /api/orders {"address":{"city":"Oslo"}}']);
});

test('an operation that cannot be used is named, the rest load, and no reference is fetched', async () => {
  const elsewhere = await serve(() => ({ json: { type: 'string' } }));
  const post = (operationId, requestBody) => ({ post: { operationId, requestBody } });
  const paths = {
    '/a': post('remote', json({ $ref: `${elsewhere.url}/a.json` })),
    '/b': post('dangling', json(ref('Gone'))),
    '/c': post('upload', { content: { 'multipart/form-data': {} } }),
    '/../d': post('climbs'),
    '/e': post('outside', json({ $ref: '../skills.registry.yaml' })),
    '/f': post('split', json({ $ref: './parts/pet.yaml' })),
  };
  const files = {
    'api/shop.json': JSON.stringify({ openapi: '3.1.0', paths }),
    'api/parts/pet.yaml': { properties: { age: { type: ['integer', 'null'] } } },
  };
  const { bot, project, own, sent } = await setUp({ files });
  const { problems } = await runJson(project, ['check'], { KEY: 'plain-test-value-81' });
  expect(problems.map((problem) => problem.split(' ')[2])).toEqual([
    'remote',
    'dangling',
    'upload',
    'climbs',
    'outside',
  ]);
  await bot.ask('!shop_split age=null');
  expect([own().length, sent(), elsewhere.requests]).toEqual([1, ['POST /api/f {"age":null}'], []]);
});

test.each([
  ['with a BOM and CRLF', 'shop.json', `\ufeff${JSON.stringify(SHOP, null, 2).replaceAll('\n', '\r\n')}`],
  ['under an odd name', 'my shop #2 (100%).YML', stringify(SHOP)],
])('a file that is saved %s loads the same', async (_, name, content) => {
  expect((await setUp({ files: { [name]: content } })).own().length).toBe(7);
});

test.each([
  [{ swagger: '2.0', paths: {} }, /Swagger 2/],
  ['{ "openapi": "3.0.0", ', /no OpenAPI 3 file.*\(/],
  ['', /no OpenAPI 3 file/],
  [Buffer.from('\ufeffopenapi: 3', 'utf16le'), /not UTF-8/],
])('a file that cannot be used stops nothing else: %j', async (spec, message) => {
  const { bot } = await setUp({ spec, skills: { shop_pay: {} } });
  expect([bot.core.catalog.problems[0], (await bot.ask('!calculator 1+1')).status]).toEqual([
    expect.stringMatching(message),
    'done',
  ]);
});

test('include takes the file’s own names, a misspelt entry stops the start, and an edit of the file is taken up', async () => {
  const { own, project } = await setUp({ settings: { include: ['*Order*'], exclude: ['replace_*'] } });
  expect(own().length).toBe(3);
  project.write('shop.yaml', { ...SHOP, paths: { '/orders': SHOP.paths['/orders'] } });
  await expect.poll(() => own().length).toBe(2);
  const misspelt = makeProject(
    { openapi: { shop: { spec: 'a.yaml', url: 'http://127.0.0.1:1' } }, skills: { shop_pai: {} } },
    { 'a.yaml': SHOP },
  );
  await expect(openProjectWith(misspelt, {})).rejects.toThrow(/shop_pay/);
});
