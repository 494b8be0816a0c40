import type { VNode } from 'preact';
import { counted } from '../../src/common/text.ts';
import { WATCH_SEES_LESS } from '../../src/report/views/watching.ts';
import { Banner } from '../controls/banner.tsx';
import { Link } from '../controls/link.tsx';
import { useStore } from '../state/use-store.ts';

/** Says whether the view shows a watch's findings or a full diagnosis, and leads to the other. */
export function WatchSwitch(): VNode | null {
  const store = useStore();
  const { diagnosis, targets, targetId } = store.data;
  const { findings, hasDiagnosis } = targets?.find(({ id }) => id === targetId)?.watch ?? {};
  if (findings === undefined) return null;
  const show = (isShown: boolean) => () => store.send({ type: 'showWatch', isShown });
  return diagnosis?.isOfWatch ? (
    <Banner tone="info">
      <strong>Seen by the watch.</strong> {WATCH_SEES_LESS}{' '}
      {hasDiagnosis ? (
        <Link onClick={show(false)}>Show the Full Diagnosis</Link>
      ) : (
        <Link onClick={() => store.send({ type: 'diagnose', isAgain: true })}>Diagnose in Full</Link>
      )}
    </Banner>
  ) : (
    <Banner tone="info">
      This diagnosis does not change by itself. The watch has {counted(findings, 'finding')}.{' '}
      <Link onClick={show(true)}>Show What the Watch Sees</Link>
    </Banner>
  );
}
