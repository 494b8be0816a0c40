import type { VNode } from 'preact';
import { Link } from '../controls/link.tsx';
import { useStore } from '../state/use-store.ts';

const MODELLED = [
  'launch-terminate-race',
  'node-deleted-before-registered',
  'initialized-before-registered',
  'vulnerable-version',
];

/** Leads from a finding or a cause to its trace, where the model has one. */
export function RaceLink({ code }: { code: string }): VNode | null {
  const store = useStore();
  if (!MODELLED.includes(code)) return null;
  return (
    <Link onClick={() => store.choose({ view: 'races', switches: {}, leak: code, step: 0 })}>Explore This Race</Link>
  );
}
