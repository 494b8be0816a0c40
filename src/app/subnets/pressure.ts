// Whether a subnet is nearly full, and why. "Sizing" sends people to rebuild a network, so it needs every doubt gone.

import { sum } from '../../common/collections.ts';
import { nextStep, withKubectl, type NextStep } from '../../common/next-step.ts';
import { capitalised, counted } from '../../common/text.ts';
import type { Gap } from '../../engine/model/source.ts';
import type { CloudLimit, NodeLimit } from '../../engine/model/subnet.ts';
import type { HolderShare, Pressure, SubnetRoom } from '../../report/subnet-documents.ts';

/** With no more than this share free, it is nearly full. */
const MARGIN = 0.1;
const FEW_NODES = 3;

const SWEEP = nextStep('Sweep them.', { type: 'sweep', dryRun: true });
const SEE_VERDICTS = nextStep('See why each is kept.', { type: 'list-resources' });
const SEE_RANGE = withKubectl(
  'Look for other machines in that range, and for Nodes that are not Ready.',
  'get',
  'nodes',
);
const ASK_OWNERS = 'Check those with their owners. If another cluster shares the subnet, scan that one too.';
const RESERVED = {
  who: 'CIDR reservations that Nodes cannot draw on',
  step: "Ask the subnet's owner what they are for.",
};

/** Every holder but live Nodes, their pods and orphans. Each may be a leak that no sweep would free now. */
const DOUBTS: Record<HolderShare['type'], { who: string; step: NextStep } | undefined> = {
  nodes: undefined,
  'scale-sets': undefined,
  pods: undefined,
  orphans: undefined,
  'in-grace': {
    who: 'resources that have no owner and are still in their grace, which may be a leak in progress',
    step: nextStep('Sweep them once their grace is over.', { type: 'sweep', dryRun: true, wait: true }),
  },
  review: { who: 'resources that look abandoned and need review', step: SEE_VERDICTS },
  blocked: { who: 'resources that are unwanted but blocked', step: SEE_VERDICTS },
  unknown: { who: 'resources that could not be judged', step: SEE_VERDICTS },
  protected: { who: 'resources that are protected, whether or not they have leaked', step: SEE_VERDICTS },
  'not-live': {
    who: 'machines that are not live Nodes',
    step: withKubectl('See which have not joined or are not Ready.', 'get', 'nodes'),
  },
  'load-balancers': { who: 'load balancers', step: ASK_OWNERS },
  services: { who: "the cloud's own services", step: ASK_OWNERS },
  other: { who: 'resources that are no known part of this cluster', step: ASK_OWNERS },
  unseen: {
    who: 'something that the cloud does not name',
    step: "Ask the subnet's owner what else is in it.",
  },
};

/** A subnet's numbers, and its limits in one order. */
export interface Measured {
  room: SubnetRoom;
  limits: readonly CloudLimit[];
  afterSweep: readonly NodeLimit[];
}

/** One thing that is nearly full: the subnet's own addresses, or a range for pods. */
interface Shortage {
  /** As a limit is named. */
  what: string;
  /** A sentence up to its cause. */
  lead: string;
  /** Set when orphans are the cause. */
  leak?: string;
  /** Set unless live Nodes and their pods are shown to be what fills it. */
  doubt?: { why: string; step: NextStep };
  /** What a sweep would still do for it. */
  sweepGives?: string;
  /** Without its capital. */
  remedy: string;
}

