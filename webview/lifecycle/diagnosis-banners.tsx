import type { VNode } from 'preact';
import { sentenceOf } from '../../src/common/next-step.ts';
import type { DiagnosisHeader } from '../../src/protocol/panel-data.ts';
import { describeSubject } from '../../src/report/views/diagnosis.ts';
import { Banner } from '../controls/banner.tsx';
import { Link } from '../controls/link.tsx';
import { Step } from '../controls/step.tsx';
import { useShownWatch } from '../shell/watch-status.tsx';
import { useStore } from '../state/use-store.ts';
import { outOfDateWarning } from './out-of-date.ts';

/** What a diagnosis is about, and what it could not see. */
export function DiagnosisBanners({ diagnosis: { subject, view, isOfWatch } }: { diagnosis: DiagnosisHeader }): VNode {
  const store = useStore();
  const outOfDate = outOfDateWarning(store.data);
  const told = useShownWatch()?.error;
  const gaps = view.gaps.filter(({ problem }) => !(isOfWatch && told && problem.includes(told)));
  return (
    <>
      {outOfDate && <Banner tone="warning">{outOfDate}</Banner>}
      {subject !== undefined && (
        <Banner tone="info">
          <p>
            {view.identity} <strong>{view.headline}</strong> {describeSubject(subject)}{' '}
            <Link onClick={() => store.send({ type: 'diagnose', isAgain: true })}>Diagnose Everything</Link>
          </p>
          <p class="quiet small">{view.checked.join(' ')}</p>
        </Banner>
      )}
      {gaps.map(({ problem, fix, commands }) => (
        <Banner key={problem} tone="error">
          <strong>{problem}</strong>{' '}
          {commands ? (
            <details class="commands">
              <summary>{sentenceOf(fix)}</summary>
              <pre>{commands.join('\n')}</pre>
            </details>
          ) : (
            <Step step={fix} />
          )}
        </Banner>
      ))}
      {view.notices.length > 0 && (
        <Banner tone="warning">
          {view.notices.map((notice) => (
            <p key={sentenceOf(notice)}>
              <Step step={notice} />
            </p>
          ))}
        </Banner>
      )}
      {view.logProblems.map(({ problem }) => (
        <Banner key={problem} tone="warning">
          {problem}
        </Banner>
      ))}
    </>
  );
}
