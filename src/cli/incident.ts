import type { Context } from './context.ts';

/** Plays the demo's incident, and says on stderr when it begins and ends. */
export async function playIncident(
  terminal: Context['terminal'],
  demo: { playIncident(signal: AbortSignal): Promise<unknown> },
  signal: AbortSignal,
): Promise<void> {
  terminal.tell((page) =>
    page.text('The demo now plays an incident, for two minutes: healthy churn, failed creates and both races.'),
  );
  await demo.playIncident(signal);
  if (!signal.aborted) terminal.tell((page) => page.text('The incident is over. The demo goes on until Ctrl-C.'));
}
