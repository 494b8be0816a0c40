import { Fragment, type VNode } from 'preact';
import { after, type NextStep } from '../../src/common/next-step.ts';
import { formatNumber } from '../../src/common/text.ts';
import type { NetworkReport } from '../../src/engine/model/network.ts';
import type { PlanHeader, PlanRow } from '../../src/protocol/panel-plan.ts';
import { isForecast, remainingHolders } from '../../src/protocol/plan-summary.ts';
import { plainText } from '../../src/report/escape.ts';
import { forEditor } from '../../src/report/next-steps.ts';
import { networkView } from '../../src/report/views/teardown.ts';
import { Banner } from '../controls/banner.tsx';
import { Step } from '../controls/step.tsx';
import { useStore } from '../state/use-store.ts';

/** A shared network can hold thousands. */
const MOST_ROWS = 200;

interface Props {
  network: NetworkReport;
  plan: PlanHeader;
  /** The planned rows. */
  rows: readonly PlanRow[];
}

/** One click selects its command whole. */
function Whose({ step }: { step: NextStep }): VNode {
  const { text, command } = forEditor(step, useStore().data.scan?.aim);
  return (
    <>
      {plainText(text)}
      {command && <pre class="command">{plainText(command)}</pre>}
    </>
  );
}

/** What else holds a retired cluster's network. */
export function NetworkHolders({ network, plan, rows }: Props): VNode {
  const { sections, notExamined, errors } = networkView(remainingHolders(network, plan, rows), isForecast(plan.phase));
  return (
    <section class="network-holders" aria-label={`What holds the ${network.noun}`} tabIndex={0}>
      {sections.map(({ headline, holders }) => (
        <Fragment key={headline}>
          <h3>{headline}</h3>
          {holders.length > 0 && (
            <table>
              <tbody>
                {holders.slice(0, MOST_ROWS).map(({ id, type, name, whose, fix }) => (
                  <tr key={id}>
                    <td class="quiet">{type}</td>
                    <th scope="row">{name}</th>
                    <td>
                      <Whose step={after(whose, fix)} />
                    </td>
                  </tr>
                ))}
              </tbody>
            </table>
          )}
          {holders.length > MOST_ROWS && (
            <p>And {formatNumber(holders.length - MOST_ROWS)} more, which an export lists.</p>
          )}
        </Fragment>
      ))}
      {notExamined && <p class="quiet small">{notExamined}</p>}
      {errors.map(({ problem, fix }) => (
        <Banner key={problem} tone="error">
          <Step step={after(problem, fix)} />
        </Banner>
      ))}
    </section>
  );
}
