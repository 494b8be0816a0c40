import type { ConnectOptions } from '../../common/connect-options.ts';
import { UserError } from '../../common/errors.ts';
import { CLUSTER_SIDE, idKey } from '../../common/ids.ts';
import { nextStep } from '../../common/next-step.ts';
import { listed } from '../../common/text.ts';
import type { Listing } from '../../files/dumps/listing.ts';
import { readDumpFiles, type DumpFiles } from '../../files/dumps/read-files.ts';
import { inSlices } from '../../files/dumps/slices.ts';
import { isSnapshot, parseSnapshot } from '../../files/snapshot-file.ts';
import { inventoryOfSnapshot } from '../../inventory/inventory.ts';
import { CLOUDS, kindsWith } from '../catalog.ts';
import type { Connection, Host } from '../connect/connection.ts';
import type { Capture } from './capture.ts';
import { clockOfSnapshot } from './clock.ts';
import { captureOfDumps } from './from-dumps.ts';
import { fileGateway, standingClock } from './gateway.ts';
import { protectionsOf } from './snapshot-policy.ts';
import { allSources } from './sources.ts';

const POLICY_UNKNOWN =
  'This snapshot does not record the policy that it was made under, so what that protected may show as an orphan. Ask for that policy, or make a new snapshot.';

/** A target that is read from `options.from`. Nothing is contacted, and nothing can be deleted. */
export async function connectFiles(options: ConnectOptions, { signal }: Host): Promise<Connection> {
  const read = await readDumpFiles(options.from ?? [], signal);
  const { inventory, capturedAt, ...capture } = retiring(
    await captureOf(read, options, signal),
    options.retiredCluster,
  );
  const { target, cloud } = capture;
  const gateway = fileGateway(inventory, target.cloud);
  const sides = [...(target.retiredCluster === undefined ? [CLUSTER_SIDE] : []), ...(cloud ? [cloud.side] : [])];
  return {
    ...capture,
    target: { ...target, mode: 'files' },
    gateways: new Map(sides.map((side) => [side, gateway])),
    clock: standingClock(capturedAt),
    close: () => Promise.resolve(),
  };
}

export async function captureOf(read: DumpFiles, options: ConnectOptions, signal?: AbortSignal): Promise<Capture> {
  const listings = read.files.flatMap(({ path, listings }) => listings.map((listing) => ({ path, listing })));
  const snapshot = listings.find(({ listing }) => isSnapshot(listing));
  if (!snapshot) return captureOfDumps(read, options, signal);
  const others = listings.filter((each) => each !== snapshot && (each.listing.isList || each.path !== snapshot.path));
  if (others.length === 0) return captureOfSnapshot(snapshot.path, snapshot.listing, signal);
  const paths = listed([...new Set(others.map(({ path }) => path))]);
  const message = `${snapshot.path} is a snapshot of one moment, and cannot be mixed with the data in ${paths}.`;
  throw new UserError('input', message, 'Give the snapshot alone, or the other files without it.');
}

async function captureOfSnapshot(path: string, listing: Listing, signal?: AbortSignal): Promise<Capture> {
  const snapshot = parseSnapshot(path, listing);
  const { target } = snapshot;
  const isJudged = ({ name }: { name: string }): boolean => snapshot.kinds.includes(name);
  const cloud = CLOUDS.find((each) => each.side === target.cloud?.side || each.kinds.some(isJudged));
  const clock = clockOfSnapshot(snapshot);
  return {
    inventory: await inSlices(inventoryOfSnapshot(snapshot, listing, allSources()), signal),
    target,
    cloud,
    kinds: kindsWith(cloud).filter(isJudged),
    ...clock,
    notices: [...new Set([...clock.notices, ...(snapshot.protected ? [] : [POLICY_UNKNOWN]), ...snapshot.notices])],
    recorded: {
      firstSeen: parsedTimes(snapshot.firstSeen),
      lastUsed: parsedTimes(snapshot.lastUsed),
      deletedUids: new Set(snapshot.deleted),
      protections: protectionsOf(snapshot),
      recording: snapshot.recording,
    },
  };
}

function parsedTimes(times: Record<string, string> = {}): Map<string, number> {
  return new Map(Object.entries(times).map(([uid, time]) => [uid, Date.parse(time)]));
}

/** With a cluster declared retired, only the cloud's side of the files counts. */
function retiring(capture: Capture, retiredCluster: string | undefined): Capture {
  if (retiredCluster === undefined) return capture;
  const { cloud, target } = capture;
  if (idKey(target.cluster?.uid ?? '') === idKey(retiredCluster)) {
    const message = `${retiredCluster} is not retired: it is the cluster that the files are from.`;
    throw new UserError(
      'input',
      message,
      nextStep('Give only the lists from the cloud, or scan it as a live cluster.', {
        type: 'unset-options',
        names: ['retiredCluster'],
      }),
    );
  }
  if (!cloud?.findsRetired) {
    const message = `The files hold nothing that the retired cluster ${retiredCluster} could have left.`;
    throw new UserError('input', message, 'Give lists from gcloud or aws.');
  }
  return { ...capture, kinds: cloud.kinds, target: { cloud: target.cloud, retiredCluster } };
}
