import { propertiesOf, requiredOf } from '../base/shape.ts';
import { secretsIn } from '../base/template.ts';
import { unknown } from '../base/yaml-file.ts';
import type { Secrets } from '../policy/secrets.ts';
import { callsOf } from './doors.ts';
import { audienceOf } from './permission.ts';
import type { Registry } from './registry.ts';
import type { Offer } from './skill.ts';

// What would keep a hook or a client from working. None stops the start, so that the others still get in.

/** Secrets that are missing or shared. All are masked from now on. */
export function doorKeyFaults({ source, hooks, clients }: Registry, secrets: Secrets): string[] {
  const faults: Error[] = [];
  const keys = [
    ...Object.entries(hooks).map(([name, { secret }]) => ({ path: ['hooks', name, 'secret'], reference: secret })),
    ...Object.entries(clients).map(([name, { token }]) => ({ path: ['clients', name, 'token'], reference: token })),
  ].map(({ path, reference }) => ({ path, name: secretsIn(reference)[0], value: secretOf(reference, secrets) }));
  for (const { path, name, value } of keys) {
    if (!value) faults.push(source.error(path, `${name} is not set, so nothing is let in. Put it in .env`));
    else if (path[0] === 'clients' && keys.filter((other) => other.value === value).length > 1)
      faults.push(
        source.error(path, 'another client or hook has the same, so this one is not let in. Give it its own'),
      );
  }
  return faults.map(({ message }) => message);
}

/** Calls that a hook cannot make. This loads their skills' code, so brief commands do not ask. */
export async function hookCallFaults(registry: Registry, { skills, withheld }: Offer): Promise<string[]> {
  const { source, hooks, roles } = registry;
  const faults: Error[] = [];
  for (const [name, hook] of Object.entries(hooks)) {
    for (const { path, args, ...call } of callsOf(name, hook)) {
      const fault = (key: string, problem: string) => faults.push(source.error([...path, key], problem));
      const skill = skills.get(call.skill);
      const [origin = ''] = call.skill.split('_');
      const isAway =
        Object.hasOwn({ ...registry.mcp, ...registry.openapi }, origin) &&
        ![...skills.keys()].some((each) => each.startsWith(`${origin}_`));
      // That has been reported already.
      if (!skill && isAway) continue;
      const reason = withheld.get(call.skill);
      if (!skill)
        fault(
          'skill',
          reason ? `it is not offered, since ${reason}` : unknown('skill', call.skill, [...skills.keys()]),
        );
      const schema = (await skill?.input())?.schema;
      if (!skill || !schema) continue;
      const fields = propertiesOf(schema);
      const stranger = Object.keys(args).find((each) => !fields.has(each));
      if (stranger !== undefined) fault('args', unknown('argument', stranger, [...fields.keys()]));
      // Whoever presses a button is asked for what it lacks.
      if (path.includes('buttons')) continue;
      const lacking = requiredOf(schema).find((each) => !(each in args) && fields.get(each)?.default === undefined);
      if (lacking) fault('args', `${skill.name} needs ${lacking}. Add it`);
      if (!roles.individuals(audienceOf(skill), 'hook').includes(`hook:${name}`))
        fault('skill', `the hook may not use it. Add hook:${name} to skills.${skill.name}.allow`);
    }
  }
  return faults.map(({ message }) => message);
}

/** Undefined if it is not set. */
export const secretOf = (reference: string, secrets: Secrets) =>
  Object.values(secrets.take(secretsIn(reference)))[0] || undefined;
