import { webApi } from '@slack/bolt';
import { RateLimited, Undeliverable } from '../../core/base/surface.ts';

const PASSING_ERRORS =
  /^(internal_error|fatal_error|service_unavailable|request_timeout|rate_?limited|invalid_auth|token_\w+)$/;
/** Slack has posted nothing, and objects to the content and not to the place. */
const CONTENT_ERRORS = /blocks?(_|$)|attachments|table|too_long|too_large|^invalid_arguments$|^feature_/;

function refusalIn(error: unknown): string | undefined {
  return error instanceof webApi.WebAPIPlatformError && !PASSING_ERRORS.test(error.data.error)
    ? error.data.error
    : undefined;
}

export function ifRefused<T>(fallback: T, codes = /./): (error: unknown) => T {
  return (error) => {
    if (codes.test(refusalIn(error) ?? '')) return fallback;
    throw error;
  };
}

/** Tries each form in turn, for as long as it is the form that Slack refuses. */
export async function inAnyForm<Form, T>(
  [form, ...rest]: [Form, ...Form[]],
  write: (form: Form) => Promise<T>,
): Promise<T> {
  try {
    return await write(form);
  } catch (error) {
    const [next, ...others] = rest;
    if (next === undefined || !CONTENT_ERRORS.test(refusalIn(error) ?? '')) throw error;
    return inAnyForm([next, ...others], write);
  }
}

export async function classified<T>(call: () => Promise<T>): Promise<T> {
  try {
    return await call();
  } catch (error) {
    if (error instanceof webApi.WebAPIRateLimitedError) throw new RateLimited(error.retryAfter * 1000);
    const refusal = refusalIn(error);
    throw refusal ? new Undeliverable(`Slack said ${refusal}`) : error;
  }
}
