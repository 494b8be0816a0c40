import { valueOf, type Facts, type Index } from '../../engine/model/facts.ts';
import { parseTime } from '../../common/time.ts';
import { events, type KubeEvent } from './sources.ts';

/** Its own name, and those under which EKS Auto Mode and AKS run it. */
const KARPENTER_COMPONENTS = new Set(['karpenter', 'eks-auto-mode/compute', 'karpenter-events']);

const eventsByObject: Index<KubeEvent> = {
  source: events,
  keysOf: ({ involvedObject }) => `${involvedObject.kind ?? ''}/${involvedObject.name ?? ''}`,
};

/** Oldest first. Events last an hour, so their absence says nothing. */
export function eventsAbout(facts: Facts, kind: 'Node' | 'NodeClaim', name: string): KubeEvent[] {
  const found = valueOf(facts.byKey(eventsByObject, `${kind}/${name}`)) ?? [];
  return found.toSorted((left, right) => (eventTime(left) ?? 0) - (eventTime(right) ?? 0));
}

export function eventTime(event: KubeEvent): number | undefined {
  return parseTime(event.lastTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp);
}

export function isFromKarpenter({ source, reportingComponent }: KubeEvent): boolean {
  return [source.component, reportingComponent].some((name) => KARPENTER_COMPONENTS.has(name ?? ''));
}
