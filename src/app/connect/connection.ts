import type { DemoInfo } from '../../common/connect-options.ts';
import type { Environment } from '../../common/environment.ts';
import type { Notice } from '../../common/next-step.ts';
import type { RequestListener } from '../../common/request-log.ts';
import type { Kind } from '../../engine/model/kind.ts';
import type { Protection } from '../../engine/model/policy.ts';
import type { Clock } from '../../engine/model/ports.ts';
import type { Gap } from '../../engine/model/source.ts';
import type { Target } from '../../engine/model/target.ts';
import type { Unexamined } from '../../engine/scan/coverage.ts';
import type { Gateways } from '../../engine/sweep/gateway.ts';
import type { StoredRecording } from '../../lifecycle/recording/recording.ts';
import type { Cloud, CloudConnection, SideConnection, TokenSupplier } from '../../providers/cloud.ts';
import type { ClusterConnection } from '../../providers/kubernetes/client/connect.ts';
import type { PromptListener } from '../../providers/kubernetes/client/exec-plugin.ts';

/** What a face supplies. */
export interface Host {
  face: 'cli' | 'editor';
  env: Environment;
  /** Used in place of a cloud's own credential chain, where that cloud takes one. */
  tokens?: TokenSupplier;
  /** Gets what a credential plugin says before it waits, such as a device code. */
  onPrompt?: PromptListener;
  /** Gets each request to a cluster or a cloud, once it has been answered. */
  onRequest?: RequestListener;
  /** A cloud that cannot be told or signed in to is then a gap, and the cluster is still read. */
  canDoWithoutCloud?: boolean;
  signal?: AbortSignal;
}

/** What the state folder and the policy said when a snapshot was made. */
interface Recorded {
  firstSeen: ReadonlyMap<string, number>;
  lastUsed?: ReadonlyMap<string, number>;
  deletedUids: ReadonlySet<string>;
  protections?: readonly Protection[];
  recording?: StoredRecording;
}

/** The sides of one target, live or read from files. */
export interface Connection {
  target: Target;
  gateways: Gateways;
  /** For files, it stands still at the time of their capture. */
  clock: Clock;
  /** The files hold nothing that tells that time. */
  isClockGuessed?: boolean;
  /** With a guessed clock, the earliest and the latest that the capture can have been. */
  captureWindow?: { from: number; to: number };
  /** Every kind that this target can have. */
  kinds: readonly Kind[];
  cloud?: Cloud;
  /** Why there is none, for a host that can do without. */
  cloudGap?: Gap;
  /** Things to tell the user with every scan. */
  notices: readonly Notice[];
  /** What it holds that no scan looks at. */
  unexamined?: readonly Unexamined[];
  /** Left out for files. */
  live?: { cluster?: ClusterConnection; cloud?: CloudConnection };
  recorded?: Recorded;
  /** Set when the target is a sandbox that this connection started. */
  demo?: DemoInfo & {
    startedAt: number;
    policyPath: string;
    /** Set for the one context that has an incident. */
    playIncident?: (signal?: AbortSignal) => Promise<unknown>;
  };
  close(): Promise<void>;
}

export function liveSides({ live }: Connection): SideConnection[] {
  return [live?.cluster, live?.cloud].filter((side) => side !== undefined);
}
