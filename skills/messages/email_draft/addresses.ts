/** Latin letters only, since Chinese and Japanese put no blank around an address. */
const ADDRESS =
  /[\p{Script=Latin}\d_][\p{Script=Latin}\d_.%+'-]{0,63}@[\p{Script=Latin}\d-]+(?:\.[\p{Script=Latin}\d-]+)+/gu;

export const addressesIn = (text: string): string[] => text.match(ADDRESS) ?? [];

const spelling = (known: string[], address: string) =>
  known.find((each) => each.toLowerCase() === address.toLowerCase());

/** Those of the model's addresses that are known, spelt as the person did. */
export function knownAmong(known: string[], proposed: string[]): string[] {
  return [...new Set(proposed.flatMap(addressesIn).flatMap((address) => spelling(known, address) ?? []))];
}

export function withoutInvented(known: string[], text: string): string {
  return text.replace(ADDRESS, (address) => spelling(known, address) ?? '[address]');
}
