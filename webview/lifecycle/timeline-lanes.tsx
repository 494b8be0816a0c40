import { Fragment, type VNode } from 'preact';
import { formatDuration, SECOND } from '../../src/common/time.ts';
import type { Timeline } from '../../src/lifecycle/diagnosis.ts';
import { isInRaceWindow } from '../../src/report/race-window.ts';
import { Section } from '../controls/section.tsx';
import { Status } from '../controls/status.tsx';
import { formatTime } from '../format.ts';
import { LANE_TITLES } from './lanes.ts';

const LANES = Object.entries(LANE_TITLES);

/** One row for each event, not a scale: a race lasts seconds, and what it leaves behind lasts days. */
export function TimelineLanes({ timeline: { claim, events, raceWindow } }: { timeline: Timeline }): VNode | null {
  const [first] = events;
  if (!first) return null;
  const raceStart = events.findIndex(({ at }) => raceWindow && Date.parse(at) >= Date.parse(raceWindow.from));

  return (
    <Section title="Timeline">
      <div class="timeline-frame">
        <table class="timeline" aria-label={`Timeline of ${claim}`}>
          <thead>
            <tr>
              <th scope="col" class="offset">
                Time
              </th>
              {LANES.map(([lane, title]) => (
                <th key={lane} scope="col" class="lane">
                  <span>{title}</span>
                </th>
              ))}
              <th scope="col">From {formatTime(first.at)}</th>
            </tr>
          </thead>
          <tbody>
            {events.map(({ at, lane, label, source }, index) => (
              <Fragment key={index}>
                {raceWindow && index === raceStart && (
                  <tr class="race race-label">
                    <td colSpan={LANES.length + 2}>
                      <Status look={{ icon: 'zap', tone: 'warning' }} text={`Race window: ${raceWindow.label}`} />
                    </td>
                  </tr>
                )}
                <tr class={isInRaceWindow(at, raceWindow) ? 'race' : undefined}>
                  <td class="quiet offset" title={at}>
                    +{formatOffset(Date.parse(at) - Date.parse(first.at))}
                  </td>
                  {LANES.map(([each, title]) => (
                    <td key={each} class={`lane lane-${each}`}>
                      {each === lane && <span class="dot" role="img" aria-label={title} />}
                    </td>
                  ))}
                  <td>
                    {label}
                    <div class="quiet small clip" title={source}>
                      {source}
                    </div>
                  </td>
                </tr>
              </Fragment>
            ))}
          </tbody>
        </table>
      </div>
    </Section>
  );
}

/** Seconds are kept for as long as a race could last. */
function formatOffset(ms: number): string {
  return ms < 1000 * SECOND ? `${Number((ms / SECOND).toFixed(ms < 10 * SECOND ? 1 : 0))} s` : formatDuration(ms);
}
