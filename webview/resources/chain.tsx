import type { VNode } from 'preact';
import type { Link as ChainLink } from '../../src/engine/model/kind.ts';
import { Icon, type Look } from '../controls/icon.tsx';
import { Link } from '../controls/link.tsx';
import { Section } from '../controls/section.tsx';
import { useStore } from '../state/use-store.ts';

const STATES: Record<ChainLink['state'], Look & { text: string }> = {
  present: { icon: 'pass-filled', tone: 'good', text: 'exists' },
  missing: { icon: 'error', tone: 'error', text: 'missing' },
  unknown: { icon: 'question', tone: 'warning', text: 'could not be read' },
  named: { icon: 'tag', tone: 'quiet', text: 'not looked up' },
};

interface Props {
  /** Its owners, from the top down. */
  links: readonly ChainLink[];
  own: Pick<ChainLink, 'type' | 'name'>;
}

export function Chain({ links, own }: Props): VNode {
  const store = useStore();
  return (
    <Section title="Ownership">
      <ol class="chain">
        {links.map(({ type, name, state, object }, index) => (
          <li key={index} class={state}>
            <Icon {...STATES[state]} />
            <strong>{type}</strong>
            <span class="clip" title={name}>
              {object ? <Link onClick={() => store.send({ type: 'openResource', object })}>{name}</Link> : name}
            </span>
            <span class="quiet">{STATES[state].text}</span>
          </li>
        ))}
        <li>
          <Icon icon="circle-large-filled" tone="info" />
          <strong>{own.type}</strong>
          <span class="clip">{own.name}</span>
          <span class="quiet">this resource</span>
        </li>
      </ol>
    </Section>
  );
}
