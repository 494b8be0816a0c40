import * as vscode from 'vscode';
import type { WatchIncident } from '../protocol/watch.ts';
import { plainText } from '../report/escape.ts';
import { titleOf } from '../report/wording.ts';
import { showFailure, withoutLinks } from './failures.ts';
import type { Services } from './services.ts';

/** Raises one notification for each incident that a watch reports, and one if the watch itself fails. */
export function reportIncidents(services: Services): vscode.Disposable {
  const { targets } = services;
  return vscode.Disposable.from(
    targets.watches.onIncident(({ targetId, incident }) => {
      announce(services, targetId, incident).catch((error: unknown) => showFailure(error, services));
    }),
    targets.watches.onFailure(({ targetId, error }) =>
      showFailure(error, services, `The watch of ${titleOf(targets.get(targetId))} has ended`),
    ),
  );
}

function buttonOf(incident: WatchIncident): string {
  if (incident.type === 'finding') return incident.claim ? 'Show Timeline' : 'Show Finding';
  return incident.type === 'leak' ? 'Show Resources' : 'Show Subnets';
}

async function announce({ targets, panel, log }: Services, targetId: string, incident: WatchIncident): Promise<void> {
  const message = plainText(`${titleOf(targets.get(targetId))}: ${incident.summary}`);
  log.warn(message);
  if (!(await vscode.window.showWarningMessage(withoutLinks(message), buttonOf(incident)))) return;

  const { seen } = targets.get(targetId);
  if (incident.type === 'subnet') {
    panel.open({ view: 'overview', targetId });
    return;
  }
  if (incident.type === 'leak') {
    panel.open({ view: 'resources', targetId, alike: incident.resourceId });
    return;
  }
  const { finding, claim } = incident;
  // It may have healed since. The recording still has its timeline.
  if (claim !== undefined && !seen?.diagnosis.timelines.some((timeline) => timeline.claim === claim)) {
    await vscode.commands.executeCommand('flotsam.showTimeline', { targetId, claim });
    return;
  }
  targets.watches.show(targetId, true);
  panel.open({ view: 'lifecycle', targetId, finding, claim });
}
