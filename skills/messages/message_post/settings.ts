import { z } from 'skillbot';

const ADVICE = 'expected a channel’s id with its platform in front, such as slack:C0GENERAL or discord:501';
const Channel = z.string(ADVICE).regex(/^(slack:[A-Z0-9_]+|discord:\d+)$/, ADVICE);

export default z.strictObject({ channels: z.record(z.string(), Channel).default({}) });
