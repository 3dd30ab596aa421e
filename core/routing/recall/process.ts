import { createBirpc } from 'birpc';
import type { RecallCalls } from './recall.ts';
import { type Listener, RecallService } from './service.ts';

let service: RecallService | undefined;
const calls: RecallCalls = {
  learn(settings, skills, patienceMs) {
    service ??= new RecallService(settings, bot);
    service.learn(skills, patienceMs);
  },
  recall: async (text) => service?.recall(text),
  encode: async (texts, background) => service?.encode(texts, background) ?? [],
};
const bot = createBirpc<Listener, RecallCalls>(calls, {
  post: (data) => process.send?.(data, () => {}),
  on: (listener) => process.on('message', listener),
  eventNames: ['progress', 'warn'],
});

// It ends with the bot, which still needs it while it drains after a signal to the whole group.
process.on('disconnect', () => process.exit());
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
