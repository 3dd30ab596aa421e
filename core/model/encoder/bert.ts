import protobuf from 'protobufjs';
import { z } from 'zod';
import type { Weights } from './safetensors.ts';

// Publishers ship safetensors, and the runtime takes ONNX. For a BERT the difference is a dozen nodes a layer.

export const BertConfig = z.object({
  model_type: z.enum(['bert', 'xlm-roberta']),
  hidden_act: z.literal('gelu'),
  hidden_size: z.number(),
  num_attention_heads: z.number(),
  num_hidden_layers: z.number(),
  layer_norm_eps: z.number(),
});
export type BertConfig = z.infer<typeof BertConfig>;

/** The few fields of the ONNX format that this graph needs. */
const ONNX = `syntax = "proto2";
  message Model { optional int64 irVersion = 1; optional Graph graph = 7; repeated Opset opsets = 8; }
  message Opset { optional string domain = 1; optional int64 version = 2; }
  message Graph { repeated Node nodes = 1; repeated Tensor constants = 5; repeated Value inputs = 11; repeated Value outputs = 12; }
  message Node { repeated string inputs = 1; repeated string outputs = 2; optional string op = 4; repeated Attribute attributes = 5; optional string domain = 7; }
  message Attribute { optional string name = 1; optional float f = 2; optional int64 i = 3; optional int32 type = 20; }
  message Tensor { repeated int64 dims = 1; optional int32 type = 2; optional string name = 8; optional bytes data = 9; }
  message Value { optional string name = 1; optional Type type = 2; }
  message Type { optional Element tensor = 1; }
  message Element { optional int32 type = 1; }`;
const [FLOAT, INT8] = [1, 3];
const FUSED = 'com.microsoft';

/** The graph's input: for each token, the sum of its word, position and type embeddings. */
export function embed(ids: number[], { model_type, hidden_size }: BertConfig, weights: Weights): Float32Array {
  // RoBERTa counts positions from after its padding token.
  const firstPosition = model_type === 'bert' ? 0 : 2;
  const type = weights('embeddings.token_type_embeddings.weight', 0);
  const sums = new Float32Array(ids.length * hidden_size);
  for (const [index, id] of ids.entries()) {
    const position = weights('embeddings.position_embeddings.weight', firstPosition + index);
    const word = weights('embeddings.word_embeddings.weight', id);
    sums.set(
      word.map((value, at) => value + (position[at] ?? 0) + (type[at] ?? 0)),
      index * hidden_size,
    );
  }
  return sums;
}

/** An ONNX model from `embeddings` to the last layer's states, with its matrices in eight bits. */
export function bertGraph(config: BertConfig, weights: Weights): Uint8Array {
  const nodes: object[] = [];
  const constants: object[] = [];

  function constant(values: Float32Array | Int8Array, dims = [values.length]): string {
    const name = `constant${constants.length}`;
    constants.push({ name, dims, type: values instanceof Int8Array ? INT8 : FLOAT, data: Buffer.from(values.buffer) });
    return name;
  }
  function node(op: string, inputs: string[], fields: { domain?: string; attributes?: object[] } = {}): string {
    const output = `node${nodes.length}`;
    nodes.push({ op, inputs, outputs: [output], ...fields });
    return output;
  }
  function linear(input: string, name: string): string {
    const bias = weights(`${name}.bias`);
    const { values, scales } = quantize(weights(`${name}.weight`), bias.length);
    const matrix = constant(values, [values.length / bias.length, bias.length]);
    return node('DynamicQuantizeMatMul', [input, matrix, constant(scales), '', constant(bias)], { domain: FUSED });
  }
  function normalize(input: string, name: string): string {
    const inputs = [input, constant(weights(`${name}.LayerNorm.weight`)), constant(weights(`${name}.LayerNorm.bias`))];
    return node('LayerNormalization', inputs, { attributes: [{ name: 'epsilon', type: 1, f: config.layer_norm_eps }] });
  }
  const addBack = (skipped: string, input: string, name: string) =>
    normalize(node('Add', [skipped, linear(input, `${name}.dense`)]), name);

  let hidden = normalize('embeddings', 'embeddings');
  for (let index = 0; index < config.num_hidden_layers; index++) {
    const layer = `encoder.layer.${index}`;
    const projections = ['query', 'key', 'value'].map((part) => linear(hidden, `${layer}.attention.self.${part}`));
    const attributes = [{ name: 'num_heads', type: 2, i: config.num_attention_heads }];
    hidden = addBack(
      hidden,
      node('MultiHeadAttention', projections, { domain: FUSED, attributes }),
      `${layer}.attention.output`,
    );
    hidden = addBack(
      hidden,
      node('Gelu', [linear(hidden, `${layer}.intermediate.dense`)], { domain: FUSED }),
      `${layer}.output`,
    );
  }

  const value = (name: string) => [{ name, type: { tensor: { type: FLOAT } } }];
  const graph = { nodes, constants, inputs: value('embeddings'), outputs: value(hidden) };
  const opsets = [
    { domain: '', version: 17 },
    { domain: FUSED, version: 1 },
  ];
  return protobuf.parse(ONNX).root.lookupType('Model').encode({ irVersion: 8, graph, opsets }).finish();
}

/** One scale for each output, and transposed from PyTorch's order. */
function quantize(matrix: Float32Array, outputs: number): { values: Int8Array; scales: Float32Array } {
  const inputs = matrix.length / outputs;
  const values = new Int8Array(matrix.length);
  const scales = new Float32Array(outputs);
  for (let output = 0; output < outputs; output++) {
    const row = matrix.subarray(output * inputs, (output + 1) * inputs);
    let largest = Number.MIN_VALUE;
    for (let input = 0; input < inputs; input++) largest = Math.max(largest, Math.abs(row[input] ?? 0));
    scales[output] = largest / 127;
    for (let input = 0; input < inputs; input++)
      values[input * outputs + output] = Math.round((127 * (row[input] ?? 0)) / largest);
  }
  return { values, scales };
}
