import { MINUTE, parseTime } from '../../common/time.ts';
import type { KubeObject, KubeSource } from './object.ts';

/** What a watch learned of one object. A heartbeat is no change. A name that is reused gives two: one goes, one comes. */
export interface Change<T extends KubeObject = KubeObject> {
  source: KubeSource<T>;
  type: 'added' | 'modified' | 'deleted';
  /** For `deleted`, its last stored state, which still lists the finalizer whose removal let it go. */
  object: T;
  /** What the watch held before. */
  before?: T;
  /** By this machine's clock. */
  at: number;
  /** False when it is only the difference between two lists: it happened during a gap, with any steps between unseen. */
  isWitnessed: boolean;
}

/** They move on in a cluster where nothing happens. A list leaves `apiVersion` off built-in objects, and a watch does not. */
const RESTLESS_FIELDS = new Set([
  'apiVersion',
  'resourceVersion',
  'renewTime',
  'lastHeartbeatTime',
  'lastPodEventTime',
]);
/** A Lease that is renewed after a longer silence has come back to life, which is news. */
const LONGEST_BEAT_MS = MINUTE;

/** Whether an update says no more than that its sender is still alive. */
export function isHeartbeat(before: KubeObject, after: KubeObject): boolean {
  const [last, next] = [renewedAt(before), renewedAt(after)];
  if (next !== undefined && (last === undefined || next - last > LONGEST_BEAT_MS)) return false;
  return JSON.stringify(before, withoutRestless) === JSON.stringify(after, withoutRestless);
}

function renewedAt({ spec }: KubeObject & { spec?: { renewTime?: string } }): number | undefined {
  return parseTime(spec?.renewTime);
}

function withoutRestless(key: string, value: unknown): unknown {
  return RESTLESS_FIELDS.has(key) ? undefined : value;
}
