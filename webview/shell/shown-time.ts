import type { Store } from '../state/store.ts';

/** When what the current view shows was read. A diagnosis never goes by the age of a scan. */
export function shownTime({
  data,
  choices,
}: Pick<Store, 'data' | 'choices'>): { verb: string; at: string } | undefined {
  const { scan, diagnosis, targets, targetId } = data;
  const isKeptUp = diagnosis?.isOfWatch && !targets?.find(({ id }) => id === targetId)?.seen?.until;
  if (choices.view === 'lifecycle' && diagnosis && !isKeptUp) return { verb: 'Diagnosed', at: diagnosis.diagnosedAt };
  return scan ? { verb: 'Scanned', at: scan.readAt ?? scan.scannedAt } : undefined;
}
