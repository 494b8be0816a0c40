import { withChange, type WatchChange, type Watched } from '../protocol/watch.ts';
import type { Server } from './server.ts';

interface Listeners {
  onChange: (watched: Watched, change: WatchChange) => void;
  onFailure: (error: unknown) => void;
}

/** Takes in the changes of one running watch, each only once the last has been shown. */
export class WatchFollower {
  private version = 0;
  private isOver = false;
  private waiting: (() => void)[] = [];

  constructor(
    private readonly server: Server,
    private readonly targetId: string,
    private readonly listeners: Listeners,
  ) {
    void this.follow();
  }

  /** Resolves once that update or a later one has been shown. False if the watch ends first. */
  async reach(version: number): Promise<boolean> {
    while (this.version < version && !this.isOver) await new Promise<void>((resolve) => this.waiting.push(resolve));
    return this.version >= version;
  }

  /** A change that is on its way is dropped. The server goes on planning from the last one that was shown. */
  stop(): void {
    this.isOver = true;
    this.wake();
  }

  private async follow(): Promise<void> {
    const { server, targetId, listeners } = this;
    let watched: Watched | undefined;
    try {
      for (;;) {
        const change = await server.request('flotsam/watchChange', { targetId });
        if (!change || this.isOver) return;
        watched = withChange(watched, change);
        this.version = change.version;
        listeners.onChange(watched, change);
        this.wake();
      }
    } catch (error) {
      if (!this.isOver) listeners.onFailure(error);
    } finally {
      this.stop();
    }
  }

  private wake(): void {
    for (const resolve of this.waiting.splice(0)) resolve();
  }
}
