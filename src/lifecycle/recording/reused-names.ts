// EC2 names a Node for its IP address, which the next instance may get. That one's first Lease looks like one made again.
import { lastSegment } from '../../common/text.ts';
import { SECOND } from '../../common/time.ts';
import type { World } from '../cluster/world.ts';
import { lastOf, stepOf, type Life, type Recording } from './recording.ts';
import type { Transition } from './transitions.ts';

/** A running kubelet renews its Lease every 10 s, and so makes it again within that. */
const REMADE_WITHIN_MS = 15 * SECOND;

/** Whether a machine other than this one has had the Node's name since before the Lease was made. */
export function isNameTaken(world: World, name: string, providerId: string | undefined, leaseAt: number): boolean {
  const own = world.machineId(providerId);
  const named = world.cloud?.catalog.withNodeName?.(world.facts, name) ?? [];
  return own !== undefined && named.some(({ id, createdAt = Infinity }) => id !== own && createdAt <= leaseAt);
}

/** Whether the machines that could have taken its name went unread. */
export function isNameUnchecked({ cloud, facts }: World, gone: Transition): boolean {
  return isReusable(gone) && cloud !== undefined && facts.read(cloud.catalog.source).status !== 'ok';
}

/** The claims whose machine may have had the name when the Lease was made: launched after the Node, and with no Node. */
export function rivalsFor(recording: Recording, gone: Transition, leaseAt: number): Life[] {
  if (!isReusable(gone)) return [];
  const joinedAt = gone.createdAt ?? -Infinity;
  return recording.claims
    .namesWith(({ providerId, isRegistered, at }) => providerId !== undefined && !isRegistered && at >= joinedAt)
    .flatMap((name) => recording.claims.livesOf(name, 'claim'))
    .filter((life) => {
      const launch = life.find(({ providerId }) => providerId);
      if (!launch || launch.providerId === gone.providerId || lastOf(life).isRegistered) return false;
      const launchedAt = launch.isInferred ? (launch.createdAt ?? launch.at) : launch.at;
      const wasThere =
        launch.at >= joinedAt && launchedAt <= leaseAt && (stepOf(life, 'gone')?.at ?? Infinity) >= leaseAt;
      return wasThere && recording.livesOnMachine('node', launch.providerId).length === 0;
    });
}

/** Whether the Lease came so long after the last that another machine could have booted, also one with no claim. */
export function isLate({ nodes }: Recording, gone: Transition, leaseAt: number): boolean {
  const ends = nodes.of(gone.name).filter(({ step, at }) => step === 'gone' && at <= leaseAt);
  return isReusable(gone) && leaseAt - Math.max(gone.at, ...ends.map(({ at }) => at)) > REMADE_WITHIN_MS;
}

function isReusable({ name, providerId = '' }: Transition): boolean {
  return providerId.startsWith('aws:') && !name.startsWith(lastSegment(providerId));
}
