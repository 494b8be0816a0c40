import { withOptions } from '../../../common/next-step.ts';
import { listed } from '../../../common/text.ts';
import { checkGaps, type Facts } from '../../../engine/model/facts.ts';
import type { Binding } from '../../../engine/model/kind.ts';
import { seenItems } from '../../../engine/model/source.ts';
import type { Target } from '../../../engine/model/target.ts';
import { clear, objection, type Answer, type Check } from '../../../engine/model/verdict.ts';
import { liveNodes, providerIdsOf } from '../../kubernetes/live-nodes.ts';
import { nodeLeases, nodes } from '../../kubernetes/sources.ts';
import { svcnegs, type Svcneg } from './cluster-sources.ts';
import { negs } from './descriptor.ts';
import { clusterUidOf, describedCluster } from './ownership.ts';
import { referencesOf } from './record.ts';

const CHECK = 'Project';

export function projectsOfNodes(providerIds: readonly (string | undefined)[]): string[] {
  return [...new Set(providerIds.flatMap((providerId) => /^gce:\/\/([^/]+)\//.exec(providerId ?? '')?.[1] ?? []))];
}

export function projectsOfRecords(records: readonly Svcneg[]): string[] {
  return [...new Set(records.flatMap(referencesOf).map(({ address }) => address.project))];
}

/**
 * Whether the listed project is where this cluster keeps its NEGs. Only what has no proof of its own
 * needs this: a NEG without a description, and a record that lists no NEG.
 */
export const projectBinding: Binding<Check> = {
  sources: [nodes, svcnegs, negs],
  helpedBy: [nodeLeases],
  bind(facts, target, now) {
    const ofNodes = projectsOfNodes(providerIdsOf(liveNodes(facts, now)));
    const ofRecords = compare(
      projectsOfRecords(seenItems(facts.read(svcnegs))),
      target,
      svcnegs.name,
      'Its records list NEGs in',
    );
    // A record may have been restored from another cluster, so it can raise a doubt and settle none.
    return (
      compare(ofNodes, target, nodes.name, "The cluster's live Nodes run in") ??
      (ofRecords?.verdict ? ofRecords : byDescriptions(facts, target))
    );
  },
  gap: ({ verdict, found }) =>
    verdict && {
      error: found,
      fix: withOptions('Check the context and the project, and that a Node is Ready.', 'project'),
    },
};

/** A record's own selfLinks say where its NEGs are. Absence from any other project proves nothing. */
export function checkProjectOf(record: Svcneg, target: Target, binding: Check): Check {
  return compare(projectsOfRecords([record]), target, svcnegs.name, 'The record lists its NEGs in') ?? binding;
}

function compare(projects: readonly string[], target: Target, source: string, phrase: string): Check | undefined {
  if (projects.length === 0) return undefined;
  const other = projects.find((project) => project !== target.cloud?.account);
  const found = `${phrase} project ${listed(projects)}`;
  const answer: Answer =
    other === undefined
      ? clear(`${found}.`)
      : objection('unknown', `${found}, and ${other} was not listed. Scan that project.`);
  return { check: CHECK, source, ...answer };
}

function byDescriptions(facts: Facts, target: Target): Check {
  const clusterUid = clusterUidOf(target);
  const project = target.cloud?.account ?? '';
  const isProven = seenItems(facts.read(negs)).some(
    (neg) => neg.address.project === project && clusterUid !== undefined && describedCluster(neg) === clusterUid,
  );
  const heading = { check: CHECK, source: negs.name };
  if (isProven) return { ...heading, ...clear(`A NEG in project ${project} names this cluster.`) };

  // What could not be read might have named another project.
  const [gap] = checkGaps(CHECK, facts, [nodes, svcnegs]);
  if (gap) return gap;
  const unproven = `No live Node or NEG shows that project ${project} is this cluster's.`;
  return { ...heading, ...objection('review', unproven) };
}
