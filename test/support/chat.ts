import { expect } from 'vitest';
import { startDiscord } from '../stand-ins/discord.ts';
import { startSlack } from '../stand-ins/slack.ts';
import { startBot } from './bot.ts';
import { makeProject } from './project.ts';

export const PLATFORMS = {
  'Slack over Socket Mode': () => startSlack('socket'),
  'Slack over HTTP': () => startSlack('http'),
  Discord: startDiscord,
};

/** A project in which "lead" is the admin, with a bot connected to the stand-in. */
export async function connect(chat, { env = {}, registry = {}, files = {}, start = startBot } = {}) {
  const roles = { admin: [chat.id('lead')], ...chat.roles, ...registry.roles };
  const project = makeProject({ ...registry, roles }, files);
  async function launch(...rest) {
    const bot = await start(project, { ...chat.env, ...env }, ...rest);
    chat.route(bot);
    return bot;
  }
  return { project, launch, bot: await launch() };
}

/** Waits for a post, and gives a copy that keeps its buttons, as a stale screen does. */
export async function postWith(chat, wanted) {
  const find = () => chat.posts.findLast((post) => post.text.includes(wanted) || wanted in post.buttons);
  await expect
    .poll(() => find() ?? `no "${wanted}" in ${JSON.stringify(chat.posts.map((post) => post.text))}`)
    .toBeTypeOf('object');
  return { ...find() };
}

/** The post as it stands now. */
export const current = (chat, { id }) => chat.posts.find((post) => post.id === id);

export async function dialogOf(chat, open) {
  const before = chat.dialogs.length;
  await open();
  await expect.poll(() => chat.dialogs.length).toBe(before + 1);
  return chat.dialogs.at(-1);
}

/** Presses a button, and fills in the dialog that it opens. */
export async function enter(chat, name, post, label, values) {
  if (chat.surface === 'terminal') return chat.enter(name, label, values);
  return chat.submit(await dialogOf(chat, () => chat.click(name, post, label)), values);
}

/** Waits for the `count`th card. */
export async function cardNumber(chat, count) {
  const cards = () => chat.posts.filter((post) => post.text.includes('asks to run'));
  await expect.poll(() => cards().length).toBe(count);
  return { ...cards().at(-1) };
}

/** The posts without the status that a busy machine shows before a card. */
export const withoutStatus = (chat) =>
  chat.posts.filter(({ text }) => !/^(This needs a decision|Working on it)/.test(text));

/** Without what the status of slow work turns into, so that a count does not depend on the machine. */
export const answersIn = (chat) =>
  chat.posts.filter(({ text }) => !['Got it.', 'This needs a decision.'].includes(text));
