// Imported first, since a schema takes this setting when it is made.
import { z } from 'zod';
import { isServer } from './choices.ts';

// Compiling a schema pays only in a process that lasts.
z.config({ jitless: !isServer(process.argv) });
