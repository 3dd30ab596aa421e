import { z } from 'skillbot';

export default z.strictObject({ roots: z.array(z.string()).default([]) });
