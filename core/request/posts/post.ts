import type { Attachment, Part } from '../../content.ts';
import type { Post } from '../../surface.ts';
import type { Question } from '../record.ts';

export interface TextFile {
  name: string;
  text: string;
}

export interface AddressedPost extends Post {
  id: string;
  /** A person, or a channel such as `slack:channel:C1`, if the post does not go where the request was made. */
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

export const isChannel = (to: string) => to.includes(':channel:');
