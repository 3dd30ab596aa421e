import { z } from 'skillbot';

const Host = z
  .string()
  .regex(/^[^/\s]+(\/\d+)?$/, 'expected a host such as status.example.com, with no https:// or path');

export default z.strictObject({ hosts: z.array(Host).default([]) });
