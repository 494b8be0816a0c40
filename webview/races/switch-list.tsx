import type { VNode } from 'preact';
import { listed } from '../../src/common/text.ts';
import type { Exploration } from '../../src/lifecycle/diagnosis.ts';
import { Checkbox } from '../controls/checkbox.tsx';
import { Link } from '../controls/link.tsx';
import { Section } from '../controls/section.tsx';
import { useStore } from '../state/use-store.ts';

interface Props {
  switchInfo: Exploration['switchInfo'];
  switches: Partial<Exploration['switches']>;
}

export function SwitchList({ switchInfo, switches }: Props): VNode {
  const store = useStore();
  const versions = store.data.diagnosis?.versions;
  const moved = store.choices.switches;
  const basis = [
    versions?.karpenter && `Karpenter ${versions.karpenter.version}`,
    versions?.kubelets.length && `kubelet ${listed(versions.kubelets)}`,
  ].filter(Boolean);

  return (
    <Section title="Fixes and faults">
      <p class="quiet">
        {basis.length > 0
          ? `They start as this cluster has them: ${basis.join(', ')}. `
          : 'No cluster’s versions are known, so they start off. '}
        {Object.keys(moved).length > 0 && <Link onClick={() => store.choose({ switches: {}, step: 0 })}>Reset</Link>}
      </p>
      {switchInfo.map(({ name, title, description }) => {
        const hasIt = versions?.fixes[name];
        return (
          <div key={name} class="switch">
            <Checkbox
              label={title}
              checked={switches[name] ?? false}
              onChange={(isOn) => store.choose({ switches: { ...moved, [name]: isOn }, step: 0 })}
            />
            <p class="quiet small">
              {description} {hasIt !== undefined && <strong>This cluster {hasIt ? 'has' : 'lacks'} it.</strong>}
            </p>
          </div>
        );
      })}
    </Section>
  );
}
