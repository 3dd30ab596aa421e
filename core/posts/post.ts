import type { Attachment, Part } from '../base/content.ts';
import { surfaceOf } from '../base/ids.ts';
import type { Post } from '../base/surface.ts';
import type { Surfaces } from '../base/surfaces.ts';
import type { Secrets } from '../policy/secrets.ts';
import type { Config } from '../request/config.ts';
import type { Question, Request } from '../request/record.ts';

export interface TextFile {
  name: string;
  text: string;
}

export interface AddressedPost extends Post {
  id: string;
  /** A person, or a channel as `PLATFORM:channel:ID`, if the post does not go where the request was made. */
  to?: string | undefined;
  /** The question that it asks. */
  question?: Question;
  file?: Attachment | TextFile;
}

export const say = (id: string, body: Part[], to?: string): AddressedPost => ({
  id,
  body,
  footer: [],
  buttons: [],
  to,
});

export const platformOf = ({ origin }: Request, to: string | undefined) => (to ? surfaceOf(to) : origin.surface);

export const isChannel = (to: string) => to.includes(':channel:');

export interface PostDeps {
  config: Config;
  surfaces: Surfaces;
  secrets: Secrets;
  now(): number;
}
