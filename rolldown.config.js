// Node takes longer to find and read the command's 600 modules than to run them, so they are joined into a few files.
import { relative } from 'node:path';
import { writeBytecode } from './dist/cli/joined.js';

/** These have native parts, read their own files, or are large and loaded only where they are used. */
const LEFT_OUT =
  /^(libsql|jiti|undici|ioredis|discord\.js|global-agent|prom-client|protobufjs|onnxruntime-node|nodemailer|@(slack|huggingface|inquirer|modelcontextprotocol|apidevtools)\/[^/]+)(\/|$)/;

/** A module still finds its neighbours from the place that the compiler gave it. */
const ownPlace = {
  name: 'own-place',
  transform(code, id) {
    if (id.includes('node_modules/', process.cwd().length) || !code.includes('import.meta.url')) return null;
    const place = `../${relative('.', id).replace(/\.ts$/, '.js')}`;
    return code.replaceAll('import.meta.url', `new URL('${place}', import.meta.url).href`);
  },
};

export default {
  input: { joined: 'cli/program.ts' },
  platform: 'node',
  external: LEFT_OUT,
  plugins: [ownPlace, { name: 'bytecode', writeBundle: writeBytecode }],
  output: {
    dir: 'dist/cli',
    // Node 20 cannot run an ES module from stored bytecode.
    format: 'cjs',
    strict: true,
    dynamicImportInCjs: false,
    entryFileNames: '[name].cjs',
    chunkFileNames: 'joined-[name].cjs',
    // Names stay, so that a stack trace can be read.
    minify: { compress: true, mangle: false, codegen: { removeWhitespace: false } },
    comments: { legal: true, jsdoc: false },
    codeSplitting: { groups: [{ name: 'start', tags: ['$initial'] }] },
  },
};
