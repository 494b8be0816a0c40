import type { VNode } from 'preact';
import { sentenceOf } from '../../src/common/next-step.ts';
import { joined } from '../../src/common/text.ts';
import type { Coverage } from '../../src/engine/scan/coverage.ts';
import type { ScanHeader } from '../../src/protocol/panel-data.ts';
import { examinedNouns, groupUnexamined } from '../../src/report/coverage.ts';
import { Facts } from '../controls/facts.tsx';
import { Step } from '../controls/step.tsx';

export function CoverageFacts({ coverage, kinds }: Pick<ScanHeader, 'kinds'> & { coverage: Coverage }): VNode {
  const { gaps, others } = groupUnexamined(coverage);
  const causes = others.map(({ what, why }) => (
    <div key={sentenceOf(why)} class="unexamined">
      {what}
      <div class="quiet small">
        <Step step={why} />
      </div>
    </div>
  ));
  return (
    <Facts
      facts={[
        ['Examined', joined(examinedNouns(coverage, kinds)) || 'nothing'],
        ['Not in full', gaps || undefined],
        ['Not examined', causes.length > 0 ? causes : undefined],
      ]}
    />
  );
}
