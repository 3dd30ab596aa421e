import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { InferenceSession, Tensor } from 'onnxruntime-node';
import { z } from 'zod';
import type { OnProgress } from '../../base/progress.ts';
import { BertConfig, bertGraph, embed } from './bert.ts';
import { derivedFrom } from './derived.ts';
import { type Encoder, type EncoderSettings, KNOWN_ENCODERS } from './encoder.ts';
import { openSafetensors } from './safetensors.ts';
import { tokenizerOf } from './tokenizer.ts';

/** What a message wants is said near its start, and time grows with length. */
const MAX_TOKENS = 128;
const NOT_LATIN = /[\p{L}--\p{sc=Latin}]/v;
const POOLING = '1_Pooling/config.json';
const Pooling = z.object({ pooling_mode_cls_token: z.boolean().default(false) });

/** On one short text, more threads only burn the processor in waiting. */
const SESSION = { intraOpNumThreads: 1, interOpNumThreads: 1, enableCpuMemArena: false, logSeverityLevel: 3 } as const;

/** A sentence encoder that runs in this thread, from a folder or from Hugging Face. */
export async function localEncoder(name: string, settings: EncoderSettings, onProgress: OnProgress): Promise<Encoder> {
  const { revision = 'main', latinOnly = false } = KNOWN_ENCODERS.get(name) ?? {};
  const folder = isAbsolute(name) ? name : join(settings.cacheFolder, 'models', name, revision);
  if (isAbsolute(name) && !existsSync(name)) throw new Error('there is no such folder');

  async function has(file: string): Promise<boolean> {
    const path = join(folder, file);
    const absent = join(folder, `${file.replaceAll('/', '-')}.absent`);
    if (isAbsolute(name) || existsSync(absent) || existsSync(path)) return existsSync(path);
    const { download } = await import('./download.ts');
    const found = await download(
      `${settings.hubUrl}/${name}/resolve/${revision}/${file}`,
      path,
      `Downloading ${name}`,
      onProgress,
    );
    // Remembered, so that a later start needs no network.
    if (!found && file === POOLING) writeFileSync(absent, '');
    return found;
  }
  async function pathOf(file: string): Promise<string> {
    if (!(await has(file))) throw new Error(`it has no ${file}`);
    return join(folder, file);
  }
  const json = async (file: string): Promise<object> => JSON.parse(readFileSync(await pathOf(file), 'utf8'));

  const bert = BertConfig.safeParse(await json('config.json')).data;
  const tokenize = tokenizerOf(
    await pathOf('tokenizer.json'),
    await json('tokenizer_config.json'),
    settings.cacheFolder,
  );
  const choices = [
    'onnx/model_quantized.onnx',
    ...(bert ? ['model.safetensors'] : []),
    'onnx/model.onnx',
    'model.onnx',
  ];
  let file = choices.find((each) => existsSync(join(folder, each)));
  for (const each of choices) file ??= (await has(each)) ? each : undefined;
  if (!file) throw new Error(`it has none of ${choices.join(', ')}`);
  const path = join(folder, file);
  const { pooling_mode_cls_token: firstTokenOnly } = Pooling.parse((await has(POOLING)) ? await json(POOLING) : {});
  const run = await (bert && file === 'model.safetensors'
    ? fromSafetensors(path, bert, settings.cacheFolder)
    : fromOnnx(path));

  async function encodeOne(text: string): Promise<Float32Array> {
    const all = tokenize(text.slice(0, MAX_TOKENS * 8));
    const ids = all.length > MAX_TOKENS ? [...all.slice(0, MAX_TOKENS - 1), ...all.slice(-1)] : all;
    const states = z.instanceof(Float32Array).parse(Object.values(await run(ids))[0]?.data);
    const vector = states.slice(0, states.length / ids.length);
    for (let at = firstTokenOnly ? states.length : vector.length; at < states.length; at++) {
      vector[at % vector.length] = (vector[at % vector.length] ?? 0) + (states[at] ?? 0);
    }
    return vector;
  }

  const { size, mtimeMs } = statSync(path);
  return {
    id: revision === 'main' ? `${path}:${size}:${mtimeMs}` : `${name}@${revision}/${file}`,
    // In a batch, eight-bit arithmetic would let one text's vector depend on the others.
    batchSize: 1,
    reads: (text) => !latinOnly || !NOT_LATIN.test(text),
    encode: (texts) => Promise.all(texts.map(encodeOne)),
  };
}

type Run = (ids: number[]) => Promise<InferenceSession.ReturnType>;

async function fromOnnx(file: string): Promise<Run> {
  const session = await InferenceSession.create(file, SESSION);
  return (ids) => {
    const valuesOf = (input: string) =>
      input === 'input_ids' ? ids : ids.map(() => (input === 'attention_mask' ? 1 : 0));
    const tensorOf = (input: string) =>
      new Tensor('int64', BigInt64Array.from(valuesOf(input), BigInt), [1, ids.length]);
    return session.run(Object.fromEntries(session.inputNames.map((input) => [input, tensorOf(input)])));
  };
}

async function fromSafetensors(file: string, config: BertConfig, cacheFolder: string): Promise<Run> {
  const weights = openSafetensors(file);
  const graph = derivedFrom(file, cacheFolder, 'onnx', (path) => writeFileSync(path, bertGraph(config, weights)));
  const session = await InferenceSession.create(graph, SESSION);
  return (ids) =>
    session.run({ embeddings: new Tensor(embed(ids, config, weights), [1, ids.length, config.hidden_size]) });
}
