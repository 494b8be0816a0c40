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
