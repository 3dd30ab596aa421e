import { visible } from '../../core/content.ts';
import { readAudit } from '../../core/request/audit.ts';
import { openGuarded } from '../guard.ts';
import { EXIT, type GlobalOptions, type Output } from '../output.ts';
import { openStore } from '../wiring.ts';

export async function audit(options: GlobalOptions): Promise<Output> {
  const entries = await readAudit(await openStore(await openGuarded(options)));
  const lines = entries.map(({ at, request_id, requester, by = requester, event, skill = '-', detail }) =>
    [new Date(at).toISOString(), request_id, by, event, skill, detail.replace(/\s+/g, ' ')].join('  '),
  );
  return { json: entries, text: visible(lines.join('\n')) || 'Nothing yet.', exitCode: EXIT.ok };
}
