import { z } from 'skillbot';

const Domain = z
  .string()
  .toLowerCase()
  .regex(/^[^@\s/*]+$/, 'expected a domain such as example.com');

export default z.strictObject({
  from: z.string().includes('@').optional(),
  domains: z.array(Domain).default([]),
  roots: z.array(z.string()).default([]),
});
