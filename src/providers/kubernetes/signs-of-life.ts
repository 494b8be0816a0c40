import { counted, listed } from '../../common/text.ts';
import { latest, parseTime } from '../../common/time.ts';
import { ask, valueOf, type Absence, type Facts, type Index, type Question } from '../../engine/model/facts.ts';
import type { RuleContext } from '../../engine/model/kind.ts';
import { keepMarkOf } from '../../engine/model/policy.ts';
import type { Resource } from '../../engine/model/resource.ts';
import type { Gap } from '../../engine/model/source.ts';
import { clear, objection, type Answer, type Check } from '../../engine/model/verdict.ts';
import { heartbeatKeys, reportedAt } from './heartbeats.ts';
import { absenceNamed, hostOf, isRenewing, machineKey, nodesOfMachine } from './lookups.ts';
import { conditionOf, isTrue, resourceOf } from './object.ts';
import { isWorkload, podName, podsByNode, podsQuestion, type Pod } from './pods.ts';
import { nodeLease } from './rules/node-lease.ts';
import { nodeLeases, nodes, type KubeNode, type NodeLease } from './sources.ts';

const OBJECT_NAME = /^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$/;

export interface SignsOfLife {
  /** `in-use` for a Ready Node or a renewing Lease. */
  checks: Check[];
  /** Those with its providerID, and those with a name that it could have. */
  nodes: KubeNode[];
  /** Every name that pods on it could be bound to. */
  names: string[];
  absences: Absence[];
  lastActiveAt?: number;
  /** Its Nodes and Leases: whoever marks one to be kept means the machine. */
  protectedWith: Resource[];
}

/** Without a providerID, only its addresses tie a Node of any other name to its machine. */
const nodesByHost: Index<KubeNode> = {
  source: nodes,
  keysOf: ({ metadata, spec, status: { addresses = [] } }) =>
    distinct(
      [metadata.name, ...(spec.providerID ? [] : addresses.flatMap(({ address }) => address || []))].map(hostOf),
    ),
};
const leasesByHost: Index<NodeLease> = { source: nodeLeases, keysOf: ({ metadata }) => hostOf(metadata.name) };

/**
 * What kubelets show of a machine. A Node counts whatever its providerID: that field never changes, so a
 * machine that inherits a dead one's address and name keeps the old Node Ready.
 */
export function signsOfLife(
  providerId: string | undefined,
  possibleNames: readonly (string | undefined)[],
  { facts, now, target, lastUsedAt }: Pick<RuleContext, 'facts' | 'now'> & Partial<RuleContext>,
): SignsOfLife {
  const joined = nodesOfMachine(facts, providerId);
  const given = distinct(
    possibleNames.map((name) => name?.toLowerCase() ?? '').filter((name) => OBJECT_NAME.test(name)),
  );
  const seen = distinct([
    ...(valueOf(joined) ?? []),
    ...given.flatMap((name) => valueOf(facts.byKey(nodesByHost, hostOf(name))) ?? []),
  ]);
  const known = distinct([...seen.map(({ metadata }) => metadata.name), ...given]);
  const leases = distinct(known.flatMap((name) => valueOf(facts.byKey(leasesByHost, hostOf(name))) ?? []));
  const names = distinct([...known, ...leases.map(({ metadata }) => metadata.name)]);
  const remembered =
    target && leases.length === 0 ? heartbeatKeys(target, names, providerId).map((key) => lastUsedAt?.(key)) : [];

  const answerNodes = (): Answer => describeNodes(seen, providerId);
  const answerLeases = (): Answer => {
    const renewing = leases.find((lease) => isRenewing(lease, now));
    if (!renewing) return clear('No kubelet renews a Lease for it.');
    return objection('in-use', `Its kubelet is alive: it renews Lease ${renewing.metadata.name}.`);
  };
  const checks = [
    ask('Node', joined, { found: answerNodes, missing: answerNodes }),
    ask('Lease', facts.all(nodeLeases), { found: answerLeases, missing: answerLeases }),
  ];
  const isAlive = checks.some(({ verdict }) => verdict === 'in-use');
  return {
    checks,
    nodes: seen,
    names,
    absences: isAlive
      ? []
      : given.flatMap((name) => [nodes, nodeLeases].flatMap((source) => absenceNamed(facts, source, name))),
    lastActiveAt: latest(
      ...leases.map((lease) => parseTime(lease.spec.renewTime)),
      ...seen.map((node) => parseTime(conditionOf(node, 'Ready')?.lastTransitionTime)),
      ...seen.map(reportedAt),
      ...remembered,
    ),
    protectedWith: [...seen.map((node) => resourceOf('node', node)), ...keptAmong(leases)],
  };
}

export interface BoundPods {
  checks: Check[];
  questions: Question[];
  gap?: Gap;
}

/** Pods go on running under a kubelet that is cut off. `answer` says what those that matter mean for the caller. */
export function checkBoundPods(
  names: readonly string[],
  facts: Facts,
  answer: (found: string) => Answer,
  matters: (pod: Pod) => boolean = isWorkload,
): BoundPods {
  const questions = names.map(podsQuestion);
  const lookups = names.map((name) => facts.byOwnKey(podsByNode, name));
  const bound = lookups.flatMap((lookup) => valueOf(lookup) ?? []).filter(matters);
  const describe = (): Answer =>
    bound[0]
      ? answer(
          `Node ${bound[0].spec.nodeName ?? ''} still has ${counted(bound.length, 'workload pod')}: ${listed(bound.map(podName))}.`,
        )
      : clear('No workload pod is bound to it.');
  const lookup = lookups.find(({ state }) => state === 'unreadable') ?? lookups[0];
  if (!lookup) return { checks: [], questions };
  const gap =
    lookup.state === 'unreadable' ? { ...lookup.gap, error: `Could not read pods. ${lookup.gap.error}` } : undefined;
  return { checks: [ask('Pods', lookup, { found: describe, missing: describe })], questions, gap };
}

/** Only a mark counts. A policy that spares all Leases says nothing about machines. */
function keptAmong(leases: readonly NodeLease[]): Resource[] {
  return leases.map((lease) => resourceOf(nodeLease.name, lease)).filter(keepMarkOf);
}

function describeNodes(seen: readonly KubeNode[], providerId: string | undefined): Answer {
  const ready = seen.find((node) => isTrue(node, 'Ready'));
  if (!ready) return clear(seen[0] ? `Its Node ${seen[0].metadata.name} is not Ready.` : 'No Node runs on it.');
  const { metadata, spec } = ready;
  if (spec.providerID && machineKey(spec.providerID) !== machineKey(providerId)) {
    const doubt = "It has another machine's providerID, but this one's kubelet may be what keeps it Ready.";
    return objection('in-use', `Node ${metadata.name} has its name and is Ready. ${doubt}`);
  }
  return objection('in-use', `Node ${metadata.name} runs on it and is Ready.`);
}

function distinct<T>(values: readonly T[]): T[] {
  return [...new Set(values)];
}
