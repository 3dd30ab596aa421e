/** Turns a text into a vector, such that texts of like meaning point the same way. */
export interface Encoder {
  /** Names the weights, for the cache of vectors. */
  id: string;
  /** How many texts are worth sending at once. */
  batchSize: number;
  /** False for a text that this encoder would turn into noise. */
  reads(text: string): boolean;
  encode(texts: string[]): Promise<Float32Array[]>;
}

/** What one encoder makes of some texts. */
export interface Encoding {
  /** Vectors can be compared only if this is the same. */
  encoder: string;
  /** In the order of the texts, each of length 1. Undefined for a text in a script that the encoder does not read. */
  vectors: (Float32Array | undefined)[];
}

/** `background` is for work that nobody waits for, which then gives way to messages. */
export type Encode = (texts: string[], options?: { background?: boolean }) => Promise<Encoding[]>;

export interface EncoderSettings {
  /** Models on Hugging Face, folders, or `openai:MODEL`. None means word matching alone. */
  names: string[];
  hubUrl: string;
  cacheFolder: string;
  endpoint: { baseUrl: string; apiKey: string };
}

const ENGLISH = 'Xenova/all-MiniLM-L6-v2';
const MULTILINGUAL = 'ibm-granite/granite-embedding-107m-multilingual';

/** Two small encoders make different mistakes, and together beat either one. See docs/accuracy.md. */
export const DEFAULT_ENCODERS = [ENGLISH, MULTILINGUAL];

/** Pinned, so that routing does not change under a team when a publisher pushes. */
export const KNOWN_ENCODERS = new Map([
  [ENGLISH, { revision: '751bff37182d3f1213fa05d7196b954e230abad9', latinOnly: true }],
  [MULTILINGUAL, { revision: 'd6cffd338414d6a1c1f5decfad5fec62eebc90d5', latinOnly: false }],
]);
