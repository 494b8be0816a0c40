import type { VNode } from 'preact';
import type { TargetEntry } from '../../src/protocol/panel-data.ts';
import { Button } from '../controls/button.tsx';
import { Empty } from '../controls/empty.tsx';
import { Loading } from '../controls/loading.tsx';
import { useStore } from '../state/use-store.ts';

/** What a view shows in place of a scan. */
export function NoScan({ target }: { target: TargetEntry | undefined }): VNode {
  const store = useStore();
  if (!target) {
    return (
      <Empty
        icon="plug"
        title="Nothing is connected"
        text="Flotsam reads a cluster and its cloud, and changes nothing until you confirm a delete."
      >
        <Button label="Connect to Cluster" appearance="primary" onClick={() => store.send({ type: 'connect' })} />
        <Button label="Open Demo" onClick={() => store.send({ type: 'openDemo' })} />
      </Empty>
    );
  }
  if (target.activity) return <Loading label={`${target.activity}…`} />;

  const scan = (): void => store.send({ type: target.isConnected ? 'scan' : 'reconnect' });
  if (target.error) {
    return (
      <Empty icon="error" tone="error" title={`Could not scan ${target.label}`} text={target.error}>
        <Button label="Try Again" appearance="primary" onClick={scan} />
      </Empty>
    );
  }
  return (
    <Empty
      icon="debug-disconnect"
      title={`${target.label} is not ${target.isConnected ? 'scanned' : 'connected'}`}
      text="Flotsam reads nothing until you ask."
    >
      <Button label={target.isConnected ? 'Scan' : 'Connect and Scan'} appearance="primary" onClick={scan} />
    </Empty>
  );
}
