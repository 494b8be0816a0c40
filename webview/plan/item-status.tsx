import type { VNode } from 'preact';
import type { PlanRow } from '../../src/protocol/panel-plan.ts';
import { isLeftOut } from '../../src/protocol/plan-summary.ts';
import { Status } from '../controls/status.tsx';
import { STATUS_LOOKS, VERDICT_LOOKS } from '../looks.ts';
import { useStore } from '../state/use-store.ts';
import { Countdown } from './countdown.tsx';
import { isBehindUnticked } from './ticks.ts';

export function ItemStatus({ row }: { row: PlanRow }): VNode {
  const { state, verdict } = row;
  const { plan, planRows } = useStore().data;
  const isRepair = plan?.isRepair;
  if (isLeftOut(row)) {
    const text = isBehindUnticked(row, planRows) ? 'left out with its holder' : 'left out';
    return <Status look={{ icon: 'dash', tone: 'quiet' }} text={text} />;
  }
  const holdsData = plan?.kinds.some(({ name, holdsData }) => name === row.kind && holdsData);
  const isConfirmedOtherwise = !holdsData && (row.isHoldersOwn === true || plan?.cluster !== undefined);
  if (state.status === 'would-delete' && verdict === 'review' && !isConfirmedOtherwise) {
    return <Status look={VERDICT_LOOKS.review} text="needs its name" />;
  }
  if (state.sent) return <Status look={STATUS_LOOKS.deferred} text="sent, not yet gone" />;
  const look = STATUS_LOOKS[state.status];
  const text = isRepair && state.status === 'writing' ? 'repairing' : look.text;
  return (
    <>
      <Status look={look} text={state.partlyDone ? `${text}, partly done` : text} />
      {state.until !== undefined && (
        <span class="quiet">
          , retry <Countdown until={state.until} />
        </span>
      )}
    </>
  );
}
