import type { Destination } from '../../protocol/panel.ts';
import { nameToAsk } from '../../report/views/chain.ts';
import { causesById } from '../cause-ids.ts';
import type { PanelLocation } from '../panel-requests.ts';
import type { TargetState } from '../targets.ts';
import { findingsById } from './rows.ts';

/** A command's request, in the ids that the page knows. */
export function destinationOf(location: PanelLocation, target: TargetState | undefined): Destination {
  switch (location.view) {
    case 'resources':
      return location.alike === undefined
        ? { view: 'resources', resourceId: location.id }
        : { view: 'resources', resourceId: location.alike, among: filtersFor(location.alike, target) };
    case 'lifecycle': {
      const { finding, claim, cause } = location;
      const [ofFinding] =
        [...findingsById(target?.diagnosis?.findings ?? [])].find(([, { code, object, timeline }]) =>
          finding
            ? code === finding.code && nameToAsk(object) === nameToAsk(finding.object)
            : claim !== undefined && timeline === claim,
        ) ?? [];
      // A code can have several incidents, and a diagnosis may have given these resources a better one.
      const member = cause?.resourceIds[0] ?? cause?.inGraceIds?.[0];
      const [ofCause] =
        [...causesById(target?.causes ?? [])].find(
          ([, { resourceIds, inGraceIds }]) => member && (resourceIds.includes(member) || inGraceIds?.includes(member)),
        ) ?? [];
      return { view: 'lifecycle', findingId: ofFinding ?? ofCause ?? claim };
    }
    default:
      return { view: location.view };
  }
}

/** A cause's filter leaves out what is still in its grace, so that goes by its kind and verdict. */
function filtersFor(resourceId: string, target: TargetState | undefined): Destination['among'] {
  const [cause] =
    [...causesById(target?.causes ?? [])].find(([, { resourceIds }]) => resourceIds.includes(resourceId)) ?? [];
  const { kind, verdict } = target?.scan?.resources.find(({ id }) => id === resourceId) ?? {};
  return cause ? { cause } : kind === undefined ? undefined : { kind, verdict };
}
