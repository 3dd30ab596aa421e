import { Tokenizer } from '@huggingface/tokenizers';
import { z } from 'zod';

const Unigram = z.looseObject({
  model: z.looseObject({
    type: z.literal('Unigram'),
    unk_id: z.number(),
    vocab: z.custom<[piece: string, score: number][]>(Array.isArray),
  }),
});
/** SentencePiece's limit, and its sign for a space. */
const [MAX_PIECE_LENGTH, SPACE] = [16, '▁'];

/** Turns a text into token ids, given a model's tokenizer.json and tokenizer_config.json. */
export function tokenizerOf(definition: object, config: object): (text: string) => number[] {
  const unigram = Unigram.safeParse(definition).data;
  if (!unigram) {
    const tokenizer = new Tokenizer(definition, config);
    return (text) => tokenizer.encode(text).ids;
  }

  // The library's tree of a multilingual vocabulary takes seconds and hundreds of megabytes, so each text gets a
  // tokenizer that knows only the pieces which occur in it.
  const { model, ...rest } = unigram;
  const { vocab, ...settings } = model;
  const ids = new Map<string, number>();
  for (const [id, [piece]] of vocab.entries()) ids.set(piece, id);
  const scores = Float32Array.from(vocab, ([, score]) => score);
  const special = vocab.slice(0, settings.unk_id + 1);
  return narrowing({ ...rest, model: settings }, config, { ids, scores, special, unknown: settings.unk_id });
}

interface Vocabulary {
  ids: Map<string, number>;
  scores: Float32Array;
  special: [piece: string, score: number][];
  unknown: number;
}

function narrowing(definition: { model: object }, config: object, { ids, scores, special, unknown }: Vocabulary) {
  const knowing = (pieces: Vocabulary['special']) =>
    new Tokenizer({ ...definition, model: { ...definition.model, vocab: [...special, ...pieces] } }, config);
  const { normalizer } = knowing([]);

  return (text: string) => {
    const pieces = new Map<string, number>();
    for (const word of `${normalizer?.normalize(text) ?? text}`.split(' ').map((each) => SPACE + each)) {
      for (let start = 0; start < word.length; start++) {
        for (let end = Math.min(word.length, start + MAX_PIECE_LENGTH); end > start; end--) {
          const id = ids.get(word.slice(start, end)) ?? 0;
          if (id > unknown) pieces.set(word.slice(start, end), scores[id] ?? 0);
        }
      }
    }
    return knowing([...pieces])
      .encode(text)
      .tokens.map((token: string) => ids.get(token) ?? unknown);
  };
}
