import type { Secrets } from '../policy/secrets.ts';
import type { Config } from '../request/config.ts';
import type { Requests } from '../request/requests.ts';

export interface ObserveDeps {
  config: Config;
  requests: Requests;
  secrets: Secrets;
}
