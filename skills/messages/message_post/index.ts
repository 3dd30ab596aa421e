import { defineSkill, type Part, SkillError, z } from 'skillbot';
import settings from './settings.ts';

export default defineSkill({
  input: z.object({
    channel: z.string().trim().min(1, 'name a channel').describe('the name of the channel, such as general'),
    text: z.string().trim().min(1, 'say what to post').describe('the message to post'),
  }),
  output: z.object({ name: z.string(), channel: z.string() }),
  settings,
  prepare({ channel: asked, text }, { settings, chat, user }) {
    const { name, channel } = find(asked, settings.channels);
    chat.check(channel, postOf(user, text));
    return {
      action: { name, channel, text },
      args: { channel: name },
      preview: `To #${name} (${channel}), from ${user}:\n\n${text}`,
    };
  },
  async run({ name, channel, text }, { chat, user }) {
    await chat.post(channel, postOf(user, text));
    return { name, channel };
  },
  reply: ({ name }) => `Posted in #${name}.`,
});

const bare = (name: string) => name.replace(/^#/, '');

/** By name, or else by id, which is how a channel mention arrives. */
function find(asked: string, channels: Record<string, string>) {
  const listed = Object.entries(channels).map(([name, channel]) => ({ name: bare(name), channel }));
  const wanted = bare(asked);
  const found =
    listed.find(({ name }) => name === wanted) ??
    listed.find(({ name }) => name.toLowerCase() === wanted.toLowerCase()) ??
    listed.find(({ channel }) => channel === wanted || channel.split(':')[1] === wanted);
  if (found) return found;
  const names = listed.map(({ name }) => `#${name}`).join(', ');
  throw new SkillError('refused', `I cannot post in #${wanted}, only in ${names}.`);
}

/** The asker comes first, so that the text cannot pose as someone else's. */
const postOf = (person: string, text: string): Part[] => [{ line: ['From ', { person }, ':'] }, text];
