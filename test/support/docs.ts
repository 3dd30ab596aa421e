import { readFileSync } from 'node:fs';

/** The first block of code in a page of the manual that holds this text. */
export function recipeIn(page, text) {
  const blocks = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8').matchAll(
    /^```\w*\n(.*?)^```$/gms,
  );
  return [...blocks].map(([, code]) => code).find((code) => code.includes(text));
}
