import { counted } from '../../common/text.ts';
import type { Exploration, TraceStep } from '../../lifecycle/diagnosis.ts';
import { flagOf } from '../../report/next-steps.ts';
import type { Page } from '../terminal/page.ts';

export function drawRaces(page: Page, { switches, switchInfo, states, leaks }: Exploration): void {
  page.text('Every interleaving of one NodeClaim, its instance, Node and Lease', { tone: 'bold' });
  page.table(
    {
      headings: ['', ''],
      minRemarkWidth: 30,
      rows: switchInfo.map(({ name, description }) => ({
        cells: [switches[name] ? { text: 'on', tone: 'green' } : { text: 'off', tone: 'dim' }, flagOf(name)],
        remark: description,
      })),
    },
    2,
  );

  for (const { code, title, trace } of leaks) {
    page.gap();
    page.text(`${title} in ${counted(trace.length, 'step')} (${code})`, { tone: 'red' });
    for (const [index, step] of trace.entries()) {
      page.text(`${step.actor} ${step.action}`, {
        indent: 2,
        label: { text: `${index + 1}.`.padStart(3), tone: 'dim' },
      });
    }
    const end = trace.at(-1);
    if (end) page.text(`Now: ${describeState(end)}.`, { indent: 2, tone: 'bold' });
  }

  page.gap();
  const explored = `Explored all ${counted(states, 'state')}`;
  if (leaks.length === 0) page.text(`${explored}: nothing leaks.`, { tone: 'green' });
  else page.text(`${explored}: ${counted(leaks.length, 'way')} to go wrong. Each trace is a shortest one.`);
}

function describeState({ after }: TraceStep): string {
  return `claim ${after.claim}; instance ${after.instance}; Node ${after.node}; Lease ${after.lease}`;
}
