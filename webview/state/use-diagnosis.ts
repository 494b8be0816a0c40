import { useEffect } from 'preact/hooks';
import { useStore } from './use-store.ts';

/** A diagnosis reads more than a scan, so it is made only when a view needs one and has none since the last scan. No watch asks for one. */
export function useDiagnosis(): void {
  const store = useStore();
  const { scan } = store.data;
  const scannedAt = scan && (scan.askedAt ?? '');
  useEffect(() => {
    if (scannedAt !== undefined) store.send({ type: 'diagnose', isAgain: false });
  }, [store, scannedAt]);
}
