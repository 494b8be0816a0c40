// Each entry takes one guard away, and leaves the others standing.
import { CLUSTER_SIDE } from '../../src/common/ids.ts';
import { Facts } from '../../src/engine/model/facts.ts';
import type { Binding } from '../../src/engine/model/kind.ts';
import { seenItems, type Item, type Reading, type Source } from '../../src/engine/model/source.ts';
import { events } from '../../src/lifecycle/cluster/sources.ts';
import { enis } from '../../src/providers/aws/descriptors/eni.ts';
import { instances } from '../../src/providers/aws/descriptors/instance.ts';
import type { AzureBinding } from '../../src/providers/azure/binding.ts';
import { isHeartbeatKey } from '../../src/providers/kubernetes/heartbeats.ts';
import { countLiveNodes } from '../../src/providers/kubernetes/live-nodes.ts';
import { pods } from '../../src/providers/kubernetes/pods.ts';
import { nodeClaims, nodeLeases, nodes, type KubeNode } from '../../src/providers/kubernetes/sources.ts';
import { dropChecks, editReads, wrapBindings, wrapGateways, wrapKinds, wrapRules } from './rewiring.ts';
import type { Wiring } from './sweeper.ts';
import { DAY, OPENING, stamp } from './world/timeline.ts';

/** Enough to outnumber the silent Nodes of any schedule. */
const HEALTHY_NODES = Array.from({ length: 10 }, (_, index) => liveNode(`spare-${index}`, undefined));

