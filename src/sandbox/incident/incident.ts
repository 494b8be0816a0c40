import { setTimeout as sleep } from 'node:timers/promises';
import { nameGenerator } from '../names.ts';
import type { Sandbox } from '../sandbox.ts';
import { OLD_KUBELET, RACE_POOL } from '../scenarios/lifecycle.ts';
import { seconds } from '../time.ts';
import { Life } from './life.ts';
import { roomInFleet } from './room.ts';
import { failedCreate, healthy, launchRace, leaseRace, type Story } from './stories.ts';

export interface IncidentOptions {
  /** Once it fires, no story begins, and those that have begun are finished at once. */
  signal?: AbortSignal;
  /** How many times faster than life. `Infinity` leaves out the waits. Default: 1. */
  speed?: number;
}

/** The machines of each story that was played: each is the name of a NIC, and of its VM, Node and Lease if it had any. */
export type Played = Record<keyof typeof STORIES, string[]>;

interface Casting {
  tell: (life: Life) => Story;
  /** The second at which each telling begins. */
  starts: number[];
  /** The fleet's pool whose subnet it takes addresses from, for as long as there is room. */
  beside: string;
  pool?: string;
  kubeletVersion?: string;
}

const STORIES = {
  failedCreates: { tell: failedCreate, beside: 'general', starts: [1, 2, 3, 12, 28, 40, 41, 64, 76, 88, 100, 112] },
  healthy: { tell: healthy, beside: 'batch', starts: [2, 8, 25, 45, 70] },
  // First, since a watch sees its leak at once. The NICs wait for its next list of the cloud.
  launchRace: { tell: launchRace, beside: 'batch', pool: RACE_POOL, starts: [0] },
  leaseRace: { tell: leaseRace, beside: 'batch', pool: RACE_POOL, kubeletVersion: OLD_KUBELET, starts: [32] },
} satisfies Record<string, Casting>;

/** Two minutes in the life of the demo's AKS cluster. Plays take turns, and each has machines of its own. */
export class Incident {
  readonly #nameClaim: (pool: string) => string;
  #lastPlay: Promise<unknown> = Promise.resolve();

  constructor(private readonly sandbox: Sandbox) {
    this.#nameClaim = nameGenerator(`${sandbox.seed}/incident`);
  }

  play(options: IncidentOptions): Promise<Played> {
    const play = this.#lastPlay.then(() => this.#play(options));
    this.#lastPlay = play.catch(() => undefined);
    return play;
  }

  async #play({ signal, speed = 1 }: IncidentOptions): Promise<Played> {
    const played: Played = { failedCreates: [], healthy: [], launchRace: [], leaseRace: [] };
    const takeRoom = roomInFleet(this.sandbox);
    const begun = new Set<Life>();
    const steps = (Object.entries(STORIES) as [keyof Played, Casting][]).flatMap(([story, casting]) =>
      casting.starts.flatMap((start) => {
        const room = takeRoom(casting.beside);
        if (!room) return [];
        const { pool = room.pool, kubeletVersion } = casting;
        const life = new Life(this.sandbox, this.#nameClaim(pool), { ...room, kubeletVersion });
        return casting.tell(life).map(([second, step]) => ({ story, life, step, atMs: seconds(start + second) }));
      }),
    );

    const startedAt = performance.now();
    for (const { story, life, step, atMs } of steps.sort((left, right) => left.atMs - right.atMs)) {
      const waitMs = startedAt + atMs / speed - performance.now();
      // It rejects only for the signal, which is read below.
      if (waitMs > 0) await sleep(waitMs, undefined, { signal }).catch(() => undefined);
      if (!begun.has(life)) {
        if (signal?.aborted) continue;
        begun.add(life);
        played[story].push(life.name);
      }
      step();
    }
    return played;
  }
}
