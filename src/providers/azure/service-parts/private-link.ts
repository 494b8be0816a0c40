import { counted } from '../../../common/text.ts';
import { checkGaps, valueOf } from '../../../engine/model/facts.ts';
import type { Assessment } from '../../../engine/model/kind.ts';
import { clear, objection } from '../../../engine/model/verdict.ts';
import { checkScope } from '../binding.ts';
import { checkMarks, checkProvisioning } from '../checks.ts';
import {
  frontends,
  loadBalancers,
  privateLinkServices,
  type PrivateLinkService,
} from '../descriptors/service-networking.ts';
import { resourceOf } from '../resource.ts';
import { splitServiceName } from '../service-ties.ts';
import { assessAsPartOf, ownerOfLink } from './frontend.ts';
import { isLeftOver, PART_KINDS, partKind, type PartContext } from './kind.ts';

export const azurePrivateLinkService = partKind({
  name: PART_KINDS.link,
  singular: 'private link service',
  plural: 'private link services',
  candidates: privateLinkServices,
  describe(link, target) {
    const owner = ownerOfLink(link);
    return {
      ...resourceOf(PART_KINDS.link, link, { otherNames: [owner] }, target),
      namespace: owner && splitServiceName(owner).namespace,
    };
  },
  judge: assessLink,
});

/** It lives as long as its frontend, which Services other than the one in its tag may share. */
function assessLink(link: PrivateLinkService, context: PartContext): Assessment {
  const { facts, binding } = context;
  const owner = ownerOfLink(link);
  const reason = `Kubernetes made it for Service ${owner ?? ''}, and no Service uses its frontend any more.`;
  if (owner === undefined)
    return { checks: [checkMarks(objection('foreign', 'No tag names a Service, so a user made it.'))], reason };

  const {
    loadBalancerFrontendIpConfigurations: references,
    privateEndpointConnections,
    provisioningState,
  } = link.properties;
  const own = [
    checkMarks(clear('Kubernetes tagged it for a Service.')),
    checkScope(link, binding),
    ...checkProvisioning(privateLinkServices.name, provisioningState),
  ];
  const wholes = (references ?? []).map(({ id }) => {
    const frontend = valueOf(facts.byId(frontends, id ?? ''));
    return frontend && assessAsPartOf(frontend, context);
  });
  const whole = wholes.includes(undefined)
    ? undefined
    : (wholes.find((each) => each && !isLeftOver(each)) ?? wholes[0]);
  if (!whole) {
    const away = objection('foreign', 'Its frontend is on no load balancer of the scanned resource group.');
    const [unseen = { check: 'Frontend', source: loadBalancers.name, ...away }] = checkGaps('Frontend', facts, [
      loadBalancers,
    ]);
    return { checks: [...own, unseen], reason };
  }
  const { length } = privateEndpointConnections;
  return {
    ...whole,
    checks: [...own, ...whole.checks.map((check) => ({ ...check, check: 'Frontend' }))],
    reason,
    notes: length > 0 ? [`It has ${counted(length, 'connection')} of other people's private endpoints.`] : [],
  };
}
