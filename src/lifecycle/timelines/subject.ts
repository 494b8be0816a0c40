import { claimNamed, leaseNamed, nodeNamed } from '../../providers/kubernetes/lookups.ts';
import type { Observation } from '../observation.ts';
import { claimNameOfNode, claimNameOfResource, resourcesOfClaim } from './links.ts';
import type { World } from '../cluster/world.ts';

/** The timeline that a claim, a Node or one of their resources belongs to. Nothing if no such thing is known. */
export function timelineNameOf(world: World, subject: string): string | undefined {
  const { facts, logIndex, judgements } = world;
  const isClaim =
    claimNamed(facts, subject).state === 'found' ||
    logIndex.claims.of(subject).length > 0 ||
    logIndex.recording.claims.of(subject).length > 0 ||
    resourcesOfClaim(world, subject).length > 0;
  if (isClaim) return subject;

  const alike = [...judgements.values()].filter(({ resource }) => resource.name === subject || resource.id === subject);
  const claim = claimNameOfNode(world, subject) ?? alike.map((each) => claimNameOfResource(world, each)).find(Boolean);
  const isNode =
    nodeNamed(facts, subject).state === 'found' ||
    leaseNamed(facts, subject).state === 'found' ||
    logIndex.nodes.of(subject).length > 0 ||
    logIndex.recording.nodes.of(subject).length > 0;
  return claim ?? (isNode ? subject : undefined);
}

export function concerns(
  { object, timeline, namespaces = [], alsoAbout = [] }: Observation,
  subject: string,
  subjectTimeline?: string,
): boolean {
  return (
    [object.name, object.id, object.namespace, ...namespaces].includes(subject) ||
    alsoAbout.some((name) => name === subject || name === subjectTimeline) ||
    (timeline !== undefined && timeline === subjectTimeline)
  );
}
