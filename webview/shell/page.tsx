import type { VNode } from 'preact';
import type { View } from '../../src/protocol/panel.ts';
import { Banner } from '../controls/banner.tsx';
import { Loading } from '../controls/loading.tsx';
import { Tabs } from '../controls/tabs.tsx';
import { HistoryView } from '../history/history-view.tsx';
import { LifecycleView } from '../lifecycle/lifecycle-view.tsx';
import { OverviewView } from '../overview/overview-view.tsx';
import { PlanView } from '../plan/plan-view.tsx';
import { RacesView } from '../races/races-view.tsx';
import { ResourcesView } from '../resources/resources-view.tsx';
import { useStore } from '../state/use-store.ts';
import { Header } from './header.tsx';
import { NoScan } from './no-scan.tsx';
import { WatchBanner } from './watch-status.tsx';

export function Page(): VNode {
  const store = useStore();
  const { data, choices } = store;
  const target = data.targets?.find(({ id }) => id === data.targetId);

  const content = (view: View): VNode => {
    if (data.targetId === undefined) return <Loading label="Loading…" />;
    if (view === 'history') return <HistoryView target={target} />;
    if (view === 'races') return <RacesView />;
    if (!data.scan) return <NoScan target={target} />;
    const Scanned = { overview: OverviewView, resources: ResourcesView, plan: PlanView, lifecycle: LifecycleView }[
      view
    ];
    return <Scanned scan={data.scan} />;
  };

  return (
    <main>
      <Header target={target} />
      {store.isOutOfStep && (
        <Banner tone="error">
          The panel could not read a message from Flotsam, so it may be out of date. Close it and open it again.
        </Banner>
      )}
      {data.scan && target?.error && (
        <Banner tone="error">
          <strong>What is shown is from an earlier scan.</strong> {target.error}
        </Banner>
      )}
      <WatchBanner target={target} />
      <Tabs<View>
        tabs={[
          { id: 'overview', title: 'Overview' },
          { id: 'resources', title: 'Resources' },
          { id: 'plan', title: 'Dry Run' },
          { id: 'lifecycle', title: 'Lifecycle', count: data.findings?.length },
          { id: 'races', title: 'Races' },
          { id: 'history', title: 'History' },
        ]}
        active={choices.view}
        onChange={(view) => store.choose({ view })}
      >
        <div class="view" key={data.targetId}>
          {content(choices.view)}
        </div>
      </Tabs>
    </main>
  );
}
