import { existsSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Document, isSeq, parseDocument } from 'yaml';
import { z } from 'zod';
import { readText, YamlFile } from '../base/yaml-file.ts';

const HEADING = ' Messages that an admin accepted, by skill. Edit freely.';
const Texts = z.array(z.string()).default([]);

export const Learned = z.strictObject({ examples: Texts, cases: Texts });
export type Learned = z.infer<typeof Learned>;

/** A file of its own, so that it can be reviewed and versioned, and that learning voids no approval. */
export const learnedFile = (home: string) => join(home, 'skills.learned.yaml');

export function readLearned(home: string): Map<string, Learned> {
  const file = learnedFile(home);
  return new Map(existsSync(file) ? Object.entries(new YamlFile(file).parse(z.record(z.string(), Learned))) : []);
}

/** Keeps the comments and the order of what is there. */
export function addLearned(home: string, kind: keyof Learned, additions: { skill: string; text: string }[]): string {
  const file = learnedFile(home);
  const known = readLearned(home);
  const document: Document = existsSync(file)
    ? parseDocument(readText(file))
    : Object.assign(new Document(), { commentBefore: HEADING });
  for (const { skill, text } of additions) {
    if (known.get(skill)?.[kind].includes(text)) continue;
    if (!isSeq(document.getIn([skill, kind]))) document.setIn([skill, kind], document.createNode([]));
    document.addIn([skill, kind], text);
  }
  writeFileSync(`${file}.new`, document.toString());
  renameSync(`${file}.new`, file);
  return file;
}
