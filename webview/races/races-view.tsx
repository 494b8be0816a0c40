import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { counted } from '../../src/common/text.ts';
import { Empty } from '../controls/empty.tsx';
import { Loading } from '../controls/loading.tsx';
import { Segments } from '../controls/segments.tsx';
import { useDiagnosis } from '../state/use-diagnosis.ts';
import { useStore } from '../state/use-store.ts';
import { SwitchList } from './switch-list.tsx';
import { Trace } from './trace.tsx';

export function RacesView(): VNode {
  const store = useStore();
  const { exploration, diagnosis } = store.data;
  useDiagnosis();
  const switches = { ...diagnosis?.versions.fixes, ...store.choices.switches };
  useEffect(() => store.send({ type: 'explore', switches }), [store, JSON.stringify(switches)]);
  if (!exploration) return <Loading label="Exploring the model…" />;

  const { leaks, states } = exploration;
  const leak = leaks.find(({ code }) => code === store.choices.leak) ?? leaks[0];
  const searched = `Every order of events was tried, in ${counted(states, 'state')} of a model of one NodeClaim.`;
  return (
    <div class="scroll">
      <div class="races">
        <SwitchList switchInfo={exploration.switchInfo} switches={switches} />
        {leak ? (
          <section class="section">
            <h3>What can go wrong</h3>
            <Segments
              label="What can go wrong"
              value={leak.code}
              options={leaks.map(({ code, title }) => [code, title])}
              onChange={(code) => store.choose({ leak: code, step: 0 })}
            />
            <Trace title={leak.title} trace={leak.trace} />
            <p class="quiet small">{searched} This is the shortest way there.</p>
          </section>
        ) : (
          <Empty icon="pass" tone="good" title="Nothing leaks" text={searched} />
        )}
      </div>
    </div>
  );
}
