import type { Dispatcher } from 'undici';
import { ConfigError } from '../core/base/errors.ts';
import type { Setup } from './environment.ts';

/** Sends this process's requests through the proxy that the usual variables name, if they name one. */
export async function useProxy({ variables, environment, secrets }: Setup): Promise<Dispatcher | undefined> {
  const read = (name: string) => variables[name.toLowerCase()] ?? variables[name] ?? '';
  const [httpProxy, httpsProxy] = ['HTTP_PROXY', 'HTTPS_PROXY'].map((name) => {
    // As curl takes it.
    const address = read(name).replace(/^(?!\w+:\/\/)(?=.)/, 'http://');
    if (address && !URL.canParse(address))
      throw new ConfigError(`${name}: expected an address such as http://proxy:3128.`);
    if (URL.parse(address)?.password) secrets.take([name, name.toLowerCase()]);
    return address;
  });
  if (!httpProxy && !httpsProxy) return undefined;
  const noProxy = read('NO_PROXY');
  const { EnvHttpProxyAgent, setGlobalDispatcher } = await import('undici');
  const dispatcher = new EnvHttpProxyAgent({ httpProxy: httpProxy ?? '', httpsProxy: httpsProxy ?? '', noProxy });
  setGlobalDispatcher(dispatcher);
  // discord.js opens its gateway with node:http, and has no option for an agent.
  if (environment.DISCORD_TOKEN) {
    const { createGlobalProxyAgent } = await import('global-agent');
    Object.assign(createGlobalProxyAgent(), {
      HTTP_PROXY: httpProxy || null,
      HTTPS_PROXY: httpsProxy || httpProxy,
      NO_PROXY: noProxy || null,
    });
  }
  return dispatcher;
}
