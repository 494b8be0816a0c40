import type { VNode } from 'preact';
import { CLUSTER_SIDE, idKey } from '../../src/common/ids.ts';
import { sentenceOf } from '../../src/common/next-step.ts';
import type { ScanHeader } from '../../src/protocol/panel-data.ts';
import { ripeningText } from '../../src/report/views/ripening.ts';
import { targetFacts } from '../../src/report/wording.ts';
import { Banner } from '../controls/banner.tsx';
import { Facts } from '../controls/facts.tsx';
import { Section } from '../controls/section.tsx';
import { Step } from '../controls/step.tsx';
import { formatTime } from '../format.ts';
import { CoverageFacts } from '../shell/coverage-facts.tsx';
import { Gaps } from '../shell/gaps.tsx';
import { useStore } from '../state/use-store.ts';
import { CauseLinks } from './cause-links.tsx';
import { LeakChart } from './leak-chart.tsx';
import { SubnetBars } from './subnet-bars.tsx';
import { SubnetRooms } from './subnet-rooms.tsx';
import { Totals } from './totals.tsx';
import { VerdictMatrix } from './verdict-matrix.tsx';

export function OverviewView({ scan }: { scan: ScanHeader }): VNode {
  const identities = Object.entries(scan.identities).map(
    ([side, identity]) =>
      [`${side === CLUSTER_SIDE ? 'Cluster' : (scan.cloud?.title ?? side)} identity`, identity] as const,
  );
  const { headline, totals, ripening } = scan.view;
  const { subnets } = useStore().data;
  // Until a subnet has been read, and for files, the scan is all that is known of it.
  const unread = scan.summary.orphans.subnets.filter(
    ({ subnet }) => !subnets?.subnets.some(({ name, status }) => status === 'read' && idKey(name) === idKey(subnet)),
  );
  return (
    <div class="scroll">
      <Gaps sources={scan.sources} coverage={scan.coverage} />
      {scan.notices.map((notice) => (
        <Banner key={sentenceOf(notice)} tone="info">
          {' '}
          <Step step={notice} />
        </Banner>
      ))}
      {ripening
        .filter(({ isBurst }) => isBurst)
        .map(({ kind, headline: count, details }) => (
          <Banner key={kind} tone="warning">
            <strong>{count}</strong> {details.join(' ')}
          </Banner>
        ))}
      <div class="overview">
        <Totals scan={scan} />
        <div class="column">
          <VerdictMatrix scan={scan} />
          {subnets && <SubnetRooms report={subnets} />}
          <SubnetBars subnets={unread} />
          <Section title="Coverage">
            <CoverageFacts coverage={scan.coverage} kinds={scan.kinds} />
          </Section>
          <Section title="Target">
            <Facts
              facts={[
                ...targetFacts(scan.target, scan.cloud),
                ...identities,
                ['Scanned', formatTime(scan.readAt ?? scan.scannedAt)],
              ]}
            />
          </Section>
        </div>
        <div class="column">
          <LeakChart />
          <CauseLinks />
          <Section title="Summary">
            <p>{[headline, ...totals, ...ripening.filter(({ isBurst }) => !isBurst).map(ripeningText)].join(' ')}</p>
          </Section>
        </div>
      </div>
    </div>
  );
}
