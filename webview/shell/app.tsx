import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { Store } from '../state/store.ts';
import { StoreContext } from '../state/use-store.ts';
import { Page } from './page.tsx';

export function App({ store }: { store: Store }): VNode {
  const [provided, setProvided] = useState({ store });
  useLayoutEffect(() => {
    store.onChange = () => setProvided({ store });
  }, [store]);
  return (
    <StoreContext.Provider value={provided}>
      <Page />
    </StoreContext.Provider>
  );
}
