import type { VNode } from 'preact';
import { placedName } from '../../src/common/ids.ts';
import type { PlanHeader, PlanRow } from '../../src/protocol/panel-plan.ts';
import { ALSO_DELETED, ALSO_DELETES, notesOnceGone, planView } from '../../src/report/views/plan.ts';
import { DetailPane } from '../controls/detail-pane.tsx';
import { Section } from '../controls/section.tsx';
import { Step } from '../controls/step.tsx';
import { kindTitle } from '../format.ts';
import { ResourceLinks } from '../resources/resource-links.tsx';
import { ItemStatus } from './item-status.tsx';

interface Props {
  row: PlanRow;
  plan: PlanHeader;
  onClose: () => void;
}

export function ItemPane({ row, plan, onClose }: Props): VNode {
  const { reason, fix } = row.state;
  const isGone = row.state.status === 'deleted';
  const notes = isGone ? notesOnceGone(row, plan.kinds) : row.notes;
  const { gains, prices } = planView([row], plan.kinds);
  return (
    <DetailPane
      title={placedName(row)}
      subtitle={
        <>
          <span>
            <ItemStatus row={row} />
          </span>
          <span class="quiet">{kindTitle(plan.kinds, row.kind)}</span>
        </>
      }
      onClose={onClose}
    >
      {[reason, ...notes, ...gains].map((line) => line && <p key={line}>{line}</p>)}
      {prices && <p class="quiet small">{prices}</p>}
      {fix && (
        <Section title="Next step">
          <p>
            <Step step={fix} />
          </p>
        </Section>
      )}
      <ResourceLinks title={isGone ? ALSO_DELETED : ALSO_DELETES} resources={row.takes} />
      {!plan.isRepair && <ResourceLinks title="Evidence" resources={[row]} />}
    </DetailPane>
  );
}
