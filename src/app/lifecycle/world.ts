import { idKey } from '../../common/ids.ts';
import { Facts } from '../../engine/model/facts.ts';
import type { Finding } from '../../engine/model/finding.ts';
import type { MachineCatalog } from '../../engine/model/machine.ts';
import { despiteGuessedClock, type Moment } from '../../engine/model/moment.ts';
import type { Source } from '../../engine/model/source.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { racedMachines } from '../../lifecycle/checks/launch-terminate-race.ts';
import { rivalMachines } from '../../lifecycle/checks/node-deleted-before-registered.ts';
import { LIFECYCLE_SOURCES } from '../../lifecycle/cluster/sources.ts';
import { World, type WorldInput } from '../../lifecycle/cluster/world.ts';
import type { LogIndex } from '../../lifecycle/logs/log-index.ts';
import { launchRace } from '../../lifecycle/logs/signatures.ts';
import { providerIdOfClaim } from '../../lifecycle/timelines/links.ts';
import { isTrue } from '../../providers/kubernetes/object.ts';
import type { Connection } from '../connect/connection.ts';

type Captured = Pick<Connection, 'cloud' | 'isClockGuessed' | 'captureWindow'>;

/** Everything that a diagnosis of this target reads besides what its kinds do. */
export function diagnosisSources({ cloud }: Pick<Connection, 'cloud'>): Source[] {
  return [
    ...LIFECYCLE_SOURCES,
    ...(cloud?.machines ? [cloud.machines.source] : []),
    ...(cloud?.lifecycle?.sources ?? []),
  ];
}

export function worldOf({ facts, now, judgements, target }: Scan, more: Partial<WorldInput> = {}): World {
  return new World({ facts, now, judgements, isRetired: target.retiredCluster !== undefined, ...more });
}

/** With the machines as the scan listed them. */
export function listedWorld(captured: Captured, scan: Scan, logIndex?: LogIndex): World {
  const { cloud, isClockGuessed } = captured;
  const [catalog, scope] = [cloud?.machines, scan.target.cloud];
  const moment = momentOf(captured, scan);
  return worldOf(scan, { ...moment, logIndex, isClockGuessed, cloud: catalog && scope && { catalog, scope } });
}

/** What the cloud's own checks find. */
export function findingsOfCloud(captured: Captured, scan: Scan, subject?: string): Finding[] {
  const moment = momentOf(captured, scan);
  return despiteGuessedClock(
    moment,
    (now) => captured.cloud?.lifecycle?.findings({ ...scan, ...moment, now }, subject) ?? [],
  );
}

function momentOf({ captureWindow }: Captured, { now }: Scan): Moment {
  return { now: captureWindow?.to ?? now, capturedAfter: captureWindow?.from };
}

/** Reads directly each machine whose state a finding would rest on, since an index can lag either way. */
export async function confirmedWorld(
  connection: Connection,
  scan: Scan,
  logIndex?: LogIndex,
  signal?: AbortSignal,
): Promise<World> {
  const world = listedWorld(connection, scan, logIndex);
  if (!world.cloud) return world;
  const { catalog, scope } = world.cloud;
  const gateway = connection.live && connection.gateways.get(catalog.source.side);
  const ids = machinesToConfirm(world, scan);
  if (!gateway || ids.length === 0) return world;

  const reading = await gateway.listDirectly(catalog.source, ids, signal);
  signal?.throwIfAborted();
  const confirmed = new Facts(new Map([[catalog.source, { reading, covers: new Set(ids.map(idKey)) }]]));
  return worldOf(scan, { logIndex, cloud: { catalog, scope, confirmed } });
}

/** The ids of the machines whose state a finding would rest on. */
export function machinesToConfirm(world: World, scan: Scan): string[] {
  // In a scope that is not the cluster's, a direct read would prove every machine gone.
  if (!world.cloud || isUnbound(scan, world.cloud.catalog)) return [];
  const ids = doubtfulMachines(world).flatMap((providerId) => world.machineId(providerId) ?? []);
  return [...new Set([...ids, ...racedMachines(world)])];
}

function isUnbound({ bindings, target }: Scan, { source }: MachineCatalog): boolean {
  if (target.retiredCluster !== undefined) return false;
  return [...bindings].some(([{ candidates, binding }, proof]) => candidates === source && binding?.gap?.(proof));
}

function doubtfulMachines(world: World): (string | undefined)[] {
  const { claims } = world.logIndex;
  return [
    ...world.nodes.filter((node) => !isTrue(node, 'Ready')).map((node) => node.spec.providerID),
    ...world.claims
      .filter((claim) => claim.metadata.deletionTimestamp !== undefined || world.nodesOf(claim).length === 0)
      .map((claim) => claim.status.providerID),
    ...rivalMachines(world),
    ...claims.names().flatMap((name) => (launchRace(claims.of(name)) ? [providerIdOfClaim(world, name)] : [])),
  ];
}
