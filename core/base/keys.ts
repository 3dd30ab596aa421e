/** A record has each key once, so the second `amount` becomes `amount_2`. */
export function distinctKeys(names: string[]): string[] {
  const used = new Set(['__proto__']);
  return names.map((name) => {
    let key = name;
    for (let n = 2; used.has(key) || (key !== name && names.includes(key)); n++) key = `${name}_${n}`;
    used.add(key);
    return key;
  });
}
