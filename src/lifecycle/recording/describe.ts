import { lastSegment } from '../../common/text.ts';
import { isoTime } from '../../common/time.ts';
import type { FindingEvidence } from '../../engine/model/finding.ts';
import type { Transition } from './transitions.ts';

export const RECORDING_SOURCE = 'recording';

const NOUNS = { claim: 'The claim', node: 'The Node', lease: 'The Lease', instance: 'The instance' } as const;

const TIES = {
  name: 'It is named for the claim',
  'only-claim': 'It names no claim, and no other of its NodePool was launching when it started',
  timing: 'It names no claim. This one fits its NodePool and its launch time, and so may others',
} as const;

/** A watch sees what happened and never who did it, so none of these names an actor. */
const LABELS: Readonly<Record<Transition['step'], (noun: string, transition: Transition) => string>> = {
  listed: (noun, claim) => `${noun} was there when a watch began, ${progressOf(claim)}`,
  created: (noun, { kind, isOwned }) => `${noun} was created${kind === 'lease' && !isOwned ? ', with no owner' : ''}`,
  'finalizer-added': (noun) => `${noun} got the termination finalizer`,
  'launch-failed': (_, { reason }) => `The launch failed: ${reason ?? ''}`,
  launched: (noun, { providerId = '' }) => `${noun} got the providerID of ${lastSegment(providerId)}`,
  registered: (noun) => `${noun} became Registered`,
  initialized: (noun, { isRegistered }) =>
    `${noun} became Initialized${isRegistered ? '' : ', and was not Registered'}`,
  adopted: (noun) => `${noun} got an owner`,
  deleting: (noun, each) => `${noun} was marked for deletion${each.kind === 'claim' ? `, ${progressOf(each)}` : ''}`,
  'finalizer-removed': (noun, { isDeleting }) =>
    `${noun} lost the termination finalizer${isDeleting ? '' : ' before any delete'}`,
  gone: (noun, each) => `${noun} was removed${endOf(each)}`,
  launching: (_, each) => `${each.name} was being created, with no claim. ${tieOf(each)}`,
  found: (_, each) => `${each.name} was found with no claim. ${tieOf(each)}`,
  failed: (_, { name }) => `${name} had failed, or was being deleted`,
  claimed: (_, { name }) => `${name} turned out to be another claim’s`,
  doubted: (_, { kind }) => `The watch may have missed ${kind === 'lease' ? 'a Node of this name' : 'another claim'}`,
};

export function describeTransition(transition: Transition): string {
  const label = LABELS[transition.step](NOUNS[transition.kind], transition);
  return transition.isInferred ? `${label} (during a gap of the watch that ended then)` : label;
}

export function transitionEvidence(transition: Transition): FindingEvidence {
  const found = `${isoTime(transition.at)}: ${describeTransition(transition)}.`;
  return { check: 'Watch', source: RECORDING_SOURCE, found };
}

function progressOf({ providerId, isRegistered, isInitialized }: Transition): string {
  if (isRegistered) return 'Registered';
  if (isInitialized) return 'Initialized and not Registered';
  return providerId ? 'launched and not Registered' : 'with no providerID';
}

function endOf(transition: Transition): string {
  const { kind, isHeld, isInferred } = transition;
  if (kind === 'claim') return `, ${isInferred ? 'last seen ' : ''}${progressOf(transition)}`;
  if (kind === 'lease' || isHeld) return '';
  return isInferred ? ', last seen with no termination finalizer' : ', and no termination finalizer held it';
}

function tieOf({ instance }: Transition): string {
  return TIES[instance?.tie ?? 'timing'];
}
