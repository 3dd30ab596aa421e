/** Each permission's bit, under its name in Discord's settings. */
export const PERMISSIONS = {
  'View Channels': 1n << 10n,
  'Send Messages': 1n << 11n,
  'Attach Files': 1n << 15n,
  'Read Message History': 1n << 16n,
  'Send Messages in Threads': 1n << 38n,
};

/** A token begins with the application's id. */
export function applicationOf(token: string | undefined): string | undefined {
  return /^\d+$/.exec(Buffer.from(token?.split('.')[0] ?? '', 'base64').toString())?.[0];
}

export function inviteLink(application = 'APPLICATION_ID'): string {
  const permissions = Object.values(PERMISSIONS).reduce((all, bit) => all | bit);
  return `https://discord.com/oauth2/authorize?client_id=${application}&scope=bot+applications.commands&permissions=${permissions}`;
}
