import { expect, onTestFinished, test } from 'vitest';
import { z } from 'zod';
import { assemble } from '../../../core/assemble.ts';
import { answerInWords } from '../../../core/conversation/answer-in-words.ts';
import { Engine } from '../../../core/engine/engine.ts';
import { openQuestions } from '../../../core/engine/record.ts';
import { keyOf } from '../../../core/engine/records.ts';
import { Outcome } from '../../../core/request/record.ts';
import { newRequest } from '../../../core/request/requests.ts';
import { Step } from '../../../core/request/step.ts';
import { openResources } from '../../../core/resources.ts';
import { serve } from '../../stand-ins/loopback.ts';
import { openProjectWith } from '../../support/bot.ts';
import { makeProject, noteSkill } from '../../support/project.ts';
import { onBothStores } from '../../support/stores.ts';

const callSkill = (step, id, call) => step.deps.gate.call(step, id, call);

onBothStores('work of many steps', (storeEnv) => {
  async function setUp(work, registry = {}) {
    const project = makeProject(registry, { ...noteSkill({ effect: 'write' }), ...noteSkill({}, { name: 'risky' }) });
    const resources = await openResources((await openProjectWith(project, await storeEnv())).options);
    onTestFinished(() => resources.close());
    const { conversation } = assemble({ ...resources.parts, onReleased() {} });
    // The bot's own engine and gate, with the work of the test in place of a conversation.
    const handler = {
      run: (turn) => work(new Step(turn, conversation)),
      present: (_, run) => run?.(),
      onReleased() {},
    };
    const { definition } = conversation.requests;
    const engine = new Engine({ ...resources.parts, definition, handler, queues: [] });
    const origin = { id: 'r1', surface: 'terminal', user: 'terminal:local', channel: 'c', thread: 't', sentAt: 0 };
    await engine.receive(newRequest(origin, { kind: 'words', text: '' }, engine.now()));
    async function enter() {
      await engine.advance(keyOf('r1'));
      return (await engine.read(keyOf('r1'))).request;
    }
    const approve = (question) => answerInWords(conversation, question.id, 'terminal:local', 'approve');
    return { enter, approve, effects: () => project.lines('effects.txt') };
  }

  test('a line written before a wait for approval is not written again', async () => {
    const target = await serve(() => ({ json: {} }));
    let thoughts = 0;
    const work = (top) =>
      top.run({ kind: 'other', id: 'chain', result: Outcome }, async (chain) => {
        const text = await chain.run(
          { kind: 'model', id: 'think', result: z.string() },
          async () => `thought ${++thoughts}`,
        );
        await callSkill(chain, 'log', { skill: 'note', args: { text } });
        return callSkill(chain, 'post', { skill: 'http_request', args: { url: target.url, method: 'POST' } });
      });
    const { enter, approve, effects } = await setUp(work, {
      skills: { http_request: { settings: { hosts: [target.host] } } },
    });
    const waiting = await enter();
    expect(waiting.steps).toMatchObject({
      chain: { state: 'waiting' },
      'chain/log': { state: 'done' },
      'chain/post': { state: 'waiting' },
    });
    await approve(waiting.questions[0]);
    expect((await enter()).outcome.status).toBe('done');
    expect(effects()).toEqual(['thought 1']);
    expect(target.requests.map((request) => request.headers['idempotency-key'])).toEqual(['r1/chain/post']);
  });

  test('an error after an effect is retried, and the stored result is reported', async () => {
    let entries = 0;
    const { enter, effects } = await setUp(async (top) => {
      const sent = await callSkill(top, 'send', { skill: 'note', args: { text: 'mail' } });
      if (++entries === 1) throw new Error('HTTP 500');
      return sent;
    });
    expect(await enter()).toMatchObject({ dueAt: expect.any(Number), setbacks: 1 });
    expect((await enter()).outcome.reply).toEqual(['Noted mail']);
    expect(effects()).toEqual(['mail']);
  });

  test('a request that always breaks still ends with a word', async () => {
    const { enter } = await setUp(() => Promise.reject(new Error('a bug')));
    for (let count = 0; count < 6; count++) expect((await enter()).outcome).toBeUndefined();
    expect((await enter()).outcome).toMatchObject({ status: 'failed', reply: [expect.stringContaining('request r1')] });
  });

  test('a branch that waits does not abandon one that is in mid-effect', async () => {
    const target = await serve(() => ({ json: {} }));
    target.fail(/POST/, { delayMs: 300 });
    const http_request = { settings: { hosts: [target.host] }, approval: false };
    const work = (top) =>
      Promise.all([
        callSkill(top, 'waits', { skill: 'risky', args: { text: 'a' } }),
        callSkill(top, 'slow', { skill: 'http_request', args: { url: target.url, method: 'POST' } }),
      ]);
    const { enter } = await setUp(work, { skills: { http_request } });
    expect((await enter()).steps).toMatchObject({ waits: { state: 'waiting' }, slow: { state: 'done' } });
  });

  test('parallel steps each have their own question, and each goes on when it is answered', async () => {
    const { enter, approve, effects } = await setUp(async (top) => {
      const calls = ['a', 'b'].map((text) => callSkill(top, text, { skill: 'risky', args: { text } }));
      return (await Promise.all(calls))[0];
    });
    const questions = openQuestions(await enter()).toSorted((a, b) => a.step.localeCompare(b.step));
    await approve(questions[1]);
    expect(openQuestions(await enter()).map((question) => question.step)).toEqual(['a']);
    await approve(questions[0]);
    expect((await enter()).outcome.status).toBe('done');
    expect(effects()).toEqual(['b', 'a']);
  });
});
