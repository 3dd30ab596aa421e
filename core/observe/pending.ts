import { abridge } from '../base/content.ts';
import { surfaceOf } from '../base/ids.ts';
import type { Origin } from '../base/surface.ts';
import type { Pending } from '../base/trace.ts';
import type { ConversationDeps } from '../conversation/deps.ts';
import { dueIndex } from '../engine/records.ts';
import { awaitedOn, isLive, isSpent, shownOn } from '../gate/awaited.ts';
import { placeOf } from '../posts/outbox.ts';
import { isChannel, type PostDeps, platformOf } from '../posts/post.ts';
import { postsOf } from '../posts/posts.ts';
import { askedIn, type Question, type Request } from '../request/record.ts';
import { isReadAlone } from '../request/visibility.ts';
import type { History, Waiting } from '../skill/services.ts';
import type { ObserveDeps } from './deps.ts';
import { describeQuestion, summaryOf } from './trace.ts';

const MAX_TITLE_LENGTH = 140;

/** Every question that can still be answered, oldest first. */
async function liveQuestions({ config, requests }: ObserveDeps): Promise<[Request, Question][]> {
  const found: [Request, Question][] = [];
  for (const { name } of config.registry.surfaces) {
    for await (const { request } of requests.latestIn(dueIndex(name), {})) {
      for (const question of request.questions)
        if (isLive(request, question, requests.now())) found.push([request, question]);
    }
  }
  return found.sort(([, a], [, b]) => (a.askedAt ?? 0) - (b.askedAt ?? 0));
}

export async function pending(deps: ObserveDeps): Promise<Pending[]> {
  const { roles } = deps.config.registry;
  return (await liveQuestions(deps)).map(([request, question]) => {
    const awaited = shownOn(request, question).map((surface) => awaitedOn(roles, question, surface));
    return {
      ...summaryOf(deps, request),
      // After an edit or a follow-up, the message no longer says what would run.
      ...(question.kind === 'approval' && question.title && { text: deps.secrets.mask(question.title) }),
      question: deps.secrets.mask(describeQuestion(question)),
      awaited: [...awaited.flatMap(({ people }) => people), ...awaited.flatMap(({ groups }) => groups)],
      needed: question.count - question.votes.length,
      barred: question.except ?? null,
    };
  });
}

export async function waitingFor(deps: ConversationDeps & PostDeps, here: Origin): ReturnType<History['waiting']> {
  const { config, directory, visibility, secrets } = deps;
  const questions: Waiting[] = [];
  const own: Waiting[] = [];
  let hidden = 0;
  for (const [request, question] of await liveQuestions(deps)) {
    const { id, kind, by, title = askedIn(request), expiresAt = null, copies } = question;
    const isTheirs =
      shownOn(request, question).includes(here.surface) &&
      !isSpent(config.registry.roles, question, here.user) &&
      (await directory.hasRole(here.user, by));
    if (!isTheirs && request.origin.user !== here.user) continue;
    const standsHere = copies.includes(`${here.surface}:channel:${here.channel}`);
    if (standsHere || visibility.showsPlace(here, request.private ? undefined : request.origin.channel)) {
      (isTheirs ? questions : own).push({
        request_id: request.origin.id,
        question_id: id,
        kind,
        title: abridge(secrets.mask(title), MAX_TITLE_LENGTH),
        requester: request.origin.user,
        expires_at: expiresAt,
        link: (await linkTo(deps, request, question, here.user).catch(() => undefined)) ?? null,
      });
    } else if (isTheirs) hidden++;
  }
  return { questions, hidden, own };
}

/** To the post that this person is surest to reach: their own copy, the approvals channel's, or the original. */
async function linkTo(deps: PostDeps, request: Request, question: Question, user: string) {
  const posts = postsOf(deps, request).filter(
    ({ id, to, question: asked }) =>
      asked?.id === question.id &&
      platformOf(request, to) === surfaceOf(user) &&
      request.deliveries[`${id}#0`]?.reference,
  );
  const post =
    posts.find(({ to }) => to === user) ??
    posts.find(({ to }) => to && isChannel(to)) ??
    posts.find(({ to }) => !to && (!isReadAlone(request) || request.origin.user === user));
  const reference = post && request.deliveries[`${post.id}#0`]?.reference;
  return reference && deps.surfaces.find(surfaceOf(user))?.linkTo?.(placeOf(request, post), reference);
}
