import type { Timeline } from '../../lifecycle/diagnosis.ts';
import { isInRaceWindow } from '../../report/race-window.ts';
import type { Page } from '../terminal/page.ts';
import type { TonedText } from '../terminal/text.ts';

type Lane = Timeline['events'][number]['lane'];

const LANE_TITLES: Record<Lane, string> = {
  claim: 'claim',
  instance: 'instance',
  nic: 'NIC',
  node: 'Node',
  lease: 'Lease',
};

/** Time runs down. Each lane has a line from its first event to its last. */
export function drawTimeline(page: Page, { claim, events, raceWindow }: Timeline): void {
  const [first] = events;
  if (!first) return;
  const lanes = Object.keys(LANE_TITLES).map((lane) => ({
    lane,
    from: events.findIndex((event) => event.lane === lane),
    to: events.findLastIndex((event) => event.lane === lane),
  }));
  const isOneDay = events.every(({ at }) => dayOf(at) === dayOf(first.at));

  page.gap();
  page.text(`Timeline of ${claim} (${isOneDay ? `${dayOf(first.at)}, ` : ''}UTC)`, { tone: 'bold' });
  page.table(
    {
      headings: ['', '', ...Object.values(LANE_TITLES)],
      minRemarkWidth: 20,
      repeatsRemarks: true,
      rows: events.map(({ at, lane: active, label }, index) => ({
        cells: [
          { text: isInRaceWindow(at, raceWindow) ? '!' : '', tone: 'red' },
          isOneDay ? timeOf(at) : `${dayOf(at).slice(5)} ${timeOf(at)}`,
          ...lanes.map(({ lane, from, to }): TonedText => {
            if (lane === active) return { text: '●', tone: isInRaceWindow(at, raceWindow) ? 'red' : 'cyan' };
            return { text: index > from && index < to ? '│' : '', tone: 'dim' };
          }),
        ],
        remark: label,
      })),
    },
    2,
  );
  if (raceWindow) page.text(`Race window: ${raceWindow.label}`, { indent: 2, label: { text: '!', tone: 'red' } });
}

function dayOf(isoTime: string): string {
  return isoTime.slice(0, 10);
}

function timeOf(isoTime: string): string {
  return isoTime.slice(11, 19);
}
