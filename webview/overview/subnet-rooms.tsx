import type { VNode } from 'preact';
import { formatNumber } from '../../src/common/text.ts';
import { SECOND } from '../../src/common/time.ts';
import type { HolderShare, SubnetReport, SubnetRoom, SubnetsReport } from '../../src/report/subnet-documents.ts';
import {
  describeFit,
  describeNames,
  describeRoom,
  describeSweep,
  describeTrend,
  HOLDER_LABELS,
  subnetPlace,
  subnetProblems,
  subnetTitle,
} from '../../src/report/views/subnets.ts';
import { Icon } from '../controls/icon.tsx';
import { Link } from '../controls/link.tsx';
import { Section } from '../controls/section.tsx';
import { Step } from '../controls/step.tsx';
import { formatAge, formatTime } from '../format.ts';
import { useNow } from '../state/use-now.ts';
import { useStore } from '../state/use-store.ts';

const ORDER = Object.keys(HOLDER_LABELS);

export function SubnetRooms({ report }: { report: SubnetsReport }): VNode {
  const now = useNow(SECOND);
  return (
    <Section title="Subnets">
      {report.subnets.map((subnet) => (
        <div key={subnet.id} class="subnet" role="group" aria-label={`Subnet ${subnetTitle(subnet)}`}>
          <p class="subnet-heading">
            <span>
              <strong>{subnetTitle(subnet)}</strong> <span class="quiet">{subnetPlace(subnet)}</span>
            </span>
            <span>{subnet.status === 'read' ? describeRoom(subnet) : 'unknown'}</span>
          </p>
          {subnet.status === 'read' && <Room subnet={subnet} readAt={report.readAt} now={now} />}
        </div>
      ))}
      {subnetProblems(report).map(({ problem, fix }) => (
        <p key={problem} class="subnet-remark">
          <Icon icon="question" tone="accent" />
          <span>
            {problem} <Step step={fix} />
          </span>
        </p>
      ))}
      {report.subnets.length > 0 && (
        <p class="quiet small" title={formatTime(report.readAt)}>
          Read {formatAge(report.readAt, now)} ago.
        </p>
      )}
    </Section>
  );
}

function Room({ subnet, readAt, now }: { subnet: SubnetReport & SubnetRoom; readAt: string; now: number }): VNode {
  const { size, pressure, trend, notes } = subnet;
  // In one order, so that a watch's updates do not shuffle them.
  const holders = subnet.holders.toSorted((left, right) => ORDER.indexOf(left.type) - ORDER.indexOf(right.type));
  return (
    <>
      <div class="bar subnet-bar" aria-hidden="true">
        {holders.map(({ type, addresses }) => (
          <div key={type} class={`holder-${type}`} style={{ width: `${(addresses / size) * 100}%` }} />
        ))}
      </div>
      <ul class="subnet-holders">
        {holders.map((holder) => (
          <Holder key={holder.type} holder={holder} subnet={subnet.name} />
        ))}
      </ul>
      <p class="quiet">{[describeFit(subnet), describeSweep(subnet), ...notes].filter(Boolean).join(' ')}</p>
      {pressure && (
        <p class="subnet-remark">
          <Icon icon="warning" tone="warning" />
          <span>
            {pressure.summary} <Step step={pressure.nextStep} />
          </span>
        </p>
      )}
      {trend && (
        <p class="subnet-remark">
          <Icon icon="graph-line" tone={trend.fullAt ? 'warning' : 'quiet'} />
          <span>{describeTrend(subnet, readAt, now)}</span>
        </p>
      )}
    </>
  );
}

function Holder({ holder, subnet }: { holder: HolderShare; subnet: string }): VNode {
  const store = useStore();
  const { type, addresses } = holder;
  const label = HOLDER_LABELS[type];
  return (
    <li title={describeNames(holder)}>
      <span class={`swatch holder-${type}`} />
      {type === 'orphans' ? (
        <Link label={`Orphans in ${subnet}`} onClick={() => store.showResources({ verdict: 'orphan', subnet })}>
          {label}
        </Link>
      ) : (
        label
      )}{' '}
      <span class="quiet">{formatNumber(addresses)}</span>
    </li>
  );
}
