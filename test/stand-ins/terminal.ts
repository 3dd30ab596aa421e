import { PassThrough, Writable } from 'node:stream';
import { onTestFinished } from 'vitest';
import { TerminalChat } from '../../bots/terminal/chat.ts';

/** Someone at the terminal chat, with the same face as the platforms' stand-ins. Buttons are words here. */
export function startTerminal() {
  const input = new PassThrough();
  let speaker;
  async function say(name, text) {
    if (name !== speaker) input.write(`/user ${name}\n`);
    speaker = name;
    input.write(`${text}\n`);
  }
  const terminal = {
    surface: 'terminal',
    env: {},
    roles: {},
    posts: [],
    say,
    id: (name) => `terminal:${name}`,
    mention: (name) => `terminal:${name}`,
    compose: () => undefined,
    click: (name, _post, label) => say(name, label === 'Stop' ? 'stop' : label.toLowerCase()),
    enter(name, label, values) {
      const pairs = Object.entries(values)
        .map(([key, value]) => `${key}=${JSON.stringify(value)}`)
        .join(' ');
      return say(name, label === 'Edit' ? `edit ${pairs}` : label === 'Fill in' ? pairs : `deny ${values.reason}`);
    },
    route({ core }) {
      const write = (chunk, _, done) => {
        terminal.posts.push({ id: terminal.posts.length, text: `${chunk}`.trimEnd(), buttons: {} });
        done();
      };
      const running = new TerminalChat(core, input, new Writable({ write }), false).run();
      onTestFinished(() => input.end() && running);
    },
  };
  return terminal;
}
