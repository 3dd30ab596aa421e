import { json } from 'node:stream/consumers';

const { text } = await json(process.stdin);
process.stdout.write(JSON.stringify({ words: text.split(/\s+/).filter(Boolean).length }));
