import { realpathSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { parse } from 'yaml';
import type { Json } from '../../base/json.ts';
import { readText } from '../../base/yaml-file.ts';
import { within } from '../../policy/files.ts';

/** In a resolved document, null stands where a reference could not be followed. It may hold cycles. */
export interface Resolved {
  document: Json;
  /** The files that were read for it. */
  files: string[];
  /** Why each such reference failed. */
  faults: string[];
}

/** The parser's own YAML reader is the quicker, but takes a merge key for a name. */
function textIn(file: string): string {
  const text = readText(file);
  return /[\s{]<< *:/.test(text) ? JSON.stringify(parse(text, { merge: true, maxAliasCount: 10_000 })) : text;
}

/**
 * Replaces each `$ref` with what it points at. `source` is a schema, or the path of a JSON or YAML file, which may
 * refer to others in and below its own folder. Nothing is fetched from the network.
 */
export async function resolveReferences(source: string | { schema: Json }): Promise<Resolved> {
  const { $RefParser, JSONParserErrorGroup } = await import('@apidevtools/json-schema-ref-parser');
  const isFile = typeof source === 'string';
  // The parser takes a path for a URL, so it gets one that needs no escaping.
  const root = `/folder/main${isFile && /\.json$/i.test(source) ? '.json' : '.yaml'}`;
  // Here its fault keeps its own words.
  const main = isFile ? textIn(source) : '';
  const files = isFile ? [source] : [];
  function read({ url }: { url: string }): string {
    if (url === root) return main;
    const folder = isFile ? dirname(source) : '';
    const file = resolve(folder, relative('/folder', decodeURIComponent(url)));
    const isOwn = () => /\.(json|ya?ml)$/i.test(file) && within([realpathSync(folder)], realpathSync(file));
    if (!isFile || !isOwn())
      throw new Error('only JSON and YAML files in the same folder, or below it, can be referred to');
    files.push(file);
    return textIn(file);
  }
  const parser = new $RefParser();
  const options = { continueOnError: true, resolve: { http: false, file: { read } } };
  const faults = await parser
    .dereference(root, isFile ? undefined : Object(structuredClone(source.schema)), options)
    .then(
      () => [],
      (error) =>
        error instanceof JSONParserErrorGroup
          ? error.errors.map(({ message }) => message.replace(`${root}: `, ''))
          : Promise.reject(error),
    );
  return { document: Object(parser.schema), files, faults };
}
