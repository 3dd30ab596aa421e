import { setTimeout as sleep } from 'node:timers/promises';

const LOOK_EVERY_MS = 100;
/** After this, Discord's acknowledgement no longer waits for the store. */
const CLICK_WITHIN_MS = 2300;
const PATIENCE_MS = 240_000;
/** Time for an effect to land, if the bot wrongly acts on the card alone or on the wrong person's press. */
const HESITATION_MS = 500;
/** An agent asks for its result at every so many looks. */
const LOOKS_PER_POLL = 10;
const FINAL_WORD =
  /^(Did \d+|Sent to|Denied|\S+ denied|Cancelled\.$|I have no skill|I did not (run|use)|The model gave no|I cannot answer)|failed: |confirmed that|left it as it is/m;
/** In an event's post, and in the action on a client's card. */
const NUMBER = /Order (\d+) is due|POST http:\S+\/(\d+)/;

export const APPROVERS = ['lead', 'ops'];
const NOT_AN_APPROVER = 'dev';

const within = (ms, promise) => Promise.race([promise.catch(() => {}), sleep(ms)]);

export const isCard = ({ buttons }) => 'Approve' in buttons;

/** Each request's posts by the message that they reply to, or else by its number, without a search through all of them. */
export function threadsOf(chat) {
  const threads = new Map();
  let seen = 0;
  return (id) => {
    for (const post of chat.posts.slice(seen)) {
      const key = post.replyTo ?? `#${NUMBER.exec(post.text)?.slice(1).join('')}`;
      threads.set(key, [...(threads.get(key) ?? []), post]);
    }
    seen = chat.posts.length;
    return threads.get(id) ?? [];
  };
}

/**
 * Sends one request and sees it through as a person would, going only by what stands in the chat. Resolves to a
 * function that gives the final words, or to undefined if the bot fell silent. "Run again" is never pressed.
 * On a `meddled` card, someone who is not entitled presses Approve first.
 */
export async function seeThrough({ chat, thread, programs }, request) {
  const { n, kind, who, where, text, redeliver, decision, meddled, hesitationMs = HESITATION_MS } = request;
  async function deliver(message) {
    // Slack sends an event until it is acknowledged. Discord sends it once.
    for (let retry = 0; !(await within(3000, message.send(retry))); retry++) await sleep(500);
    if (redeliver) await within(3000, message.send(1));
  }
  /** Until one click is acknowledged, and then never again, so that a click that is lost shows. */
  async function press(post, label, names = redeliver || label === 'Race' ? APPROVERS : APPROVERS.slice(0, 1)) {
    const isTaken = (ack) => ack && !ack.data?.content?.includes('could not confirm');
    async function click(name) {
      const pressed = label === 'Race' ? (name === APPROVERS[0] ? 'Approve' : 'Deny') : label;
      const ack = chat.click(name, post, pressed);
      // As the click leaves: its effect may rightly land before its acknowledgement, which can also be lost.
      request.approved ||= pressed === 'Approve' && APPROVERS.includes(name);
      return ack;
    }
    const clickAll = () => Promise.all(names.map((name) => within(CLICK_WITHIN_MS, click(name))));
    while ((label === 'Race' ? 'Approve' : label) in post.buttons && !(await clickAll()).some(isTaken))
      await sleep(500);
  }

  request.deadline ??= Date.now() + PATIENCE_MS;
  let message;
  if (text) {
    message = chat.surface === 'discord' ? chat.miss(who, text, where) : chat.compose(who, text, where);
    request.messageId = message.id;
    await deliver(message);
  } else {
    const send = () =>
      kind === 'client' ? programs.charge(request) : programs.post(request, `${kind}-${chat.surface}`);
    await Promise.all([send(), redeliver && send()]);
  }
  const posts = () => (message ? thread(message.id) : thread(`#${n}`).flatMap((post) => [post, ...thread(post.id)]));
  const handled = new Set();
  const results = [];
  const finalWords = () =>
    kind === 'client'
      ? results
      : posts().filter(({ text }) => FINAL_WORD.test(text) && !/asks to run|It is unknown|^Outcome: /m.test(text));
  let decideAt = meddled ? undefined : 0;
  for (let looks = 1; Date.now() < request.deadline; looks++, await sleep(LOOK_EVERY_MS)) {
    const result = kind === 'client' && looks % LOOKS_PER_POLL === 0 && (await programs.status(request));
    if (result && result.status !== 'pending') results.push(result);
    if (finalWords().length > 0) return finalWords;
    const due = (test) => posts().find((post) => test(post) && !handled.has(post) && handled.add(post));
    const untouched = decideAt === undefined && posts().find(isCard);
    if (untouched) {
      await press(untouched, 'Approve', [NOT_AN_APPROVER]);
      request.meddledWith = true;
      decideAt = Date.now() + hesitationMs;
    }
    // Once, since a second press after a denial is a new request.
    const offer = !request.wasOffered && due(({ buttons }) => buttons.Charge);
    request.wasOffered ||= Boolean(offer);
    if (offer) await press(offer, 'Charge', [who]);
    // Without the model's word the bot may ask what was meant.
    const choice = due(({ buttons }) => buttons.Cancel && !buttons['Fill in']);
    if (choice) await press(choice, 'Cancel', [who]);
    const card = Date.now() >= decideAt && due(isCard);
    if (card) await press(card, decision);
    const doubt = due(({ buttons }) => buttons['It happened']);
    if (doubt) {
      request.doubted = true;
      await press(doubt, request.effects > 0 ? 'It happened' : 'Leave it');
    }
    const form = due(({ buttons }) => buttons['Fill in']);
    if (form) await deliver(chat.compose(who, `n=${n}`, { ...where, thread: message }));
  }
  request.stuck = posts().map((post) => post.text);
  return undefined;
}
