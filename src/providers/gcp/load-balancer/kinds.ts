import { withCommand, type Notice } from '../../../common/next-step.ts';
import { lastSegment } from '../../../common/text.ts';
import { checkGaps, type Facts } from '../../../engine/model/facts.ts';
import { GRACE, type Binding, type Kind, type Write } from '../../../engine/model/kind.ts';
import { ingresses, services } from '../../kubernetes/sources.ts';
import { GCP_SIDE, type ComputeDeletion } from '../descriptor.ts';
import { ingressUid } from '../neg/cluster-sources.ts';
import { projectBinding } from '../neg/project.ts';
import { Chains } from './chains.ts';
import { identityOf, type Identity } from './identity.ts';
import { infoOf, PART_TYPES, rankOf, type PartItem, type PartType } from './part-types.ts';
import { deleteCommand, isMarked, partOf, titleOf } from './part.ts';
import { isLeaked, judgePart, witnessesOf } from './rule.ts';
import { firewalls, groupMembers, instances } from './sources.ts';
import { tellOfUnproved } from './unproved.ts';

type Proof = Identity & { notices: Notice[] };

export const loadBalancerBinding: Binding<Proof> = {
  sources: [...projectBinding.sources, ingressUid, services, firewalls],
  helpedBy: [...(projectBinding.helpedBy ?? []), instances, groupMembers],
  bind(facts, target, now) {
    const identity = identityOf(facts, target, now);
    const chains = new Chains(facts, identity, target);
    return { ...identity, notices: [...tellOfUnproved(chains), ...leftInHostProject(facts, chains)] };
  },
  gap: ({ project }) => projectBinding.gap?.(project),
  notices: ({ notices }) => notices,
};

/** One for each type of part, in the order of deletion. */
export const LOAD_BALANCER_KINDS = PART_TYPES.map(kindOf);

function kindOf(type: PartType): Kind<PartItem, Proof> {
  const { kind, singular, source } = infoOf(type);
  const below = PART_TYPES.filter((other) => other !== 'group' && (type === 'rule' || rankOf(other) > rankOf(type)));
  return {
    name: kind,
    singular,
    plural: source.plural,
    side: GCP_SIDE,
    notesEndWithIt: type === 'firewall' || type === 'group' || undefined,
    sharesHoldersVerdict: true,
    ownKinds: below.map((other) => infoOf(other).kind),
    grace: GRACE.loadBalancerPart,
    candidates: source,
    witnesses: witnessesOf(type).map((witness) => ({
      source: witness,
      isAskedByName: witness === services || witness === ingresses,
    })),
    binding: loadBalancerBinding,
    // Node pools are instance groups too, and no part of a load balancer.
    describe: (item) =>
      type === 'group' && !item.address.name.startsWith('k8s-ig') ? undefined : partOf(type, item).resource,
    judge: (item, context) => judgePart(partOf(type, item), context),
    nextWrite: ({ address, uid }): Write<ComputeDeletion> => ({
      side: GCP_SIDE,
      summary: `Delete ${singular} ${address.name}${address.location === 'global' ? '' : ` in ${lastSegment(address.location)}`}`,
      last: true,
      request: { address, uid },
    }),
  };
}

/** These are `foreign`, which a scan does not list. Those of a load balancer that is still there are among its notes. */
function leftInHostProject(facts: Facts, chains: Chains): Notice[] {
  if (checkGaps('', facts, witnessesOf('firewall')).length > 0) return [];
  return chains.graph.parts
    .filter(isMarked)
    .filter((part) => part.type === 'firewall' && part.item.address.project !== chains.target.cloud?.account)
    .filter((part) => chains.chainOf(part).head.type === 'firewall' && isLeaked(part, chains))
    .map((part) =>
      withCommand(
        `This cluster left ${titleOf(part)} in host project ${part.item.address.project}, where Flotsam deletes nothing.`,
        deleteCommand(firewalls, part.item),
      ),
    );
}
