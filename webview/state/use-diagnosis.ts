import { useEffect } from 'preact/hooks';
import { useStore } from './use-store.ts';

/** A diagnosis reads more than a scan, so it is made when a view first needs one. */
export function useDiagnosis(): void {
  const store = useStore();
  const isScanned = Boolean(store.data.scan);
  useEffect(() => {
    if (isScanned) store.send({ type: 'diagnose', isAgain: false });
  }, [store, isScanned]);
}
