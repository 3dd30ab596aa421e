#!/usr/bin/env node
import { isServer } from './choices.ts';
import { runJoined } from './joined.ts';

// A brief command starts sooner from the joined file. A server runs faster without it.
if (isServer(process.argv)) await import('./program.ts');
else runJoined();
