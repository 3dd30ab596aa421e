// The adapters take the token, the API's address and REDIS_URL from the environment.
import { createSlackAdapter } from '@chat-adapter/slack';
import { createRedisState } from '@chat-adapter/state-redis';
import { serve } from '@hono/node-server';
import { Chat } from 'chat';

const bot = new Chat({
  userName: 'bot',
  adapters: { slack: createSlackAdapter() },
  state: createRedisState(),
  logger: 'error',
});
bot.onNewMention((thread) => thread.post('pong'));
await bot.initialize();
serve({ fetch: (request) => bot.webhooks.slack(request), port: Number(process.env.PORT), hostname: '127.0.0.1' });
