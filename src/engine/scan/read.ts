import { CLUSTER_SIDE } from '../../common/ids.ts';
import { SECOND } from '../../common/time.ts';
import { Facts, type SourceFacts } from '../model/facts.ts';
import type { Reader, Readers } from '../model/ports.ts';
import { READ_STAGE, type Reading, type Source } from '../model/source.ts';
import type { Target } from '../model/target.ts';

/** HTTP dates are cut to the second, and servers refresh them about once a second. */
const SERVER_TIME_SLACK_MS = 2 * SECOND;
/** A scan judges at its start, so the replies to an ordinary one are this much later than that. */
const TOLERATED_LAG_MS = 30 * SECOND;

/** Reads sources in stage order, those of one stage side by side. */
export async function readInOrder(
  sources: readonly Source[],
  { gateways, target }: { gateways: Readers; target: Target },
  read: (gateway: Reader, source: Source) => Promise<SourceFacts>,
): Promise<Facts> {
  const bySource = new Map<Source, SourceFacts>();
  for (const stage of Object.values(READ_STAGE)) {
    const staged = [...new Set(sources)].filter((source) => source.stage === stage);
    const entries = await Promise.all(
      staged.map(async (source) => {
        const gateway = gateways.get(source.side);
        return [source, gateway ? await read(gateway, source) : { reading: unconnected(source, target) }] as const;
      }),
    );
    for (const [source, facts] of entries) bySource.set(source, facts);
  }
  return new Facts(bySource);
}

/** The time to judge at: the local clock, unless a server says that it is running fast. */
export function judgingTime(localTime: number, facts: Facts, ...otherServerTimes: (number | undefined)[]): number {
  const known = [...serverTimesOf(facts), ...otherServerTimes].filter((time) => time !== undefined);
  return Math.min(localTime, ...known.map((time) => time + SERVER_TIME_SLACK_MS));
}

/** The time, for when a slow local clock would do harm: a sighting would use up its grace, and a stale heartbeat seem fresh. */
export function sightingTime(now: number, facts: Facts): number {
  return Math.max(now, ...serverTimesOf(facts).map((time) => time - TOLERATED_LAG_MS));
}

function serverTimesOf(facts: Facts): number[] {
  return [...facts.bySource.values()].flatMap(({ reading }) =>
    reading.status === 'ok' ? (reading.serverTime ?? []) : [],
  );
}

function unconnected({ side }: Source, target: Target): Reading {
  // A retired cluster has no objects. The engine holds all that it left at `review`.
  if (side === CLUSTER_SIDE && target.retiredCluster !== undefined) return { status: 'absent' };
  return { status: 'failed', error: `There is no connection to ${side}.`, fix: 'Connect to it and scan again.' };
}
