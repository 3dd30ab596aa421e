// This release is published without its types, which are those of the package that it re-exports.
declare module 'onnxruntime-node' {
  export * from 'onnxruntime-common';
}
