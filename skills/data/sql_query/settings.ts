import { z } from 'skillbot';

export const isPostgres = (place: string) => /^postgres(ql)?:\/\//i.test(place);

const Place = z
  .string()
  .min(1)
  .refine((place) => isPostgres(place) || !place.includes('://'), 'expected a SQLite path or a postgres:// URL');

export default z.strictObject({
  databases: z.record(z.string(), Place).default({}),
  max_rows: z.int().min(1).max(10_000).default(1000),
  // Below the skill's own time-out, so that the query is ended first.
  max_seconds: z.number().min(0.1).max(100).default(15),
  allow_privileged_role: z.boolean().default(false),
});
