import { ChoiceNeeded, UserError } from '../../common/errors.ts';
import { withOptions } from '../../common/next-step.ts';
import { listed } from '../../common/text.ts';
import type { Reader } from '../../engine/model/ports.ts';
import { seenItems } from '../../engine/model/source.ts';
import type { CloudScope } from '../../engine/model/target.ts';
import type { Cloud, CloudRequest, ScopeHints } from '../cloud.ts';
import { GCP_SIDE, type ComputeDescriptor } from './descriptor.ts';
import { disks } from './disk/descriptor.ts';
import { NODE_TAG } from './load-balancer/identity.ts';
import { infoOf, PART_TYPES } from './load-balancer/part-types.ts';
import { svcnegs } from './neg/cluster-sources.ts';
import { negs } from './neg/descriptor.ts';
import { projectsOfNodes, projectsOfRecords } from './neg/project.ts';

const UID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
/** With the domain that older projects have. A project number would match no selfLink. */
const PROJECT_ID = /^([a-z0-9.-]+:)?[a-z][-a-z0-9]*$/;

/** A cluster that left only load balancers named after Services' UIDs is known by nothing but its node tag. */
function isClusterId(text: string): boolean {
  return UID.test(text) || NODE_TAG.test(text);
}

export function recognises({ options, providerIds }: ScopeHints): boolean {
  return (
    options.project !== undefined ||
    isClusterId(options.retiredCluster ?? '') ||
    projectsOfNodes(providerIds).length > 0
  );
}

/** A cluster that has no Nodes still shows its project in its records. */
export async function projectsOfCluster(cluster: Reader | undefined, signal?: AbortSignal): Promise<string[]> {
  return cluster ? projectsOfRecords(seenItems(await cluster.list(svcnegs, { signal }))) : [];
}

export async function findScope({ options, providerIds, cluster, signal }: CloudRequest): Promise<CloudScope> {
  if (options.retiredCluster !== undefined && !isClusterId(options.retiredCluster)) {
    throw new UserError(
      'input',
      `"${options.retiredCluster}" is not the UID of a GKE cluster's kube-system namespace, or its node tag.`,
      'Take the tag gke-CLUSTER-ID-node from one of its firewall rules, or the cluster-uid from the description of one of its NEGs: gcloud compute network-endpoint-groups list --format="table(name,description)"',
    );
  }

  let projects = options.project === undefined ? projectsOfNodes(providerIds) : [options.project];
  if (projects.length === 0) projects = await projectsOfCluster(cluster, signal);
  const [project, another] = projects;
  const fix = withOptions('Name the project by its ID.', 'project');
  if (project === undefined) throw new UserError('input', 'Nothing shows which Google Cloud project to read.', fix);
  if (another !== undefined) {
    throw new ChoiceNeeded(`The cluster points at several projects: ${listed(projects)}.`, fix, 'project', projects);
  }
  if (!PROJECT_ID.test(project)) {
    const idFix = "Give the project's ID, not its name or number: gcloud projects list";
    throw new UserError('input', `"${project}" is not a Google Cloud project ID.`, idFix);
  }
  return { side: GCP_SIDE, account: project };
}

/** The project that the files' NEG list is of comes first, because absence from that list speaks for no other. */
export const scopeOfFiles: Cloud['scopeOfFiles'] = ({ options, providerIds }, read) => {
  // With Shared VPC, firewall rules are in another project.
  const sources: ComputeDescriptor[] = [
    negs,
    disks,
    ...PART_TYPES.filter((type) => type !== 'firewall').map((type) => infoOf(type).source),
  ];
  const listedProjects = sources.flatMap((source) => seenItems(read(source)).map(({ address }) => address.project));
  const hinted = [
    options.project ?? [],
    projectsOfNodes(providerIds),
    projectsOfRecords(seenItems(read(svcnegs))),
  ].flat();
  const ofNegs = new Set(seenItems(read(negs)).map(({ address }) => address.project));
  const account = hinted.find((project) => ofNegs.has(project)) ?? listedProjects[0] ?? hinted[0];
  return account === undefined ? undefined : { side: GCP_SIDE, account };
};
