import { clip } from '../base/content.ts';
import { isProgram } from '../base/ids.ts';
import type { Request } from '../request/record.ts';
import { type AddressedPost, isChannel, type PostDeps, platformOf, say } from './post.ts';

/** As much as is worth sending as text when a file cannot be attached. */
const MAX_PAGED_LENGTH = 16_000;

/** The post, and what is sent in its place if the platform has refused it. */
export function withRedirects(deps: PostDeps, request: Request, post: AddressedPost): AddressedPost[] {
  if (!wasRefused(request, post) || request.input.kind === 'notice') return [post];
  const { id, to, file } = post;
  const { user } = request.origin;
  const others = !to || isChannel(to) ? readersOf(deps, request, post) : [];
  const copies = others.map((person) => ({ ...post, id: `${id}:via:${person}`, to: person }));
  if (file && copies.every((copy) => wasRefused(request, copy))) {
    const text = 'text' in file ? clip([{ code: file.text }], MAX_PAGED_LENGTH) : [];
    const paged = say(`${id}:text`, [`I could not attach ${file.name}.`, ...text], to);
    return [post, ...withRedirects(deps, request, paged)];
  }
  const notice = say(`${id}:notice`, ['My answer is for you alone, but I cannot send you a direct message.']);
  return [post, ...(to === user ? [notice] : copies)];
}

/** A page that cannot be edited may have been deleted. That matters unless it is a card that has closed. */
function wasRefused({ deliveries }: Request, { id, question }: AddressedPost): boolean {
  const closed = question !== undefined && question.state !== 'open';
  return Object.entries(deliveries).some(
    ([page, { abandoned, reference }]) => page.startsWith(`${id}#`) && abandoned && !(reference && closed),
  );
}

/** Who gets a post by DM when the channel refuses it. */
function readersOf({ config: { registry } }: PostDeps, request: Request, { to, question }: AddressedPost): string[] {
  const { origin } = request;
  // A program reads no DM, and an alert that the channel refuses must reach someone.
  const { by = isProgram(origin.user) ? ['admin'] : [], copies = [] } = question ?? {};
  const approvers = registry.roles.individuals(by, platformOf(request, to));
  const others = approvers.filter((person) => person !== origin.user && !copies.includes(person));
  return to || isProgram(origin.user) ? others : [origin.user, ...others];
}
