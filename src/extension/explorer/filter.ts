import type { ResourceReport } from '../../engine/scan/report.ts';
import { resourceSearch } from '../../report/search.ts';
import type { TargetState } from '../targets.ts';

type Named = Pick<TargetState, 'label'>;

/** The words that are left to find. One that is in the context's name holds for everything under it. */
export function filterWithin({ label }: Named, filter: string): string {
  const words = filter.split(/\s+/);
  return words.filter((word) => !label.toLowerCase().includes(word.toLowerCase())).join(' ');
}

/** The resources that the tree shows. */
export function passingFilter(target: Named & Pick<TargetState, 'scan'>, filter: string): readonly ResourceReport[] {
  const resources = target.scan?.resources ?? [];
  const words = filterWithin(target, filter);
  return words ? resources.filter(resourceSearch(words)) : resources;
}
