import type { Json } from '../../common/json.ts';
import { nextStep, type NextStep } from '../../common/next-step.ts';
import type { Dump } from './dump.ts';

/** Something that Flotsam wrote, and that names resources without holding their state. */
export interface OwnFile {
  title: string;
  instead: NextStep;
  matches(top: Json): boolean;
}

const OWN_FILES: readonly OwnFile[] = [
  {
    title: 'a plan',
    instead: 'Connect to its cluster, and open it there as a plan.',
    matches: (top) => 'version' in top && 'target' in top && 'skipped' in top,
  },
  {
    title: 'the journal of a sweep',
    instead: nextStep('The history shows it.', { type: 'history' }),
    matches: ({ type, at }) => typeof at === 'string' && ['begin', 'intent', 'reply', 'result'].includes(String(type)),
  },
  {
    title: 'a report',
    instead: nextStep('Save a snapshot instead.', { type: 'save-snapshot' }),
    matches: (top) => top.version === 1 && ['resources', 'results', 'findings'].some((key) => key in top),
  },
];

export function ownFileOf({ listings: [first] }: Dump): OwnFile | undefined {
  const top = first?.isList ? first.envelope : first?.objects[0]?.value;
  return top && OWN_FILES.find((own) => own.matches(top));
}
