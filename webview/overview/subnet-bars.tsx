import { Fragment, type VNode } from 'preact';
import type { Holdings } from '../../src/engine/scan/summary.ts';
import { counted, formatNumber } from '../../src/common/text.ts';
import { Bar } from '../controls/bar.tsx';
import { Link } from '../controls/link.tsx';
import { Section } from '../controls/section.tsx';
import { useStore } from '../state/use-store.ts';

export function SubnetBars({ subnets }: Pick<Holdings, 'subnets'>): VNode | null {
  const store = useStore();
  const [fullest] = subnets;
  if (!fullest) return null;
  return (
    <Section title="Addresses held by orphans">
      <div class="subnets">
        {subnets.map(({ subnet, addresses, resources }) => (
          <Fragment key={subnet}>
            <Link onClick={() => store.showResources({ verdict: 'orphan', subnet })}>{subnet}</Link>
            <Bar share={addresses / fullest.addresses} />
            <span class="number">{formatNumber(addresses)}</span>
            <span class="quiet">{counted(resources, 'orphan')}</span>
          </Fragment>
        ))}
      </div>
    </Section>
  );
}
