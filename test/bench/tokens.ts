import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Tokenizer } from '@huggingface/tokenizers';

/** What a chat template adds to each message. */
const TOKENS_PER_TURN = 5;

/** `folder` has a model's tokenizer.json and tokenizer_config.json. */
export function openTokenizer(folder) {
  const json = (file) => JSON.parse(readFileSync(join(folder, file), 'utf8'));
  const tokenizer = new Tokenizer(json('tokenizer.json'), json('tokenizer_config.json'));
  const count = (text) => tokenizer.encode(text).ids.length;
  return {
    count,
    countTurns: (turns) => turns.reduce((sum, { content }) => sum + count(content) + TOKENS_PER_TURN, 0),
  };
}
