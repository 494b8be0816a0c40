import type { JsonObject } from '../json.ts';
import { ago, DEFAULT_AGE_MS } from '../time.ts';
import { kubeObject, node, type NodeOptions, type ObjectOptions } from './builders.ts';
import type { KubeObject } from './objects.ts';
import type { KarpenterVersion } from './resource-types.ts';

const TERMINATION_FINALIZER = 'karpenter.sh/termination';
const AKS_NODE_CLASS = { group: 'karpenter.azure.com', kind: 'AKSNodeClass', name: 'default' };
const STAGES = ['launching', 'launched', 'registered', 'ready'] as const;

export type ClaimStage = (typeof STAGES)[number];

export interface NodePoolOptions extends ObjectOptions {
  version?: KarpenterVersion;
  /** Default: Azure's. */
  nodeClass?: { group: string; kind: string; name: string };
}

export interface NodeClaimOptions extends NodePoolOptions {
  /** Default: `ready` with a `providerID`, `launching` without. */
  stage?: ClaimStage;
  providerID?: string;
  /** Default: `aks-<name>`. */
  nodeName?: string;
  /** Default: the name without its last part. */
  pool?: string;
}

/** The NodePool of a claim named `<pool>-<suffix>`. */
export const poolOf = (claimName: string): string => claimName.replace(/-[^-]*$/, '');

export function nodePool(name: string, options: NodePoolOptions = {}): KubeObject {
  const { version = 'v1', ageMs = DEFAULT_AGE_MS } = options;
  const body = {
    spec: {
      template: { spec: claimSpec(options) },
      disruption: { consolidateAfter: '30s', budgets: [{ nodes: '10%' }] },
    },
    status: {
      conditions: [{ type: 'Ready', status: 'True', reason: 'Ready', message: '', lastTransitionTime: ago(ageMs) }],
    },
  };
  return kubeObject(`karpenter.sh/${version}`, 'NodePool', name, body, options);
}

export function nodeClaim(name: string, options: NodeClaimOptions = {}): KubeObject {
  const { version = 'v1', providerID, nodeName = `aks-${name}`, pool = poolOf(name) } = options;
  const { stage = providerID ? 'ready' : 'launching', ageMs = DEFAULT_AGE_MS, nodeClass = AKS_NODE_CLASS } = options;
  const reached = STAGES.indexOf(stage);
  const lastTransitionTime = ago(ageMs);
  const condition = (type: string, met: boolean, reasonIfNot: string): JsonObject => ({
    type,
    status: met ? 'True' : version === 'v1' ? 'Unknown' : 'False',
    reason: met ? type : reasonIfNot,
    message: '',
    lastTransitionTime,
  });
  const untouched = version === 'v1' ? 'AwaitingReconciliation' : 'NotLaunched';
  const body = {
    metadata: {
      generateName: `${pool}-`,
      finalizers: [TERMINATION_FINALIZER],
      labels: {
        'karpenter.sh/nodepool': pool,
        'karpenter.sh/capacity-type': 'on-demand',
        [`${nodeClass.group}/${nodeClass.kind.toLowerCase()}`]: nodeClass.name,
      },
    },
    spec: claimSpec(options),
    status: {
      providerID: reached >= 1 ? providerID : undefined,
      nodeName: reached >= 2 ? nodeName : undefined,
      conditions: [
        condition('Launched', reached >= 1, untouched),
        condition('Registered', reached >= 2, reached === 1 ? 'NodeNotFound' : untouched),
        condition('Initialized', reached >= 3, reached === 2 ? 'NodeNotReady' : untouched),
        condition('Ready', reached >= 3, 'ReconcilingDependents'),
      ],
    },
  };
  return kubeObject(`karpenter.sh/${version}`, 'NodeClaim', name, body, options);
}

/** The Node of a claim as registration leaves it: owned, labelled and with the termination finalizer. */
export function registeredNode(name: string, claim: KubeObject, options: NodeOptions = {}): KubeObject {
  return node(name, {
    owner: claim,
    finalizers: [TERMINATION_FINALIZER],
    providerID: claim.status?.providerID as string | undefined,
    ...options,
    labels: {
      ...claim.metadata.labels,
      'karpenter.sh/registered': 'true',
      ...(options.ready !== false && { 'karpenter.sh/initialized': 'true' }),
      ...options.labels,
    },
  });
}

function claimSpec({ version = 'v1', nodeClass = AKS_NODE_CLASS }: NodePoolOptions): JsonObject {
  const requirements = [{ key: 'karpenter.sh/capacity-type', operator: 'In', values: ['on-demand'] }];
  return version === 'v1'
    ? { nodeClassRef: nodeClass, requirements, expireAfter: '720h' }
    : { nodeClassRef: { kind: nodeClass.kind, name: nodeClass.name }, requirements };
}
