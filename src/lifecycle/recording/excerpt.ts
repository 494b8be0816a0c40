import { earlyDeletions, raceTransitions } from './races.ts';
import type { Recording, StoredRecording } from './recording.ts';

/** Every race, and the stories of these claims and Nodes. Nothing if no watch has left anything. */
export function excerptOf(recording: Recording, names: ReadonlySet<string>): StoredRecording | undefined {
  if (!recording.report()) return undefined;
  for (const transition of raceTransitions(recording)) recording.keep(transition);
  // Its Lease may have come after the watch.
  for (const { claim, gone } of earlyDeletions(recording)) if (names.has(gone.name)) recording.keep(claim[0]);
  const { claims, nodes, periods, problems } = recording;
  const transitions = [claims, nodes].flatMap((stories) =>
    stories.names().flatMap((name) => (stories.isKept(name) || names.has(name) ? stories.of(name) : [])),
  );
  return { periods, problems, races: [], transitions };
}
