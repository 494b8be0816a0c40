import type {
  Cloud,
  CloudConnection,
  Environment,
  ScopeOptions,
  SideConnection,
  TokenSupplier,
} from '../../providers/cloud.ts';
import type { Unexamined } from '../../engine/scan/coverage.ts';
import type { Kind } from '../../engine/model/kind.ts';
import type { Clock, Gateways } from '../../engine/model/ports.ts';
import type { Target } from '../../engine/model/target.ts';
import type { ClusterConnection } from '../../providers/kubernetes/client/connect.ts';
import type { PromptListener } from '../../providers/kubernetes/client/exec-plugin.ts';

/** What to connect to and how to judge it. Plain data, named after the command line's options. */
export interface ConnectOptions extends ScopeOptions {
  kubeconfig?: string;
  context?: string;
  /** Read these files or folders instead of connecting. */
  from?: string[];
  /** Use the sandbox. `context` chooses among its clusters. */
  demo?: boolean;
  /** A policy that must exist. The user's own, and those in and above `folders`, apply beside it. */
  policy?: string;
  /** The working directory, or the workspace's folders. */
  folders?: string[];
  /** A duration such as `10m`. */
  grace?: string;
  /** Only these kinds are read and judged. */
  kinds?: string[];
  /** Counts as asking for the kinds that came with an upgrade. */
  allKinds?: boolean;
  livePrices?: boolean;
}

/** What a face supplies. */
export interface Host {
  face: 'cli' | 'editor';
  env: Environment;
  /** Used in place of a cloud's own credential chain, where that cloud takes one. */
  tokens?: TokenSupplier;
  /** Gets what a credential plugin says before it waits, such as a device code. */
  onPrompt?: PromptListener;
  signal?: AbortSignal;
}

/** What the state folder said when a snapshot was made. */
interface Recorded {
  firstSeen: ReadonlyMap<string, number>;
  lastUsed?: ReadonlyMap<string, number>;
  deletedUids: ReadonlySet<string>;
}

/** The sides of one target, live or read from files. */
export interface Connection {
  target: Target;
  gateways: Gateways;
  /** For files, it stands still at the time of their capture. */
  clock: Clock;
  /** Every kind that this target can have. */
  kinds: readonly Kind[];
  cloud?: Cloud;
  /** Things to tell the user with every scan. */
  notices: readonly string[];
  /** What it holds that no scan looks at. */
  unexamined?: readonly Unexamined[];
  /** Left out for files. */
  live?: { cluster?: ClusterConnection; cloud?: CloudConnection };
  recorded?: Recorded;
  /** Set when the target is a sandbox that this connection started. */
  demo?: { env: Record<string, string>; contexts: readonly string[]; startedAt: number; policyPath: string };
  close(): Promise<void>;
}

export function liveSides({ live }: Connection): SideConnection[] {
  return [live?.cluster, live?.cloud].filter((side) => side !== undefined);
}

/** What decides which policies apply beside the user's own. */
export type PolicyPlaces = Pick<ConnectOptions, 'policy' | 'folders'>;
