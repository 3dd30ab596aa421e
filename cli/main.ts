#!/usr/bin/env node
// A brief command starts sooner from the joined files that the build makes. A server runs faster without them.
const isServer = process.argv.includes('start');
await import(isServer ? './program.js' : './joined.js');

export {};
