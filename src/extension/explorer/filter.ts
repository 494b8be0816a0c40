import { idKey } from '../../common/ids.ts';
import { counted } from '../../common/text.ts';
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

/** What a sweep may take under a filter, of `picked` or else of everything, and how to say so. */
export function withinFilter(
  target: Named & Pick<TargetState, 'scan'>,
  filter: string,
  picked?: readonly string[],
): { ids: string[]; narrowedBy: string } {
  const shown = passingFilter(target, filter);
  const asked = picked ?? shown.map(({ id }) => id);
  const tied = new Set(tiedToHidden(shown, target.scan?.resources ?? []).map(({ id }) => id));
  const ids = asked.filter((id) => !tied.has(id));
  const orphans = counted(target.scan?.summary.verdicts.orphan ?? 0, 'orphan');
  const left = asked.length - ids.length;
  const sentences = [
    `Only what the filter "${filter}" shows is included, with what must go along, of ${orphans} in all.`,
    ...(left > 0 ? [`Left out: ${counted(left, 'orphan')} that would take along others which it hides.`] : []),
  ];
  return { ids, narrowedBy: sentences.join(' ') };
}

/** A part goes only with its whole, and so with every other part. These would take along what the filter hides. */
function tiedToHidden(shown: readonly ResourceReport[], all: readonly ResourceReport[]): ResourceReport[] {
  const ids = new Set(shown.map(({ id }) => idKey(id)));
  const hidden = all.filter(({ id }) => !ids.has(idKey(id)));
  const torn = new Set(hidden.flatMap(({ partOf }) => (partOf && !ids.has(idKey(partOf.id)) ? idKey(partOf.id) : [])));
  return shown.filter(({ partOf, verdict }) => verdict === 'orphan' && partOf && torn.has(idKey(partOf.id)));
}
