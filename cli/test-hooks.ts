import type { ResolveHook } from 'node:module';

const ENTRIES = new Map([
  ['skillbot', '../index.js'],
  ['skillbot/testing', './testing.js'],
]);

/** Lets a skill's test import this very package, wherever the folder is. */
export const resolve: ResolveHook = (specifier, context, next) => {
  const entry = ENTRIES.get(specifier);
  return next(entry ? new URL(entry, import.meta.url).href : specifier, context);
};
