import type { VNode } from 'preact';
import type { PlanRow } from '../../src/protocol/panel-sweeps.ts';
import { describeSavings } from '../../src/report/wording.ts';
import { holdingsOf } from '../../src/engine/scan/summary.ts';
import { DetailPane } from '../controls/detail-pane.tsx';
import { Section } from '../controls/section.tsx';
import { ResourceLinks } from '../resources/resource-links.tsx';
import { ItemStatus } from './item-status.tsx';

export function ItemPane({ row, onClose }: { row: PlanRow; onClose: () => void }): VNode {
  const { reason, fix } = row.state;
  return (
    <DetailPane
      title={row.name}
      subtitle={
        <span>
          <ItemStatus row={row} />
        </span>
      }
      onClose={onClose}
    >
      {[reason, ...row.notes, ...describeSavings(holdingsOf([row]))].map((line) => line && <p key={line}>{line}</p>)}
      {fix && (
        <Section title="Next step">
          <p>{fix}</p>
        </Section>
      )}
      <ResourceLinks title="Deleted with it" resources={row.takes} />
      <ResourceLinks title="Evidence" resources={[row]} />
    </DetailPane>
  );
}
