import { platformContract } from './platform-contract.ts';

platformContract('Slack over HTTP');
