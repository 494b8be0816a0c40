import type { VNode } from 'preact';
import { capitalised, formatNumber } from '../../src/common/text.ts';
import type { ScanHeader } from '../../src/protocol/panel-data.ts';
import { VERDICTS_BY_URGENCY } from '../../src/report/verdicts.ts';
import { Link } from '../controls/link.tsx';
import { Status } from '../controls/status.tsx';
import { VERDICT_LOOKS } from '../looks.ts';
import { useStore } from '../state/use-store.ts';

export function VerdictMatrix({ scan: { summary, kinds } }: { scan: ScanHeader }): VNode {
  const store = useStore();
  const columns = [
    ...kinds.flatMap(({ name, plural }) =>
      summary.kinds.filter(({ kind }) => kind === name).map((each) => ({ ...each, title: capitalised(plural) })),
    ),
    { kind: '', verdicts: summary.verdicts, title: 'All' },
  ];
  const verdicts = VERDICTS_BY_URGENCY.filter((verdict) => verdict === 'orphan' || summary.verdicts[verdict] > 0);
  return (
    <div class="section">
      <table class="matrix" aria-label="Counts by verdict and kind">
        <thead>
          <tr>
            <th scope="col">
              <h3>Verdicts</h3>
            </th>
            {columns.map(({ kind, title }) => (
              <th key={kind} scope="col">
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {verdicts.map((verdict) => (
            <tr key={verdict}>
              <th scope="row">
                <Status look={VERDICT_LOOKS[verdict]} text={verdict} />
              </th>
              {columns.map(({ kind, title, verdicts: { [verdict]: count } }) => (
                <td key={kind}>
                  {count > 0 ? (
                    <Link
                      label={`${title}: ${formatNumber(count)} ${verdict}`}
                      onClick={() => store.showResources({ verdict, kind })}
                    >
                      {formatNumber(count)}
                    </Link>
                  ) : (
                    <span class="quiet">–</span>
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
