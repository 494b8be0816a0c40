import type { VNode } from 'preact';
import { counted } from '../../src/common/text.ts';
import { WATCH_SEES_LESS } from '../../src/report/views/watching.ts';
import { Banner } from '../controls/banner.tsx';
import { Link } from '../controls/link.tsx';
import { formatTime } from '../format.ts';
import { useStore } from '../state/use-store.ts';

/** Says whether the view shows a watch's findings or a full diagnosis, and leads to the other. */
export function WatchSwitch(): VNode | null {
  const store = useStore();
  const { diagnosis, targets, targetId } = store.data;
  const { findings, until, hasDiagnosis } = targets?.find(({ id }) => id === targetId)?.seen ?? {};
  if (findings === undefined) return null;
  const show = (isShown: boolean) => () => store.send({ type: 'showWatch', isShown });
  return diagnosis?.isOfWatch ? (
    <Banner tone="info">
      <strong>Seen by the watch{until && ` until ${formatTime(until)}`}.</strong> {WATCH_SEES_LESS}{' '}
      {hasDiagnosis && <Link onClick={show(false)}>Show the Full Diagnosis</Link>}
    </Banner>
  ) : (
    <Banner tone="info">
      This diagnosis does not change by itself. The watch {until ? 'had' : 'has'} {counted(findings, 'finding')}.{' '}
      <Link onClick={show(true)}>Show What the Watch {until ? 'Saw' : 'Sees'}</Link>
    </Banner>
  );
}
