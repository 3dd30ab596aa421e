import { setTimeout as sleep } from 'node:timers/promises';

const LOOK_EVERY_MS = 100;
/** After this, Discord's acknowledgement no longer waits for the store. */
const CLICK_WITHIN_MS = 2300;
const PATIENCE_MS = 240_000;
const FINAL_WORD = /^(Did \d+|Sent to|Denied|\S+ denied)|failed: |confirmed that|left it as it is/m;

const within = (ms, promise) => Promise.race([promise.catch(() => {}), sleep(ms)]);

/** Each request's posts by the message that they reply to, without a search through all of them. */
export function threadsOf(chat) {
  const threads = new Map();
  let seen = 0;
  return (id) => {
    for (const post of chat.posts.slice(seen)) threads.set(post.replyTo, [...(threads.get(post.replyTo) ?? []), post]);
    seen = chat.posts.length;
    return threads.get(id) ?? [];
  };
}

/**
 * Sends one request and sees it through as a person would, going only by what stands in the chat. Resolves to a
 * function that gives the final words, or to undefined if the bot fell silent. "Run again" is never pressed.
 */
export async function seeThrough({ chat, thread }, request) {
  const { n, who, where, text, redeliver, decision } = request;
  async function deliver(message) {
    // Slack sends an event until it is acknowledged. Discord sends it once.
    for (let retry = 0; !(await within(3000, message.send(retry))); retry++) await sleep(500);
    if (redeliver) await within(3000, message.send(1));
  }
  /** Until one click is acknowledged, and then never again, so that a click that is lost shows. */
  async function press(post, label) {
    const isTaken = (ack) => ack && !ack.data?.content?.includes('could not confirm');
    const click = (name) => within(CLICK_WITHIN_MS, (async () => chat.click(name, post, label))());
    while (
      label in post.buttons &&
      !(await Promise.all((redeliver ? ['lead', 'ops'] : ['lead']).map(click))).some(isTaken)
    )
      await sleep(500);
  }

  const message = chat.surface === 'discord' ? chat.miss(who, text, where) : chat.compose(who, text, where);
  await deliver(message);
  const handled = new Set();
  const finalWords = () =>
    thread(message.id).filter(({ text }) => FINAL_WORD.test(text) && !/asks to run|It is unknown/.test(text));
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(LOOK_EVERY_MS)) {
    if (finalWords().length > 0) return finalWords;
    const due = (test) => thread(message.id).find((post) => test(post) && !handled.has(post) && handled.add(post));
    const card = due(({ buttons }) => buttons.Approve);
    if (card) {
      request.approved = decision === 'Approve';
      await press(card, decision);
    }
    const doubt = due(({ buttons }) => buttons['It happened']);
    if (doubt) {
      request.doubted = true;
      await press(doubt, request.effects > 0 ? 'It happened' : 'Leave it');
    }
    const form = due(({ buttons }) => buttons['Fill in']);
    if (form) await deliver(chat.compose(who, `n=${n}`, { ...where, thread: message }));
  }
  request.stuck = thread(message.id).map((post) => post.text);
  return undefined;
}
