import { onTestFinished } from 'vitest';
import { diagnosisSources } from '../../src/app/lifecycle/world.ts';
import { Recorder } from '../../src/app/watch/recorder.ts';
import type { Change } from '../../src/providers/kubernetes/change.ts';
import { nodeClaims } from '../../src/providers/kubernetes/sources.ts';
import { RECORDED_SOURCES } from '../../src/lifecycle/recording/transitions.ts';
import { azureProviderId, lease, node, nodeClaim, type KubeObject, type Sandbox } from '../../src/sandbox/index.ts';
import { clusterIn } from '../support/clouds.ts';
import { openSession } from '../support/session.ts';
import type { TestSession } from '../support/test-session.ts';

export const RACES = ['launch-terminate-race', 'node-deleted-before-registered', 'initialized-before-registered'];
export const NEW = { ageMs: 0 };

type How = Partial<Pick<Change, 'at' | 'isWitnessed'>>;

let uids = 0;

/** Each call is another object, also under the same name. */
export const unique = (object: KubeObject): KubeObject => ({
  ...object,
  metadata: { ...object.metadata, uid: `uid-${++uids}` },
});

export const inState = (object: KubeObject, state: KubeObject): KubeObject => ({ ...state, metadata: object.metadata });

/** A claim that has launched and not registered, with its Node and both of that one's Leases. */
export function unregistered(claimName: string) {
  const name = `aks-${claimName}`;
  const providerID = azureProviderId(name);
  const joined = unique(node(name, { ...NEW, providerID }));
  return {
    name,
    providerID,
    claim: unique(nodeClaim(claimName, { ...NEW, providerID, stage: 'launched' })),
    node: joined,
    owned: unique(lease(name, { ...NEW, owner: joined })),
    ownerless: unique(lease(name, NEW)),
  };
}

/** Changes a sandbox and tells a recorder of it, in an order and with gaps of the test's choosing. */
export async function recorderOn(sandbox: Sandbox, session: TestSession, onSettled?: () => void) {
  const recorder = await Recorder.open(session.scanner, onSettled);
  onTestFinished(() => recorder.close());
  for (const source of RECORDED_SOURCES) recorder.onFresh(source, Infinity);
  const held = new Map<string | undefined, KubeObject>();

  function tell(type: Change['type'], raw: KubeObject, how: How = {}) {
    const source = RECORDED_SOURCES.find((each) => each.recognises({ ...raw }));
    if (!source) throw new Error(`No watch follows a ${raw.kind}.`);
    const earlier = held.get(raw.metadata.uid);
    held.set(raw.metadata.uid, raw);
    const [object, before] = [source.parse(raw), earlier && source.parse(earlier)];
    recorder.onChange({ source, type, object, before, at: Date.now(), isWitnessed: true, ...how });
    return source.type.plural;
  }

  return {
    recorder,
    tell,
    put(object: KubeObject, how?: How) {
      sandbox.cluster.put(object);
      tell(held.has(object.metadata.uid) ? 'modified' : 'added', object, how);
    },
    remove(object: KubeObject, how?: How) {
      const address = [tell('deleted', object, how), object.metadata.name, object.metadata.namespace] as const;
      if (sandbox.cluster.has(...address)) sandbox.cluster.remove(...address);
    },
    async round() {
      const { scan } = await session.scan({ extraSources: diagnosisSources(session.connection) });
      // An instance counts in the round after the one that first read it.
      for (const wait of [2, 0]) {
        recorder.onScan(scan, recorder.coverage.until, () => scan.facts.read(nodeClaims));
        await new Promise((resolve) => setTimeout(resolve, wait));
      }
    },
  };
}

export async function recorded(side: 'azure' | 'aws' = 'azure') {
  const sandbox = await clusterIn(side);
  const session = await openSession(sandbox.env);
  const watch = await recorderOn(sandbox, session);
  return {
    ...watch,
    sandbox,
    session,
    /** Stops the watch, and says what a diagnosis then makes of its files. */
    async races() {
      await watch.recorder.close();
      const { findings } = await session.diagnose();
      return findings.filter(({ code }) => RACES.includes(code));
    },
  };
}

export type Recorded = Awaited<ReturnType<typeof recorded>>;

export const brief = (findings: { object: { name: string }; confidence: string }[]) =>
  findings.map(({ object, confidence }) => `${object.name} ${confidence}`);

export function playLeaseRace({ put, remove }: Pick<Recorded, 'put' | 'remove'>, claimName = 'general-lease') {
  const machine = unregistered(claimName);
  for (const object of [machine.claim, machine.node, machine.owned]) put(object);
  for (const object of [machine.node, machine.owned, machine.claim]) remove(object);
  put(machine.ownerless);
  return machine;
}

export function loseClaim({ put, remove }: Pick<Recorded, 'put' | 'remove'>, name: string, how?: How) {
  const claim = unique(nodeClaim(name, NEW));
  put(claim);
  remove(claim, how);
  return claim;
}
