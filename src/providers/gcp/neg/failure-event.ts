import type { Write } from '../../../engine/model/kind.ts';
import { READ_STAGE } from '../../../engine/model/source.ts';
import { isoTime } from '../../../common/time.ts';
import type { KubeType } from '../../kubernetes/object.ts';
import { createObject } from '../../kubernetes/writes.ts';
import { svcnegs, type Svcneg } from './cluster-sources.ts';

const EVENTS: KubeType = {
  kind: 'Event',
  group: '',
  versions: ['v1'],
  plural: 'events',
  stage: READ_STAGE.clusterRecord,
};
/** The controller's own reason, so that alerts on it see these too. */
const REASON = 'NegCRError';
const MAX_MESSAGE_LENGTH = 1024;

/** A Warning that `kubectl describe svcneg` shows. */
export function failureEvent({ metadata }: Svcneg, message: string, now: number): Write {
  const { name, namespace = 'default', uid } = metadata;
  const { kind, group, versions } = svcnegs.type;
  const event = {
    apiVersion: 'v1',
    kind: EVENTS.kind,
    metadata: { generateName: `${name}-`, namespace },
    involvedObject: { apiVersion: `${group}/${versions[0]}`, kind, namespace, name, uid },
    type: 'Warning',
    reason: REASON,
    message: message.slice(0, MAX_MESSAGE_LENGTH),
    source: { component: 'flotsam' },
    firstTimestamp: isoTime(now),
    lastTimestamp: isoTime(now),
    count: 1,
  };
  return createObject(EVENTS, namespace, event, `Record a Warning Event on ${name}`);
}
