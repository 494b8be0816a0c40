import type { VNode } from 'preact';
import { Icon } from '../controls/icon.tsx';
import { Link } from '../controls/link.tsx';
import { Section } from '../controls/section.tsx';
import { CAUSE_LOOK } from '../looks.ts';
import { useStore } from '../state/use-store.ts';

export function CauseLinks(): VNode | null {
  const store = useStore();
  const { causes } = store.data;
  if (!causes?.length) return null;
  return (
    <Section title="Why they leaked">
      <ul class="evidence">
        {causes.map(({ id, summary, confidence }) => (
          <li key={id}>
            <Icon {...CAUSE_LOOK} />
            <div class="evidence-head">
              <Link onClick={() => store.goTo({ view: 'lifecycle', findingId: id })}>{summary}</Link>
              <span class="quiet">{confidence}</span>
            </div>
          </li>
        ))}
      </ul>
    </Section>
  );
}
