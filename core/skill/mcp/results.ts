import { posix } from 'node:path';
import { z } from 'zod';
import { Attachment, abridge, type Part } from '../../base/content.ts';
import { mapStrings, parseJson } from '../../base/json.ts';
import { SkillError } from '../../base/skill-error.ts';
import type { SkillContext } from '../define.ts';
import { showData } from '../show-data.ts';
import type { ToolResult } from './connection.ts';

const MAX_ERROR_LENGTH = 2000;
/** Some servers put a picture in their text. */
const DATA_URL = /data:((?:image|audio|application)\/[\w.+-]+);base64,([\w+/]{100,}={0,2})/g;

const Output = z.object({ text: z.string(), structured: z.json().optional(), files: z.array(Attachment) });

/** A tool's result as a skill's data. Pictures and blobs become files, and only their names stay in the rest. */
export async function outputOf(
  { content, structuredContent, isError }: ToolResult,
  { files, mask }: SkillContext,
): Promise<z.infer<typeof Output>> {
  /** By their Base64. */
  const names = new Map<string, string>();
  function nameOf(base64: string, mimeType = '', uri = ''): string {
    const [, kind = 'file', extension = 'bin'] =
      /^(?:(image|audio)|\w+)\/(?:x-)?([a-z\d]{1,5})\b(?![-.])/.exec(mimeType) ?? [];
    const own = /^[\w .-]+\.\w{1,5}$/.exec(posix.basename(uri))?.[0];
    const name = names.get(base64) ?? own ?? `${kind}-${names.size + 1}.${extension}`;
    names.set(base64, name);
    return name;
  }
  const withNames = (text: string) =>
    names.get(text) ?? text.replace(DATA_URL, (_, type, base64) => nameOf(base64, type));
  const text = content
    .flatMap(({ resource, ...own }) => {
      const { text, uri, mimeType, data, blob = data } = { blob: undefined, ...own, ...resource };
      if (blob) nameOf(blob, mimeType, uri);
      return blob ? [] : withNames(text ?? uri ?? '');
    })
    .join('\n');
  // A tool that answers is up, so this does not count against it.
  if (isError) throw new SkillError('invalid', abridge(mask(text), MAX_ERROR_LENGTH) || 'The tool gave no reason.');
  const structured = structuredContent === undefined ? undefined : mapStrings(structuredContent, withNames);
  const attached = [...names].map(([base64, name]) => files.attach(name, Buffer.from(base64, 'base64')));
  return { text, structured, files: await Promise.all(attached) };
}

/** Python servers give a list as one text for each item. */
const listIn = (text: string) =>
  text.startsWith('{') ? parseJson(`[${text.replaceAll('}\n{', '},{')}]`, 'as written') : undefined;

export function showOutput(data: unknown): Part[] {
  const { text, structured = null, files } = Output.parse(data);
  // The text may be that of a file, where 1.10 is not 1.1.
  const value = text || files.length > 0 ? (parseJson(text, 'as written') ?? listIn(text)) : structured;
  return [
    ...(typeof value === 'object' && value !== null ? showData(value) : text ? [text] : []),
    ...files.map((file) => ({ file })),
  ];
}
