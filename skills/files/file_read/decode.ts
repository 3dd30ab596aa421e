import { SkillError } from 'skillbot';

/** The standard name of an encoding, such as windows-1252 for latin1. */
export function encodingNamed(label: string): string {
  try {
    return new TextDecoder(label).encoding;
  } catch {
    throw new SkillError('invalid', `${label} is not an encoding that I know; try windows-1252, utf-16le or gbk.`);
  }
}

export type Decode = (bytes: Buffer, partial: boolean) => string;

export function decoderFor(path: string, encoding: string): Decode {
  const decoder = new TextDecoder(encoding, { fatal: true });
  return (bytes, partial) => {
    let cause = 'some bytes are not valid';
    try {
      // As a stream: a partial line may end inside a character, and Node otherwise takes windows-1252 for Latin-1.
      const text = decoder.decode(bytes, { stream: true }) + (partial ? '' : decoder.decode());
      if (!text.includes('\0')) return text;
      cause = 'it has NUL bytes';
    } catch {
      // Reported below.
    }
    const advice = 'if it is text, give its encoding, such as encoding=windows-1252, utf-16le or gbk';
    throw new SkillError('invalid', `${path} is not ${encoding.toUpperCase()} text (${cause}); ${advice}.`);
  };
}
