import type { VNode } from 'preact';
import { placedName } from '../../src/common/ids.ts';
import type { PlanHeader, PlanRow } from '../../src/protocol/panel-plan.ts';
import { backupInstructions } from '../../src/report/views/backups.ts';
import { ALSO_DELETED, ALSO_DELETES, notesOnceGone, planView } from '../../src/report/views/plan.ts';
import { DetailPane } from '../controls/detail-pane.tsx';
import { Instructions } from '../controls/instructions.tsx';
import { Section } from '../controls/section.tsx';
import { Step } from '../controls/step.tsx';
import { kindTitle } from '../format.ts';
import { ResourceLinks } from '../resources/resource-links.tsx';
import { useStore } from '../state/use-store.ts';
import { ItemStatus } from './item-status.tsx';
import { holdersOf } from './ticks.ts';

interface Props {
  row: PlanRow;
  plan: PlanHeader;
  onClose: () => void;
}

export function ItemPane({ row, plan, onClose }: Props): VNode {
  const { status, reason, fix, backup } = row.state;
  const holders = holdersOf(row, useStore().data.planRows);
  const isGone = status === 'deleted';
  const notes = isGone ? notesOnceGone(row, plan.kinds) : row.notes;
  const { gains, prices } = planView([{ ...row, backup }], plan.kinds);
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
      <Instructions title="Snapshot" lines={backupInstructions({ ...row.state, name: row.name, outcome: status })} />
      <ResourceLinks title="Goes after" resources={holders} />
      <ResourceLinks title={isGone ? ALSO_DELETED : ALSO_DELETES} resources={row.takes} />
      {!plan.isRepair && <ResourceLinks title="Evidence" resources={[row]} />}
    </DetailPane>
  );
}
