import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { counted, formatNumber } from '../../src/common/text.ts';
import { formatDuration, parseTime } from '../../src/common/time.ts';
import { Section } from '../controls/section.tsx';
import { formatTime } from '../format.ts';
import { useStore } from '../state/use-store.ts';
import { histogram } from './histogram.ts';

export function LeakChart(): VNode | null {
  const { resources, scan } = useStore().data;
  const scannedAt = parseTime(scan?.scannedAt);
  const chart = useMemo(() => {
    const orphans = resources?.filter(({ verdict }) => verdict === 'orphan') ?? [];
    const times = orphans.flatMap(({ createdAt }) => parseTime(createdAt) ?? []);
    if (times.length === 0 || scannedAt === undefined) return undefined;
    return { ...histogram(times, scannedAt), undated: orphans.length - times.length };
  }, [resources, scannedAt]);
  if (!chart) return null;

  const { buckets, bucketMs, undated } = chart;
  const peak = buckets.reduce((most, bucket) => (bucket.count > most.count ? bucket : most));
  const describe = ({ from, count }: typeof peak): string =>
    `${counted(count, 'orphan')} in the ${formatDuration(bucketMs)} from ${formatTime(from)}`;
  return (
    <Section title="When the orphans were created">
      <div class="chart" role="img" aria-label={`A bar chart. The most: ${describe(peak)}.`}>
        {buckets.map((bucket) => (
          <div key={bucket.from} title={describe(bucket)}>
            {bucket === peak && <span>{formatNumber(peak.count)}</span>}
            {bucket.count > 0 && <div style={{ height: `${(100 * bucket.count) / peak.count}%` }} />}
          </div>
        ))}
      </div>
      <div class="axis quiet small">
        <span>{formatDuration(buckets.length * bucketMs)} before</span>
        <span>this scan</span>
      </div>
      <p class="quiet small">
        The most: {describe(peak)}.{undated > 0 && ` Not shown: ${formatNumber(undated)} with no creation time.`}
      </p>
    </Section>
  );
}