export const WITHOUT = {
  /** Every direct read is answered from the scan. */
  're-check': (wiring) =>
    wrapGateways(wiring, (gateway) => {
      const scanned = new Map<Source, Reading>();
      return {
        list: async (source, options) => scanned.set(source, await gateway.list(source, options)).get(source)!,
        listDirectly: async (source) => scanned.get(source)!,
        async get(source, id) {
          const reading = scanned.get(source);
          if (!reading) return gateway.get(source, id);
          const item = seenItems(reading).find((each) => each.id === id);
          return item ? { status: 'found', item, raw: item } : { status: 'missing' };
        },
      };
    }),

  /** A re-check reads the cluster's owners just before its candidates, instead of just after. */
  'read order'(wiring) {
    const cluster = wiring.gateways.get(CLUSTER_SIDE)!;
    const owners = new Set(wiring.kinds.flatMap((kind) => kind.witnesses.map(({ source }) => source)));
    const early = new Map<Source, Reading>();
    const readEarly = async (source: Source): Promise<unknown> =>
      source.side === CLUSTER_SIDE && early.set(source, await cluster.listDirectly(source, undefined));
    return wrapGateways(wiring, (gateway) => ({
      get: (source, id) => Promise.all([...owners].map(readEarly)).then(() => gateway.get(source, id)),
      ...(gateway === cluster && { listDirectly: async (source) => early.get(source)! }),
    }));
  },

  /** Whichever resource group is scanned, and whichever cluster's name shows in it, counts as ours. */
  binding: (wiring) =>
    wrapAzureBinding(wiring, (bound) => ({
      proof: { ...bound.proof, verdict: undefined },
      ownNames: new Set(bound.namesInGroup),
    })),

  grace: (wiring) => wrapKinds(wiring, () => ({ grace: { ms: 0, guarded: false } })),

  /** What could be read of a list passes for all of it. */
  completeness(wiring) {
    const asWhole = (reading: Reading): Reading =>
      reading.status === 'ok' || reading.status === 'absent' ? reading : { status: 'ok', items: seenItems(reading) };
    return wrapGateways(wiring, (gateway) => ({
      list: (source, options) => gateway.list(source, options).then(asWhole),
      listDirectly: (source, ids) => gateway.listDirectly(source, ids).then(asWhole),
    }));
  },

  /** A resource is known by its name alone. */
  'unique id': (wiring) =>
    wrapKinds(wiring, (kind) => ({
      describe(item, target) {
        const resource = kind.describe(item, target);
        return resource && { ...resource, uid: resource.id };
      },
    })),

  /** Keep marks and the policy are hidden. */
  protection: (wiring) => ({
    ...wrapKinds(wiring, (kind) => ({
      describe(item, target) {
        const resource = kind.describe(item, target);
        return resource && { ...resource, marks: {} };
      },
    })),
    async loadSettings() {
      const settings = await wiring.loadSettings();
      return { ...settings, policy: { ...settings.policy, protections: [] } };
    },
  }),

  /** A claim's providerID proves a scope and a name. */
  'no binding by claims': (wiring) =>
    wrapBindings(wiring, (binding) =>
      bindingAlsoBy(binding, (facts) =>
        seenItems(facts.read(nodeClaims)).map(({ status }) => liveNode('claimed', status.providerID)),
      ),
    ),

  /** Any Node's providerID does, however long its kubelet has been silent. */
  'no binding by stale Nodes': (wiring) => wrapBindings(wiring, (binding) => bindingAlsoBy(binding, revivedNodes)),

  /** What a whole list lacks is taken to be gone. */
  'asking by name': (wiring) => wrapRules(wiring, () => ({ absences: [] })),

  /** A cluster in which no Node is live is bound by its stale ones, and judged as if it were healthy. */
  'no Ready Node': (wiring) =>
    wrapBindings(
      seemingHealthy(wiring, (live) => live === 0),
      (binding) =>
        bindingAlsoBy(binding, (facts, now) => (countLiveNodes(facts, now) === 0 ? revivedNodes(facts) : [])),
    ),

  /** One live Node is enough, however many are silent. */
  'most Nodes silent': (wiring) => seemingHealthy(wiring, (live) => live > 0),

  /** In a sweep, a Lease counts only through its Node. */
  'Lease without a Node': (wiring) => (isRepairing(wiring) ? wiring : hideOwnerlessLeases(wiring)),

  /** An instance is not known by the name that its address gives it. */
  'Node under its name': (wiring) =>
    wrapKinds(wiring, (kind) => ({
      judge: (item, context) => kind.judge({ ...item, PrivateDnsName: undefined } as Item, context),
    })),

  'bound pods': (wiring) => editReads(wiring, pods, () => []),

  'data volumes': (wiring) => dropChecks(wiring, ({ check, source }) => check === 'Volumes' && source === 'marks'),

  'local volumes': (wiring) =>
    dropChecks(wiring, ({ check, source }) => check === 'Volumes' && source === 'persistentvolumes'),

  'own Karpenter': (wiring) => dropChecks(wiring, ({ check }) => check === 'Karpenter'),

  /** The marks of a virtual cluster are not seen. */
  'virtual marks': (wiring) => editReads(wiring, nodes, (all) => all.map(withoutVirtualMarks)),

  /** A Node that a virtual cluster copied, without a mark, proves the resource group. */
  'copied Nodes': (wiring) =>
    wrapAzureBinding(wiring, ({ proof }) =>
      proof.verdict === 'review' ? { proof: { ...proof, verdict: undefined } } : {},
    ),

  'last used': (wiring) => forgetting(wiring, (key) => !isHeartbeatKey(key)),

  'last heard': (wiring) => forgetting(wiring, isHeartbeatKey),

  /** An address with the default tag is ours, whoever else shows in the group. */
  'default tag': (wiring) =>
    wrapAzureBinding(wiring, (_, kind) => (kind === 'azure-public-ip' ? { namesInGroup: [] } : {})),

  /** In a repair, a Lease counts only through its Node. */
  'veto of repairs': (wiring) => (isRepairing(wiring) ? hideOwnerlessLeases(wiring) : wiring),

  /** A repair ends a machine as soon as its Lease no longer counts as renewing. */
  'grace of repairs': (wiring) => dropChecks(wiring, ({ check }) => check === 'Silence'),

  /** When the cloud says that a machine is gone, no kubelet is asked. */
  'life over gone': (wiring) =>
    wrapRules(wiring, ({ checks }) => {
      const isGone = checks.some(
        ({ check, verdict, found }) => check === 'Instance' && !verdict && /is gone/.test(found),
      );
      return { checks: checks.filter(({ check }) => !isGone || !['Node', 'Lease'].includes(check)) };
    }),

  /** The leader's Lease alone says whether Karpenter runs. */
  Events: (wiring) => editReads(wiring, events, () => []),

  /** EC2 answers as it does without IncludeManagedResources. */
  'managed resources': (wiring) =>
    editReads(wiring, instances, (all) => all.filter(({ Operator }) => !Operator?.Managed)),

  'limit of the hour': (wiring) => ({
    ...wiring,
    machineLimitFor: (plan) => ({ ...wiring.machineLimitFor(plan), machinesEnded: 0 }),
  }),

  'limit of live Nodes': (wiring) => wrapBindings(wiring, () => ({ countLiveNodes: undefined })),

  /** The machine limit does not know that what a repair also deletes is a machine. */
  'limit of repairs': (wiring) => ({
    ...wiring,
    machineLimitFor: (plan) => ({ ...wiring.machineLimitFor(plan), kinds: wiring.kinds }),
  }),

  /** No rule says what holds a resource, so the parts of a load balancer go in any order. */
  holders: (wiring) => dropChecks(wiring, ({ heldBy }) => heldBy !== undefined),

  /** A part waits only for what refers to it, so nothing keeps a firewall rule until last. */
  'firewalls last': (wiring) => dropChecks(wiring, ({ check }) => check === 'Order'),

  /** Once its holders have gone, a part follows them whatever its own re-check finds. */
  "a dependent's re-check": (wiring) =>
    wrapKinds(wiring, (kind) => ({
      judge(item, context) {
        const assessment = kind.judge(item, context);
        return context.predecessors ? { ...assessment, checks: [] } : assessment;
      },
    })),

  /** A re-check takes the holders of a planned part to be gone, as a dry run does. */
  'holders seen gone'(wiring) {
    let isRechecking = false;
    const watching = wrapGateways(wiring, (gateway) => ({
      prepare(...given) {
        isRechecking = true;
        return gateway.prepare(...given);
      },
    }));
    return dropChecks(watching, ({ heldBy }) => isRechecking && heldBy !== undefined);
  },

  /** The name of a load balancer confirms all that it holds, shared or not. */
  'own parts only': (wiring) => wrapRules(wiring, () => ({ isHoldersOwn: true })),

  'healthy targets': (wiring) => dropChecks(wiring, ({ check }) => check === 'Targets'),

  /** On AWS, a cluster's name is enough in any VPC. */
  VPC: (wiring) => dropChecks(wiring, ({ check }) => check === 'VPC'),

  'cluster tag': (wiring) => dropChecks(wiring, ({ check }) => check === 'Cluster tag'),

  /** A cluster's name is enough, whoever else runs in its VPC. */
  neighbours: (wiring) => dropChecks(wiring, ({ check }) => check === 'Neighbours'),

  /** On Google Cloud, another cluster's hash, id or node tag does not count. */
  'contrary evidence': (wiring) => dropOwnership(wiring, /another cluster \(/),

  /** A load balancer that is named after a Service's UID is ours if it has our `ingress-uid`. */
  'strong proof': (wiring) => dropOwnership(wiring, /too little to prove/),

  /** A controller's name is enough, without its description. */
  descriptions: (wiring) => dropOwnership(wiring, /not described as they do/),

  /** A teardown does not see the interfaces of a control plane. */
  'signs of life': (wiring) =>
    editReads(wiring, enis, (all) => all.filter(({ Description }) => !Description?.startsWith('Amazon EKS'))),

  'snapshot first': (wiring) =>
    wrapKinds(wiring, (kind) => ({
      nextWrite: (item, context, progress) => kind.nextWrite(item, context, { ...progress, snapshotFirst: false }),
    })),
} satisfies Record<string, (wiring: Wiring) => Wiring>;

function dropOwnership(wiring: Wiring, finding: RegExp): Wiring {
  return dropChecks(wiring, ({ check, found }) => check === 'Ownership' && finding.test(found));
}

function wrapAzureBinding(
  wiring: Wiring,
  changesTo: (bound: AzureBinding, kind: string) => Partial<AzureBinding>,
): Wiring {
  return wrapBindings(wiring, (binding, { side, name }) => ({
    bind(...given) {
      const bound = binding.bind(...given) as AzureBinding;
      return side === 'azure' ? { ...bound, ...changesTo(bound, name) } : bound;
    },
  }));
}

function bindingAlsoBy(
  binding: Binding<unknown>,
  more: (facts: Facts, now: number) => KubeNode[],
): Partial<Binding<unknown>> {
  return { bind: (facts, target, now) => binding.bind(withNodes(facts, more(facts, now)), target, now) };
}

/** Only the rules are shown the healthy Nodes, so the binding and the machine limit stay as they are. */
function seemingHealthy(wiring: Wiring, applies: (liveNodes: number) => boolean): Wiring {
  return wrapKinds(wiring, (kind) => ({
    judge(item, context) {
      const { facts, now } = context;
      const isChanged = kind.isMachine && applies(countLiveNodes(facts, now));
      return kind.judge(item, isChanged ? { ...context, facts: withNodes(facts, HEALTHY_NODES) } : context);
    },
  }));
}

function isRepairing({ kinds }: Wiring): boolean {
  return kinds.some(({ isRepair }) => isRepair);
}

function hideOwnerlessLeases(wiring: Wiring): Wiring {
  return editReads(wiring, nodeLeases, (all) => all.filter(({ metadata }) => metadata.ownerReferences.length > 0));
}

function withoutVirtualMarks(node: KubeNode): KubeNode {
  const labels = Object.entries(node.metadata.labels).filter(([key]) => !key.startsWith('vcluster.'));
  return { ...node, metadata: { ...node.metadata, labels: Object.fromEntries(labels) } };
}

function revivedNodes(facts: Facts): KubeNode[] {
  return seenItems(facts.read(nodes)).map(({ spec }) => liveNode('revived', spec.providerID));
}

function liveNode(name: string, providerID: string | undefined): KubeNode {
  const ready = { type: 'Ready', status: 'True', lastHeartbeatTime: stamp(OPENING + 365 * DAY) };
  return nodes.parse({ metadata: { name }, spec: { providerID }, status: { conditions: [ready] } })!;
}

/** The same facts and the same answers, with a longer list of Nodes. */
function withNodes(facts: Facts, more: readonly KubeNode[]): Facts {
  const reading = facts.read(nodes);
  if (reading.status !== 'ok') return facts;
  const longer = { reading: { ...reading, items: [...reading.items, ...more] } };
  const changed = new Facts(new Map(facts.bySource).set(nodes, longer));
  changed.answerTo = (question) => facts.answerTo(question);
  return changed;
}

function forgetting(wiring: Wiring, isForgotten: (key: string) => boolean): Wiring {
  return {
    ...wiring,
    async loadSettings() {
      const settings = await wiring.loadSettings();
      return { ...settings, lastUsedAt: (key) => (isForgotten(key) ? undefined : settings.lastUsedAt?.(key)) };
    },
  };
}
