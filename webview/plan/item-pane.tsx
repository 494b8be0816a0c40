import type { VNode } from 'preact';
import type { PlanRow } from '../../src/protocol/panel-plan.ts';
import { ALSO_DELETES, planView } from '../../src/report/views/plan.ts';
import { DetailPane } from '../controls/detail-pane.tsx';
import { Section } from '../controls/section.tsx';
import { Step } from '../controls/step.tsx';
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
      {[reason, ...row.notes, ...planView([row], []).gains].map((line) => line && <p key={line}>{line}</p>)}
      {fix && (
        <Section title="Next step">
          <p>
            <Step step={fix} />
          </p>
        </Section>
      )}
      <ResourceLinks title={ALSO_DELETES} resources={row.takes} />
      <ResourceLinks title="Evidence" resources={[row]} />
    </DetailPane>
  );
}
