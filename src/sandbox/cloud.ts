import { randomBytes } from 'node:crypto';
import type { Traffic } from './http/traffic.ts';

export interface SandboxOptions {
  /** Decides generated names and each cluster's kube-system UID. */
  seed?: string;
  /** The clouds enforce their real rate limits unless this is false. */
  throttle?: boolean;
  /** Clusters speak TLS unless this is false. Without it they answer as `kubectl proxy` does, and much sooner. */
  tls?: boolean;
}

/** What every simulated cloud offers the sandbox. */
export interface Cloud {
  /** The variables that point a client at it. */
  readonly env: Record<string, string>;
  readonly traffic: Traffic;
  close(): Promise<void>;
}

export function newToken(purpose: string): string {
  return `sandbox-${purpose}-${randomBytes(12).toString('hex')}`;
}
