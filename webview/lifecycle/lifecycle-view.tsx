import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ScanHeader } from '../../src/protocol/panel-data.ts';
import { describeCoverage } from '../../src/report/coverage.ts';
import { editorWriter } from '../../src/report/next-steps.ts';
import { canWrite } from '../../src/report/verdicts.ts';
import { Button } from '../controls/button.tsx';
import { DetailPane } from '../controls/detail-pane.tsx';
import { Empty } from '../controls/empty.tsx';
import { Loading } from '../controls/loading.tsx';
import { CoverageFacts } from '../shell/coverage-facts.tsx';
import { useDiagnosis } from '../state/use-diagnosis.ts';
import { useStore } from '../state/use-store.ts';
import { Table } from '../table/table.tsx';
import { BeforeDestroySection } from './before-destroy.tsx';
import { CausePane } from './cause-pane.tsx';
import { ENTRY_COLUMNS, entriesOf, isFinding } from './columns.tsx';
import { DiagnosisBanners } from './diagnosis-banners.tsx';
import { FindingPane } from './finding-pane.tsx';
import { TimelineLanes } from './timeline-lanes.tsx';
import { WatchSwitch } from './watch-switch.tsx';

export function LifecycleView({ scan }: { scan: ScanHeader }): VNode {
  const store = useStore();
  const { diagnosis, causes, findings, timelines, targets, targetId } = store.data;
  const choices = store.choices.lifecycle;
  const entries = useMemo(() => entriesOf({ causes, findings, diagnosis }), [causes, findings, diagnosis]);
  const activity = targets?.find(({ id }) => id === targetId)?.activity;
  const diagnose = (): void => store.send({ type: 'diagnose', isAgain: true });
  useDiagnosis();

  if (!diagnosis && !activity) {
    return (
      <Empty
        icon="pulse"
        title="Not diagnosed yet"
        text="A diagnosis finds stuck objects, and the races that leak resources. It changes nothing."
      >
        <Button label="Diagnose Lifecycle" appearance="primary" onClick={diagnose} />
      </Empty>
    );
  }
  if (!diagnosis || !findings) return <Loading label={`${activity ?? 'Loading findings'}…`} />;

  const focused = entries.find(({ id }) => id === choices.focus);
  // A healthy claim has a timeline only when it was asked about, and no row.
  const timeline = timelines?.find(({ claim }) => claim === choices.focus);
  const close = (): void => store.choose({ lifecycle: { ...choices, focus: undefined } });
  return (
    <>
      <WatchSwitch />
      <DiagnosisBanners diagnosis={diagnosis} />
      <div class="split">
        {entries.length > 0 ? (
          <Table
            label="Findings"
            rows={entries}
            columns={ENTRY_COLUMNS}
            choices={choices}
            onChange={(lifecycle) => store.choose({ lifecycle })}
          />
        ) : (
          <Empty
            icon={diagnosis.view.isClean ? 'pass' : 'question'}
            title={diagnosis.view.headline}
            details={
              diagnosis.subject === undefined ? (
                <CoverageFacts coverage={diagnosis.coverage} kinds={scan.kinds} />
              ) : undefined
            }
          />
        )}
        {focused &&
          (isFinding(focused) ? (
            <FindingPane finding={focused} canWrite={canWrite(scan.target)} onClose={close} />
          ) : (
            <CausePane cause={focused} onClose={close} />
          ))}
        {timeline && (
          <DetailPane
            wide
            title={timeline.claim}
            subtitle={diagnosis.view.isClean ? 'No finding' : 'Timeline'}
            onClose={close}
          >
            <TimelineLanes timeline={timeline} />
          </DetailPane>
        )}
      </div>
      {diagnosis.view.beforeDestroy && <BeforeDestroySection advice={diagnosis.view.beforeDestroy} aim={scan.aim} />}
      <div class="footer">
        <Button
          label="Add Logs…"
          disabled={activity !== undefined}
          onClick={() => store.send({ type: 'diagnoseWithLogs' })}
        />
        <Button
          label={diagnosis.isOfWatch ? 'Diagnose in Full' : 'Diagnose Again'}
          disabled={activity !== undefined}
          onClick={diagnose}
        />
        <span
          title={describeCoverage(diagnosis.coverage, editorWriter(scan.aim), scan.kinds).join('\n')}
          class={diagnosis.view.hasRecordingGap ? undefined : 'clip'}
        >
          {diagnosis.view.facts.map((fact) => fact.join(': ')).join(' · ')}
        </span>
      </div>
    </>
  );
}