/** `blindSpot` is why a leak could have gone unseen. */
export function pressureOn(
  subnet: Measured,
  blindSpot: Gap | undefined,
  podSubnet: (id: string) => Measured | undefined,
): Pressure | undefined {
  // An IPv6-only subnet.
  if (subnet.room.size === 0) return undefined;
  const shortages = [
    ...ofAddresses(subnet),
    ...subnet.limits.flatMap((limit, index) => {
      const pods = limit.podSubnet === undefined ? undefined : podSubnet(limit.podSubnet);
      // By that subnet's own measure, or the two would be given different causes.
      return pods
        ? ofAddresses(pods).map((shortage) => ({ ...shortage, ...wordsFor(limit) }))
        : ofRange(limit, subnet.afterSweep[index] ?? limit);
    }),
  ];
  const [first] = shortages;
  if (!first) return undefined;

  const leaked = shortages.find(({ leak }) => leak);
  if (leaked) {
    const other = shortages.find(({ leak }) => !leak);
    const besides = other ? ` Room is also short in its ${other.what}, which orphans do not explain.` : '';
    return { cause: 'leak', summary: `${leaked.lead} because of ${leaked.leak ?? ''}.${besides}`, nextStep: SWEEP };
  }

  const undecided = ({ lead }: Shortage): string => `${lead}, and a leak cannot be ruled out`;
  if (blindSpot)
    return { cause: 'unknown', summary: `${undecided(first)}. ${blindSpot.error}`, nextStep: blindSpot.fix };
  const doubted = shortages.find(({ doubt }) => doubt);
  if (doubted?.doubt)
    return { cause: 'unknown', summary: `${undecided(doubted)}: ${doubted.doubt.why}.`, nextStep: doubted.doubt.step };

  const { lead, sweepGives, remedy } = first;
  if (sweepGives === undefined)
    return {
      cause: 'sizing',
      summary: `${lead} because of its sizing, not a leak.`,
      nextStep: `${capitalised(remedy)}.`,
    };
  return {
    cause: 'sizing',
    summary: `${lead} mostly because of its sizing: a sweep would ${sweepGives}.`,
    nextStep: nextStep(`Sweep first. If that is too little, ${remedy}.`, { type: 'sweep', dryRun: true }),
  };
}

function ofAddresses({ room: { size, free, reclaimable, holders }, limits }: Measured): Shortage[] {
  if (free > size * MARGIN && !limits.some((limit) => limit.addressesPerNode && isTight(limit))) return [];
  const reserved = sum(limits.map((limit) => limit.reserved ?? 0));
  const doubts = [
    ...holders.flatMap(({ type, addresses: count }) => (DOUBTS[type] ? { ...DOUBTS[type], count } : [])),
    { ...RESERVED, count: reserved },
  ];
  const doubt = doubts.reduce((largest, each) => (each.count > largest.count ? each : largest));
  const notLive = reclaimable + sum(doubts.map(({ count }) => count));
  const why = `${counted(doubt.count, 'address is', 'addresses are')} held by ${doubt.who}`;
  return [
    {
      what: 'own addresses',
      lead: 'It is nearly full',
      leak: isCause(reclaimable, free, size) ? `a leak: orphans hold ${addresses(reclaimable)}` : undefined,
      doubt: doubt.count > 0 && isCause(notLive, free, size) ? { why, step: doubt.step } : undefined,
      sweepGives: reclaimable > 0 ? `free only ${addresses(reclaimable)}` : undefined,
      remedy: 'widen it, put new Nodes in another subnet, or lower the addresses that each Node takes',
    },
  ];
}

/** In Nodes, since a few addresses can break up every block, and a range's holders need not be the subnet's. */
function ofRange(limit: CloudLimit, swept: NodeLimit): Shortage[] {
  const { nodes = 0, addressesPerNode, nodesIf } = limit;
  if (addressesPerNode || !isTight(limit)) return [];
  const gained = (swept.nodes ?? nodes) - nodes;
  const lost = (nodesIf?.onlyLive ?? nodes) - nodes;
  const why = nodesIf
    ? `what is not a live Node of this cluster takes the room of ${counted(lost, 'Node')}`
    : 'what holds it is not known';
  return [
    {
      ...wordsFor(limit),
      leak: isCause(gained, nodes, nodesIf?.empty ?? 0) ? 'a leak' : undefined,
      doubt: !nodesIf || isCause(lost, nodes, nodesIf.empty) ? { why, step: SEE_RANGE } : undefined,
      sweepGives: gained > 0 ? `make room for only ${counted(gained, 'more Node')}` : undefined,
    },
  ];
}

function wordsFor({ what, nodes = 0 }: NodeLimit): Pick<Shortage, 'what' | 'lead' | 'remedy'> {
  return {
    what,
    lead: `There is room for ${counted(nodes, 'more Node')} in its ${what}. That is nearly full`,
    remedy: 'widen that range, or give new Nodes another',
  };
}

/** Half the margin is enough, where giving it back would more than double what is left. */
function isCause(held: number, left: number, whole: number): boolean {
  return held > 0 && held >= whole * (held > left ? MARGIN / 2 : MARGIN);
}

function isTight({ nodes, capacity = 0 }: NodeLimit): boolean {
  return nodes !== undefined && (nodes < FEW_NODES || nodes <= capacity * MARGIN);
}

function addresses(count: number): string {
  return counted(count, 'address', 'addresses');
}
