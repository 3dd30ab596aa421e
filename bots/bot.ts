import type { Runtime } from '../core/runtime.ts';
import type { Surface } from '../core/surface.ts';

/** A connection to one chat platform. */
export interface Bot {
  surface: Surface;
  /** Rejects with the cause and the fix if the platform will not have us. */
  connect(runtime: Runtime): Promise<void>;
  isConnected(): boolean;
  disconnect(): Promise<void>;
}

/** The platform's own id in a principal such as `slack:U01LEAD`. */
export const idOf = (principal: string) => principal.slice(principal.lastIndexOf(':') + 1);
