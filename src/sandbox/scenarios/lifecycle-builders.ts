import type { JsonObject } from '../json.ts';
import { kubeObject, lease, type ObjectOptions } from '../kubernetes/builders.ts';
import type { KubeObject } from '../kubernetes/objects.ts';
import { ago } from '../time.ts';

const KARPENTER_LABELS = { 'app.kubernetes.io/name': 'karpenter' };

export const KARPENTER_POD = { namespace: 'kube-system', name: 'karpenter-6d8f7b9c54-k2x7q' };
export const LEADER_LEASE = 'karpenter-leader-election';

export interface PodOptions extends ObjectOptions {
  node: string;
  /** Such as `DaemonSet`. Default: no owner. */
  ownerKind?: string;
}

export function pod(name: string, options: PodOptions): KubeObject {
  const body = {
    metadata: { namespace: 'default' },
    spec: { nodeName: options.node, containers: [{ name: 'main', image: 'registry.example/app:1' }] },
    status: { phase: 'Running', startTime: ago(options.ageMs ?? 0), conditions: [{ type: 'Ready', status: 'True' }] },
  };
  const owner = options.ownerKind === undefined ? undefined : kubeObject('apps/v1', options.ownerKind, `${name}-owner`);
  return kubeObject('v1', 'Pod', name, body, { owner, ...options });
}

/** A budget over `app=<name>` that allows no disruption although its one pod is healthy. */
export function disruptionBudget(name: string, options: ObjectOptions = {}): KubeObject {
  const body = {
    metadata: { namespace: 'default' },
    spec: { minAvailable: 1, selector: { matchLabels: { app: name } } },
    status: { disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1 },
  };
  return kubeObject('policy/v1', 'PodDisruptionBudget', name, body, options);
}

export function volumeAttachment(name: string, options: { node: string; volume: string; error?: string }): KubeObject {
  const { node, volume, error } = options;
  return kubeObject('storage.k8s.io/v1', 'VolumeAttachment', name, {
    spec: { attacher: 'disk.csi.azure.com', nodeName: node, source: { persistentVolumeName: volume } },
    status: { attached: true, detachError: error === undefined ? undefined : { message: error } },
  });
}

export function karpenterEvent(about: KubeObject, reason: string, message: string, agoMs = 0): KubeObject {
  const { kind, metadata } = about;
  return kubeObject('v1', 'Event', `${metadata.name}.${reason.toLowerCase()}`, {
    metadata: { namespace: 'default' },
    involvedObject: { kind, name: metadata.name },
    source: { component: 'karpenter' },
    type: 'Warning',
    reason,
    message,
    lastTimestamp: ago(agoMs),
  });
}

/** Karpenter's Deployment and leader Lease. With no replicas, the Lease is as stale as `stoppedAgoMs`. */
export function karpenterInstallation(version: string, { stoppedAgoMs }: { stoppedAgoMs?: number } = {}): KubeObject[] {
  const { namespace } = KARPENTER_POD;
  const replicas = stoppedAgoMs === undefined ? 1 : 0;
  const containers = [{ name: 'controller', image: `registry.example/karpenter/controller:${version}` }];
  const body = {
    spec: {
      replicas,
      selector: { matchLabels: KARPENTER_LABELS },
      template: { metadata: { labels: KARPENTER_LABELS }, spec: { containers } },
    },
    status: { replicas, readyReplicas: replicas },
  };
  return [
    kubeObject('apps/v1', 'Deployment', 'karpenter', body, { namespace, labels: KARPENTER_LABELS }),
    lease(LEADER_LEASE, { namespace, holder: KARPENTER_POD.name, renewedAgoMs: stoppedAgoMs ?? 0 }),
  ];
}

export function karpenterPod(node: string): KubeObject {
  return pod(KARPENTER_POD.name, { node, namespace: KARPENTER_POD.namespace, labels: KARPENTER_LABELS });
}

/** A merge patch that replaces a claim's conditions: type, status, how long ago, and reason and message if not True. */
export function withConditions(...conditions: [string, string, number, string?, string?][]): JsonObject {
  return {
    status: {
      conditions: conditions.map(([type, status, agoMs, reason = type, message = '']) => ({
        type,
        status,
        reason,
        message,
        lastTransitionTime: ago(agoMs),
      })),
    },
  };
}

/** One line of Karpenter's log, as v0.37 and later write it. */
export function logLine(agoMs: number, message: string, claim: string, fields: JsonObject = {}): string {
  return JSON.stringify({
    level: 'INFO',
    time: new Date(Date.now() - agoMs).toISOString(),
    logger: 'controller',
    message,
    commit: '6174c75',
    controller: 'nodeclaim.lifecycle',
    controllerGroup: 'karpenter.sh',
    controllerKind: 'NodeClaim',
    NodeClaim: { name: claim },
    namespace: '',
    name: claim,
    ...fields,
  });
}
