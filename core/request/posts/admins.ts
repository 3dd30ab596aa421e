import type { Part } from '../../content.ts';
import { milliseconds } from '../../duration.ts';
import { reasonOf } from '../../errors.ts';
import { digest } from '../../json.ts';
import type { Runtime } from '../../runtime.ts';

/** A DM to each admin who is named one by one. However many processes have this news, it is sent once an hour at most. */
export async function tellAdmins(runtime: Runtime, body: Part[], platforms = runtime.platforms): Promise<void> {
  const { store, registry, secrets, log } = runtime;
  const news = digest([body, platforms]);
  if (
    platforms.length === 0 ||
    !(await store.commit([{ key: `told:${news}`, version: 0, value: '', ttlMs: milliseconds('1h') }]))
  )
    return;
  for (const platform of platforms) {
    const surface = runtime.surface(platform);
    const [page] = surface.render({ body: secrets.mask(body), footer: [], buttons: [] });
    for (const person of registry.roles.individuals(['admin'], platform)) {
      await surface
        .send({ person, key: digest([news, person, runtime.now()]).slice(0, 24) }, page)
        .catch((error) => log.warn(`${person} could not be sent a DM: ${reasonOf(error)}`));
    }
  }
}
