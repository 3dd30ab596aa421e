import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { abridge } from '../../base/content.ts';
import { reasonOf } from '../../base/errors.ts';
import { digest, isObject, type Json, type JsonObject, listOf, objectsIn } from '../../base/json.ts';
import { secretsIn } from '../../base/template.ts';
import { labelFor, snakeCase } from '../../base/words.ts';
import { onlyReads } from '../../policy/network.ts';
import type { Secrets } from '../../policy/secrets.ts';
import { httpBody, httpFaults } from '../bodies/http.ts';
import { type Described, type Entry, type Imported, importSkills } from '../import/import.ts';
import { resolveReferences } from '../import/references.ts';
import { brokenReference, proseOf } from '../import/schema.ts';
import type { ApiSettings } from '../import/settings.ts';
import { HttpTemplate } from '../manifest.ts';
import type { Registry } from '../registry.ts';
import { argumentsOf } from './arguments.ts';
import { fillingOf } from './request.ts';

const MAX_GROUP_DESCRIPTION_LENGTH = 200;

const objectOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

export interface Api extends Imported {
  /** The files that it was read from. */
  files: string[];
  /** By name, what the file says of its tags. */
  groups: Registry['groups'];
}

/** The operations of an OpenAPI file as skills. A file that cannot be used is reported, and stops nothing else. */
export async function importApi(
  name: string,
  settings: ApiSettings,
  registry: Registry,
  secrets: Secrets,
): Promise<Api> {
  const file = resolve(registry.home, settings.spec);
  const failed = (key: string[], problem: string): Api => ({
    all: [],
    groups: {},
    files: [file],
    problems: [registry.source.error(['openapi', name, ...key], problem).message],
  });
  const unset = secrets.firstUnset(secretsIn(settings));
  const [fault] = httpFaults({ method: 'GET', url: settings.url });
  if (unset) return failed([], `${unset} is not set. Put it in .env`);
  if (fault) return failed(['url'], fault.problem);
  if (!existsSync(file)) return failed(['spec'], `there is no file ${settings.spec}. Correct the path`);

  const { document, files, faults } = await resolveReferences(file).catch((error) => ({
    document: null,
    files: [],
    faults: [reasonOf(error)],
  }));
  const { openapi, swagger, paths, tags } = objectOf(document);
  if (swagger !== undefined) return failed(['spec'], 'that is Swagger 2. Convert it to OpenAPI 3');
  if (!/^3(\.|$)/.test(`${openapi}`) || !isObject(paths))
    return failed(
      ['spec'],
      `that is no OpenAPI 3 file with paths${faults[0] ? ` (${faults[0].split('\n')[0]})` : ''}. Correct it`,
    );

  const entries = Object.entries(paths).flatMap(([path, item]) =>
    path.startsWith('x-') ? [] : entriesAt(path, item, name, settings),
  );
  const imported = await importSkills({ section: 'openapi', name, settings }, entries, registry);
  const groups = objectsIn(tags).flatMap((tag) => {
    const description = abridge(proseOf(tag.description).replace(/\s+/g, ' '), MAX_GROUP_DESCRIPTION_LENGTH);
    return description ? [[groupOf(name, tag.name), { description }]] : [];
  });
  return { ...imported, files, groups: Object.fromEntries(groups) };
}

const groupOf = (api: string, tag: Json | undefined) => [api, snakeCase(proseOf(tag))].filter(Boolean).join('_');

function entriesAt(path: string, item: Json, api: string, settings: ApiSettings): Entry[] {
  if (!isObject(item)) return [{ id: path, describe: () => Promise.reject(brokenReference()) }];
  return Object.entries(item).flatMap(([key, given]) => {
    const method = HttpTemplate.shape.method.safeParse(key).data;
    if (!method || !isObject(given)) return [];
    const id = proseOf(given.operationId) || `${key} ${path}`;
    function describe(): Described {
      // Calls go only to `url`.
      if (!method || !/^\/[^\\\s]*$/.test(path) || /\/(\.|%2e){1,2}(\/|\?|#|$)/i.test(path))
        throw new Error(`its path ${path} does not stay below the url`);
      const { parameters, requestBody, summary, description, tags } = objectOf(given);
      const operation = {
        method,
        path,
        requestBody,
        parameters: [...listOf(objectOf(item).parameters), ...listOf(parameters)],
      };
      const fixed = {
        header: Object.keys(settings.headers ?? {}),
        query: [...new URL(settings.url).searchParams.keys()],
      };
      const found = argumentsOf(operation, fixed);
      const headline = proseOf(summary).replace(/\.$/, '') || (description ? '' : labelFor(snakeCase(id)));
      return {
        about: [headline, proseOf(description)].filter(Boolean).join('. '),
        input: found.input,
        keys: {
          group: groupOf(api, listOf(tags)[0]),
          effect: onlyReads(method) ? 'read' : 'risky',
          // The first gives the one host that it may reach. All three end an approval if they change.
          http: { method, url: settings.url, ...(settings.headers && { headers: settings.headers }) },
          access: { secrets: secretsIn(settings) },
          version: digest([path, found.slots, found.body?.type]).slice(0, 8),
        },
        body: httpBody((args) => fillingOf(settings, operation, found, args)),
      };
    }
    return { id, describe };
  });
}
