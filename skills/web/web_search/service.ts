import { SkillError, z } from 'skillbot';

export const Hit = z.object({ title: z.string(), url: z.string(), snippet: z.string() });
export type Hit = z.infer<typeof Hit>;

/** Keeps the path of `base`, since a service may be mounted below one. */
export function endpoint(base: string, path: string, parameters: Record<string, string>): string {
  const url = new URL(base);
  url.pathname = url.pathname.replace(/\/*$/, path);
  url.search = new URLSearchParams(parameters).toString();
  return url.href;
}

const Refusal = z.object({ data: z.object({ status: z.number(), body: z.unknown() }) });

/** The service's answer, if that is what made the request fail. */
export const refusalIn = (error: unknown) => Refusal.safeParse(error).data?.data;

/** Leaves out the service's error page, which would be shown to the person. */
export function statusError(service: string, status: number): SkillError {
  if (status === 429) return new SkillError('unavailable', `${service} is limiting requests, so try again later.`);
  return new SkillError(status >= 500 ? 'unavailable' : 'error', `${service} answered ${status}.`);
}

export function parseReply<T>(service: string, shape: z.ZodType<T>, body: unknown): T {
  const parsed = shape.safeParse(body);
  if (parsed.success) return parsed.data;
  throw new SkillError('error', `That answer is not one of ${service}, so an admin should check settings.url.`);
}
