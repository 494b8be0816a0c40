import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { ScanHeader } from '../../src/protocol/panel-data.ts';
import { describeCoverage } from '../../src/report/coverage.ts';
import { editorWriter } from '../../src/report/next-steps.ts';
import { canWrite } from '../../src/report/verdicts.ts';
import { describeSubject } from '../../src/report/views/diagnosis.ts';
import { Banner } from '../controls/banner.tsx';
import { Button } from '../controls/button.tsx';
import { DetailPane } from '../controls/detail-pane.tsx';
import { Empty } from '../controls/empty.tsx';
import { Link } from '../controls/link.tsx';
import { Loading } from '../controls/loading.tsx';
import { CoverageFacts } from '../shell/coverage-facts.tsx';
import { Gaps } from '../shell/gaps.tsx';
import { useDiagnosis } from '../state/use-diagnosis.ts';
import { useStore } from '../state/use-store.ts';
import { Table } from '../table/table.tsx';
import { CausePane } from './cause-pane.tsx';
import { ENTRY_COLUMNS, isFinding } from './columns.tsx';
import { FindingPane } from './finding-pane.tsx';
import { outOfDateWarning } from './out-of-date.ts';
import { TimelineLanes } from './timeline-lanes.tsx';

export function LifecycleView({ scan }: { scan: ScanHeader }): VNode {
  const store = useStore();
  const { diagnosis, causes, findings, timelines, targets, targetId } = store.data;
  const choices = store.choices.lifecycle;
  const entries = useMemo(() => [...(causes ?? []), ...(findings ?? [])], [causes, findings]);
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
  const outOfDate = outOfDateWarning(store.data);
  return (
    <>
      {outOfDate && <Banner tone="warning">{outOfDate}</Banner>}
      {diagnosis.subject !== undefined && (
        <Banner tone="info">
          {describeSubject(diagnosis.subject)} <Link onClick={diagnose}>Diagnose Everything</Link>
        </Banner>
      )}
      <Gaps sources={diagnosis.sources} coverage={diagnosis.coverage} />
      {diagnosis.view.logProblems.map(({ problem }) => (
        <Banner key={problem} tone="warning">
          {problem}
        </Banner>
      ))}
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
            icon={diagnosis.complete ? 'pass' : 'question'}
            title={diagnosis.view.headline}
            details={<CoverageFacts coverage={diagnosis.coverage} kinds={scan.kinds} />}
          />
        )}
        {focused &&
          (isFinding(focused) ? (
            <FindingPane finding={focused} canWrite={canWrite(scan.target)} onClose={close} />
          ) : (
            <CausePane cause={focused} onClose={close} />
          ))}
        {timeline && (
          <DetailPane wide title={timeline.claim} subtitle="No finding" onClose={close}>
            <TimelineLanes timeline={timeline} />
          </DetailPane>
        )}
      </div>
      <div class="footer">
        <Button
          label="Add Logs…"
          disabled={activity !== undefined}
          onClick={() => store.send({ type: 'diagnoseWithLogs' })}
        />
        <Button label="Diagnose Again" disabled={activity !== undefined} onClick={diagnose} />
        <span title={describeCoverage(diagnosis.coverage, editorWriter(scan.aim), scan.kinds).join('\n')} class="clip">
          {diagnosis.view.facts.map((fact) => fact.join(': ')).join(' · ')}
        </span>
      </div>
    </>
  );
}
