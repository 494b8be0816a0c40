// What a scan of a target leaves out. The engine knows only of the kinds that it was given.

import type { ConnectOptions } from '../../common/connect-options.ts';
import { nextStep, withOptions } from '../../common/next-step.ts';
import { counted, joined, listed } from '../../common/text.ts';
import type { Kind } from '../../engine/model/kind.ts';
import { seenItems, type Gap } from '../../engine/model/source.ts';
import { aboutKinds, type Unexamined } from '../../engine/scan/coverage.ts';
import type { Scan } from '../../engine/scan/scan.ts';
import { isReleasedKind } from '../../engine/sweep/released-kinds.ts';
import type { Cloud } from '../../providers/cloud.ts';
import { providerIdsSeen } from '../../providers/kubernetes/lookups.ts';
import { isTrue } from '../../providers/kubernetes/object.ts';
import { nodes, type KubeNode } from '../../providers/kubernetes/sources.ts';
import { CLOUDS, kindsWith } from '../catalog.ts';
import type { Connection } from '../connect/connection.ts';

/** A kubelet registers with it, and the cloud's controller takes it off once it has set the providerID. */
const UNINITIALIZED_TAINT = 'node.cloudprovider.kubernetes.io/uninitialized';
const ANY_CLOUD = 'cloud resources';

export const CLOUD_UNKNOWN: Gap = {
  error: 'No Node or NodeClaim shows which cloud this cluster runs in, so no cloud was looked at.',
  fix: nextStep('Connect again once a Node is running, or scan the cluster alone.', {
    type: 'set-options',
    options: { kind: 'node-lease' },
  }),
};

type Asked = Pick<ConnectOptions, 'kinds' | 'allKinds'>;

/** A kind that came with an upgrade must not fail a script whose role or snapshot is older. */
export function isOptional({ name }: Kind, { kinds = [], allKinds }: Asked): boolean {
  return !isReleasedKind(name) && !allKinds && !kinds.includes(name);
}

export function wantsCloud({ kinds }: Asked): boolean {
  return !kinds?.length || CLOUDS.some((cloud) => cloud.kinds.some(({ name }) => kinds.includes(name)));
}

/** Whether connecting again could close a gap. The cloud and its scope are chosen on connecting, from the Nodes. */
export function lacksCloud(connection: Connection, scan: Scan): boolean {
  return connection.target.mode === 'live' && (scan.unjudged.length > 0 || (!connection.cloud && !runsElsewhere(scan)));
}

export function leftOutOf(scan: Scan, connection: Connection, asked: Asked): Unexamined[] {
  const { cloud, cloudGap, unexamined = [] } = connection;
  const ofCloud = cloud
    ? [
        ...otherPlaces(scan, cloud),
        ...passedOver(scan, cloud),
        ...(cloud.beyondRetiredId?.(scan) ?? []),
        ...neverRead(cloud),
      ]
    : [noCloud(scan, asked, cloudGap)];
  return [...kindsLeftOut(scan, connection, asked), ...ofCloud, ...unexamined];
}

function kindsLeftOut(scan: Scan, { cloud, kinds, target }: Connection, asked: Asked): Unexamined[] {
  const isRetired = target.retiredCluster !== undefined;
  const possible = isRetired ? kinds : kindsWith(cloud);
  const isNamed = (kind: Kind): boolean => asked.kinds?.includes(kind.name) ?? asked.allKinds === true;
  const unsaved = possible.filter((kind) => !kinds.includes(kind));
  const lacking = { why: 'The snapshot was made without them.', fix: 'Make a new snapshot.' };
  const foreign = (asked.kinds ?? []).filter((name) => cloud && !possible.some((kind) => kind.name === name));
  return [
    ...entryFor(unsaved.filter(isNamed), { type: 'unjudged', ...lacking }),
    ...entryFor(
      unsaved.filter((kind) => !isNamed(kind)),
      { type: 'left-out', ...lacking },
    ),
    ...entryFor(
      kinds.filter((kind) => !scan.kinds.includes(kind)),
      { type: 'left-out', why: 'They were not among the kinds asked for.' },
    ),
    ...(foreign.length > 0
      ? [{ type: 'left-out', what: joined(foreign), why: 'This target has no such kind.', kinds: foreign } as const]
      : []),
  ];
}

function entryFor(kinds: readonly Kind[], cause: Pick<Unexamined, 'type' | 'why' | 'fix'>): Unexamined[] {
  return kinds.length > 0 ? [{ ...cause, ...aboutKinds(kinds) }] : [];
}

