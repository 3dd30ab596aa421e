/** Text as editors save it: UTF-8, UTF-16 or Windows-1252. Undefined if the bytes are not text. */
export function decode(bytes: Buffer): string | undefined {
  const text = decodeAs(wideEncodingOf(bytes) ?? 'utf-8', bytes) ?? decodeAs('windows-1252', bytes);
  return text?.includes('\0') ? undefined : text;
}

function wideEncodingOf([first, second]: Buffer): string | undefined {
  // Without a byte-order mark, a first character of ASCII shows the order.
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? 'utf-16be' : undefined;
}

function decodeAs(encoding: string, bytes: Buffer): string | undefined {
  const decoder = new TextDecoder(encoding, { fatal: true });
  try {
    // As a stream, since Node otherwise takes windows-1252 for Latin-1.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return undefined;
  }
}
