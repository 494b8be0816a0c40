import type { LeakExplanation } from '../../../engine/model/leak.ts';

export const LOST_BALANCER: LeakExplanation = {
  code: 'owner-went-first',
  confidence: 'likely',
  origin: 'left by an Ingress, Service or Gateway that went first',
  explanation:
    'Its owner’s finalizer was removed by hand, or the controller was uninstalled before the owner was deleted. ' +
    'No controller looks for load balancers whose owner is gone.',
  remedy:
    'Check that no DNS record points at it, then delete it by name. In future, delete Ingresses, Services and Gateways while their controller still runs.',
};

export const LOST_PART: LeakExplanation = {
  code: 'balancer-cleanup-unfinished',
  confidence: 'likely',
  origin: 'left by the unfinished removal of a load balancer',
  explanation:
    'A controller deletes the load balancer first and its groups afterwards. Once the owner is gone it never comes back for them, ' +
    'and the cloud controller skips them as soon as the load balancer is gone.',
  remedy: 'Delete any load balancer that holds them, and sweep the rest.',
};
