import type { VNode } from 'preact';
import { placedName, type ResourceRef } from '../../src/common/ids.ts';
import { Link } from '../controls/link.tsx';
import { Section } from '../controls/section.tsx';
import { kindTitle } from '../format.ts';
import { useStore } from '../state/use-store.ts';

export function ResourceLinks({
  title,
  resources,
}: {
  title: string;
  resources: readonly ResourceRef[];
}): VNode | null {
  const store = useStore();
  if (resources.length === 0) return null;
  const { plan, scan } = store.data;
  const kinds = plan?.kinds ?? scan?.kinds ?? [];
  return (
    <Section title={title}>
      <ul>
        {resources.map(({ id, kind, name }) => (
          <li key={id}>
            <span class="quiet">{kindTitle(kinds, kind)} </span>
            {store.data.resources?.some((row) => row.id === id) ? (
              <Link onClick={() => store.goTo({ view: 'resources', resourceId: id })}>{placedName({ id, name })}</Link>
            ) : (
              placedName({ id, name })
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
