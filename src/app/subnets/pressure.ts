// Whether a subnet is nearly full, and why. "Sizing" sends people to rebuild a network, so it needs every doubt gone.

import { nextStep, type NextStep } from '../../common/next-step.ts';
import { counted } from '../../common/text.ts';
import type { Gap } from '../../engine/model/source.ts';
import type { NodeLimit } from '../../engine/model/subnet.ts';
import type { HolderShare, Pressure, SubnetRoom } from '../../report/subnet-documents.ts';

/** With no more than this share free, it is nearly full. Whatever holds as much can be the cause. */
const MARGIN = 0.1;
const FEW_NODES = 3;

const SWEEP = nextStep('Sweep them.', { type: 'sweep', dryRun: true });
const SEE_VERDICTS = nextStep('See why each is kept.', { type: 'list-resources' });

/** The holders that may be a leak, though no sweep would free them now. */
const DOUBTS: Partial<Record<HolderShare['type'], { who: string; step: NextStep }>> = {
  'in-grace': {
    who: 'resources that have no owner and are still in their grace, which may be a leak in progress',
    step: nextStep('Sweep them once their grace is over.', { type: 'sweep', dryRun: true, wait: true }),
  },
  review: { who: 'resources that look abandoned and need review', step: SEE_VERDICTS },
  blocked: { who: 'resources that are unwanted but blocked', step: SEE_VERDICTS },
  unknown: { who: 'resources that could not be judged', step: SEE_VERDICTS },
  other: {
    who: 'resources that are no known part of this cluster',
    step: 'Check those with their owners. If another cluster shares the subnet, scan that one too.',
  },
  unseen: {
    who: 'something that the cloud does not name',
    step: "Ask the subnet's owner what else is in it.",
  },
};

/** A subnet's limits, in their order, as they would be without some holders. */
interface Relief {
  afterSweep: readonly NodeLimit[];
  /** Without all that may be a leak. */
  withoutDoubted: readonly NodeLimit[];
}

/** `blindSpot` is why a leak could have gone unseen. */
export function pressureOn(room: SubnetRoom, blindSpot: Gap | undefined, relief: Relief): Pressure | undefined {
  const { size, free, reclaimable, limits } = room;
  // An IPv6-only subnet.
  if (size === 0) return undefined;
  const margin = size * MARGIN;
  const tight = limits.filter(isTight);
  const lacksAddresses = free <= margin || tight.some(({ addressesPerNode }) => addressesPerNode);
  const range = tight.find(({ addressesPerNode }) => !addressesPerNode);
  if (!lacksAddresses && !range) return undefined;

  const rangeIsFull = range && `There is room for ${counted(range.nodes ?? 0, 'more Node')} in its ${range.what}.`;
  const because = (cause: Pressure['cause'], why: string, step: NextStep): Pressure => ({
    cause,
    summary: rangeIsFull ? `${rangeIsFull} ${why}` : why,
    nextStep: step,
  });
  const lead = lacksAddresses ? 'It is nearly full' : 'That is nearly full';
  if (lacksAddresses && reclaimable > 0 && reclaimable >= margin) {
    return because('leak', `${lead} because of a leak: orphans hold ${addresses(reclaimable)}.`, SWEEP);
  }
  // A few orphans can break up every prefix, and those in a subnet for pods are no holders of this one.
  const isEased = (eased: readonly NodeLimit[]): boolean =>
    range !== undefined && !eased.some((limit) => !limit.addressesPerNode && isTight(limit));
  if (!lacksAddresses && isEased(relief.afterSweep)) return because('leak', `${lead} because of a leak.`, SWEEP);

  const undecided = `${lead}, and a leak cannot be ruled out`;
  if (blindSpot) return because('unknown', `${undecided}. ${blindSpot.error}`, blindSpot.fix);
  const doubted = room.holders.filter(({ type }) => DOUBTS[type]);
  const [largest] = doubted;
  const doubt = largest && DOUBTS[largest.type];
  const mayBeLeaked = doubted.reduce((total, each) => total + each.addresses, lacksAddresses ? reclaimable : 0);
  if (doubt && mayBeLeaked >= margin) {
    const held = `${counted(largest.addresses, 'address is', 'addresses are')} held by ${doubt.who}`;
    return because('unknown', `${undecided}: ${held}.`, doubt.step);
  }

  if (isEased(relief.withoutDoubted)) {
    return because('unknown', `${undecided}: resources that may be abandoned are in the way.`, SEE_VERDICTS);
  }

  const sizing = `${lead} because of its sizing, not a leak`;
  if (!lacksAddresses) return because('sizing', `${sizing}.`, 'Widen that range, or give new Nodes another.');
  const swept = reclaimable > 0 ? `only ${addresses(reclaimable)}` : 'nothing';
  const step = 'Widen it, put new Nodes in another subnet, or lower the addresses that each Node takes.';
  return because('sizing', `${sizing}: a sweep would free ${swept}.`, step);
}

function isTight({ nodes, capacity = 0 }: NodeLimit): boolean {
  return nodes !== undefined && (nodes < FEW_NODES || nodes <= capacity * MARGIN);
}

function addresses(count: number): string {
  return counted(count, 'address', 'addresses');
}
