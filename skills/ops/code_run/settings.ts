import { z } from 'skillbot';

export default z.strictObject({ seconds: z.int().min(1).max(60).default(10) });
