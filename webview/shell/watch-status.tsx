import type { VNode } from 'preact';
import { SECOND } from '../../src/common/time.ts';
import type { ActionButton } from '../../src/protocol/buttons.ts';
import type { TargetEntry } from '../../src/protocol/panel-data.ts';
import { watchView, type WatchView } from '../../src/report/views/watching.ts';
import { Banner } from '../controls/banner.tsx';
import { Button } from '../controls/button.tsx';
import { Link } from '../controls/link.tsx';
import { Step } from '../controls/step.tsx';
import { useNow } from '../state/use-now.ts';
import { useStore } from '../state/use-store.ts';

const WATCH: ActionButton = { title: 'Watch', command: 'flotsam.watch' };
const WATCH_AGAIN: ActionButton = { ...WATCH, title: 'Watch Again' };
const STOP: ActionButton = { title: 'Stop Watching', command: 'flotsam.stopWatching' };
const SIGN_IN: ActionButton = { title: 'Sign In', command: 'flotsam.signIn' };

export function useWatchView(target: TargetEntry | undefined): WatchView | undefined {
  const now = useNow(10 * SECOND);
  return target?.watch && watchView(target.watch, now);
}

export function useShownWatch(): WatchView | undefined {
  const { targets, targetId } = useStore().data;
  return useWatchView(targets?.find(({ id }) => id === targetId));
}

export function WatchButton({ watch }: { watch: WatchView | undefined }): VNode {
  const store = useStore();
  const isOn = watch !== undefined && watch.state !== 'ended';
  const button = isOn ? STOP : WATCH;
  return (
    <Button
      label={button.title}
      icon={isOn ? 'eye-closed' : 'eye'}
      appearance="icon"
      onClick={() => store.send({ type: 'press', button })}
    />
  );
}

/** Above every view, since a watch that cannot see makes any of them look quiet. */
export function WatchBanner({ target }: { target: TargetEntry | undefined }): VNode | null {
  const store = useStore();
  const watch = useWatchView(target);
  if (!watch?.problem) return null;
  const button = watch.state === 'ended' && target?.canWatch ? WATCH_AGAIN : watch.signedOut ? SIGN_IN : undefined;
  return (
    <Banner tone="error">
      <strong>{watch.problem}</strong> <Step step={watch.detail} />{' '}
      {button && <Link onClick={() => store.send({ type: 'press', button })}>{button.title}</Link>}
    </Banner>
  );
}
