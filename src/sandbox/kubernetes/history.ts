import type { KubeObject } from './objects.ts';

/** For each type, as in the API server's watch cache: renewing Leases never expire a watch of Nodes. */
const MAX_CHANGES = 20_000;

/** One write. A create has no `before`, and a removal no `after`. */
export interface StoredChange {
  revision: number;
  before?: KubeObject;
  after?: KubeObject;
}

export interface Follower {
  onChange(change: StoredChange): void;
  /** The type's CRD was changed or removed. */
  onEnd(): void;
}

/** The recent changes of one type, and who follows them. */
export class History {
  /** The oldest revision that a watch can start from. */
  oldest = 0;
  readonly followers = new Set<Follower>();
  #changes: StoredChange[] = [];

  add(change: StoredChange): void {
    if (this.#changes.push(change) > MAX_CHANGES) this.forgetUpTo(this.#changes[MAX_CHANGES / 2]?.revision ?? 0);
    for (const follower of this.followers) follower.onChange(change);
  }

  after(revision: number): StoredChange[] {
    return this.#changes.filter((change) => change.revision > revision);
  }

  forgetUpTo(revision: number): void {
    this.#changes = this.after(revision);
    this.oldest = revision;
  }

  end(): void {
    for (const follower of this.followers) follower.onEnd();
  }
}
