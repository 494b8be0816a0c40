import type { Timeline } from '../lifecycle/diagnosis.ts';

export function isInRaceWindow(at: string, raceWindow: Timeline['raceWindow']): boolean {
  const time = Date.parse(at);
  return raceWindow !== undefined && time >= Date.parse(raceWindow.from) && time <= Date.parse(raceWindow.to);
}