function passedOver({ facts, target }: Scan, cloud: Cloud): Unexamined[] {
  return (target.cloud && cloud.passedOver?.(facts, target.cloud)) ?? [];
}

function neverRead({ side, neverExamined }: Cloud): Unexamined[] {
  const why = 'Flotsam does not look for leaks of these.';
  return neverExamined.map((what) => ({ type: 'unsupported', what, why, side }));
}

/** Decided from this scan's Nodes, so that it is the same for files, and right long after connecting. */
function noCloud(scan: Scan, asked: Asked, gap: Gap | undefined): Unexamined {
  const what = ANY_CLOUD;
  if (gap) return { type: 'unjudged', what, why: gap.error, fix: gap.fix };
  if (!wantsCloud(asked)) return { type: 'left-out', what, why: 'They were not among the kinds asked for.' };

  const providerIds = providerIdsSeen(scan.facts);
  const known = CLOUDS.find((cloud) => cloud.recognises({ options: {}, providerIds }));
  if (known && scan.target.mode === 'files') {
    const type = asked.kinds?.length || asked.allKinds ? 'unjudged' : 'left-out';
    return { type, what, why: `The snapshot was made without ${known.title}.`, fix: 'Make a new snapshot.' };
  }
  if (known) {
    const why = `The cluster's Nodes run in ${known.title}, which none showed when Flotsam connected.`;
    return { type: 'unjudged', what, why, fix: 'Connect again.' };
  }
  if (!runsElsewhere(scan)) {
    const fix = scan.target.mode === 'files' ? "Add the cluster's Nodes and the cloud's lists." : CLOUD_UNKNOWN.fix;
    return { type: 'unjudged', what, why: CLOUD_UNKNOWN.error, fix };
  }
  const why =
    providerIds.length > 0
      ? `The Nodes run on ${describeProviders(providerIds)}, which Flotsam does not read.`
      : 'The Nodes have no providerID, so they name no cloud.';
  return { type: 'unsupported', what, why };
}

/** Whether the Nodes plainly run on something that Flotsam does not know, such as kind or bare metal. */
function runsElsewhere({ facts }: Scan): boolean {
  const providerIds = providerIdsSeen(facts);
  if (providerIds.length > 0) return !providerIds.some(cloudOf);
  const all = seenItems(facts.read(nodes));
  return all.some((node) => isTrue(node, 'Ready')) && !all.some(awaitsProviderId);
}

function awaitsProviderId({ spec }: KubeNode): boolean {
  return spec.taints.some(({ key }) => key === UNINITIALIZED_TAINT);
}

/** One scan reads one scope of one cloud, and a cluster can span more. */
function otherPlaces({ facts, target: { cloud: scope } }: Scan, scanned: Cloud): Unexamined[] {
  const providerIds = seenItems(facts.read(nodes)).flatMap(({ spec }) => spec.providerID || []);
  const away = providerIds.filter((providerId) => scope && !scanned.runsIn(providerId, scope));
  // With no Node in the scope it is not bound, which the scan itself reports.
  const isBound = away.length < providerIds.length;
  return [...CLOUDS, undefined].flatMap((cloud): Unexamined[] => {
    const there = away.filter((providerId) => cloudOf(providerId) === cloud);
    if (there.length === 0 || (cloud === scanned && !isBound)) return [];
    const where = `home to ${counted(there.length, 'Node')}`;
    if (!cloud) {
      return [{ type: 'unsupported', what: `${describeProviders(there)}, ${where}`, why: 'Flotsam does not read it.' }];
    }
    const noun = (cloud.groupNoun ?? cloud.accountNoun).toLowerCase();
    const what = `${cloud.title}${cloud === scanned ? ` outside this ${noun}` : ''}, ${where}`;
    const why = `One scan reads one ${cloud === scanned ? noun : 'cloud'}.`;
    return [
      {
        type: 'left-out',
        what,
        why,
        fix: withOptions('Scan each by itself.', ...cloud.scopeOptions),
        side: cloud.side,
      },
    ];
  });
}

function cloudOf(providerId: string): Cloud | undefined {
  return CLOUDS.find((cloud) => cloud.recognises({ options: {}, providerIds: [providerId] }));
}

/** `kind://, k3s://`. */
function describeProviders(providerIds: readonly string[]): string {
  return listed([...new Set(providerIds.map((id) => /^[\w+.-]+:\/\//.exec(id)?.[0] ?? 'another provider'))]);
}
