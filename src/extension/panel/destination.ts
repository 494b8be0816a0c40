import type { Destination } from '../../protocol/panel.ts';
import type { PanelLocation } from '../panel-requests.ts';
import type { TargetState } from '../targets.ts';
import { causesById, findingsById } from './rows.ts';

/** A command's request, in the ids that the page knows. */
export function destinationOf(location: PanelLocation, target: TargetState | undefined): Destination {
  switch (location.view) {
    case 'resources':
      return { view: 'resources', resourceId: location.id };
    case 'lifecycle': {
      const { finding, claim, cause } = location;
      const [ofFinding] =
        [...findingsById(target?.diagnosis?.findings ?? [])].find(([, { code, object, timeline }]) =>
          finding ? code === finding.code && object.name === finding.name : claim !== undefined && timeline === claim,
        ) ?? [];
      const [ofCause] = [...causesById(target?.causes ?? [])].find(([, { code }]) => code === cause) ?? [];
      return { view: 'lifecycle', findingId: ofFinding ?? ofCause ?? claim };
    }
    default:
      return { view: location.view };
  }
}
