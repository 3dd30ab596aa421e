/** One result of `skillbot doctor`. */
export interface Finding {
  status: 'ok' | 'skipped' | 'warning' | 'failed';
  detail: string;
  /** What to do about a warning or a failure. */
  fix?: string;
}

export const ok = (detail: string): Finding => ({ status: 'ok', detail });
export const skipped = (detail: string): Finding => ({ status: 'skipped', detail });
export const warning = (detail: string, fix: string): Finding => ({ status: 'warning', detail, fix });
export const failed = (detail: string, fix: string): Finding => ({ status: 'failed', detail, fix });
