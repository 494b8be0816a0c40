import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Store } from './store.ts';

/** The store comes in a new wrapper at each change, so that every component that uses it is redrawn. */
export const StoreContext = createContext<{ store: Store } | undefined>(undefined);

export function useStore(): Store {
  const provided = useContext(StoreContext);
  if (!provided) throw new Error('This component must be inside App.');
  return provided.store;
}
