// Stores nothing, so it sets the pace.
import { App, LogLevel } from '@slack/bolt';

const { SLACK_BOT_TOKEN: token, SLACK_SIGNING_SECRET: signingSecret, SLACK_API_URL: slackApiUrl, PORT } = process.env;
const app = new App({ token, signingSecret, clientOptions: { slackApiUrl }, logLevel: LogLevel.ERROR });
app.event('app_mention', ({ event, say }) => say({ text: 'pong', thread_ts: event.ts }));
await app.start({ port: Number(PORT), host: '127.0.0.1' });
