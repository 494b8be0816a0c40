import type { VNode } from 'preact';
import { capitalised, formatNumber } from '../../src/common/text.ts';
import type { ScanHeader } from '../../src/protocol/panel-data.ts';
import { VERDICTS_BY_URGENCY } from '../../src/report/verdicts.ts';
import { Link } from '../controls/link.tsx';
import { Status } from '../controls/status.tsx';
import { VERDICT_LOOKS } from '../looks.ts';
import { useStore } from '../state/use-store.ts';

/** A row for each kind, since a cloud has more of those than a narrow panel has room for side by side. */
export function VerdictMatrix({ scan: { summary, kinds } }: { scan: ScanHeader }): VNode {
  const store = useStore();
  const rows = [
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
            {verdicts.map((verdict) => (
              <th key={verdict} scope="col">
                <Status look={VERDICT_LOOKS[verdict]} text={verdict} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ kind, title, verdicts: counts }) => (
            <tr key={kind}>
              <th scope="row">{title}</th>
              {verdicts.map((verdict) => (
                <td key={verdict}>
                  {counts[verdict] > 0 ? (
                    <Link
                      label={`${title}: ${formatNumber(counts[verdict])} ${verdict}`}
                      onClick={() => store.showResources({ verdict, kind })}
                    >
                      {formatNumber(counts[verdict])}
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
