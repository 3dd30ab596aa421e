import { z } from 'skillbot';

const Address = z.url({ protocol: /^https?$/, error: 'expected an address such as https://search.example.com' });

export default z.discriminatedUnion(
  'provider',
  [
    z.strictObject({ provider: z.literal('searxng'), url: Address }),
    z.strictObject({
      provider: z.literal('brave'),
      key: z.string('expected the API key, as a reference to a secret').min(1),
      url: Address.default('https://api.search.brave.com'),
    }),
    // Not set up, and so not offered.
    z.strictObject({ provider: z.undefined().optional() }),
  ],
  'expected searxng or brave',
);
