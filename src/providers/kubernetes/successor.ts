// A cluster that was restored from a retired one may have taken over its disks, addresses and load balancers.

import { groupBy } from '../../common/collections.ts';
import { describeObject, idKey } from '../../common/ids.ts';
import { ipBlockKey } from '../../common/ip.ts';
import { lastSegment } from '../../common/text.ts';
import type { Facts, Question } from '../../engine/model/facts.ts';
import type { Kind } from '../../engine/model/kind.ts';
import type { Resource } from '../../engine/model/resource.ts';
import { gapOf, seenItems } from '../../engine/model/source.ts';
import { clear, objection, type Check } from '../../engine/model/verdict.ts';
import { requestedAddresses, servedAddresses } from './load-balancers.ts';
import type { KubeSource } from './object.ts';
import {
  gateways,
  ingresses,
  persistentVolumes,
  services,
  type Gateway,
  type Ingress,
  type PersistentVolume,
  type Service,
} from './sources.ts';

/** The live cluster that the user's context reaches, beside a retired one. */
export const SUCCESSOR_SIDE = 'context';

type User = PersistentVolume | Service | Ingress | Gateway;

const QUESTIONS = [persistentVolumes, services, ingresses, gateways].map(
  (source): Question & { source: KubeSource } => ({
    source: { ...source, name: `${SUCCESSOR_SIDE}-${source.name}`, side: SUCCESSOR_SIDE },
    by: 'list',
    value: '',
  }),
);

/** The kind, with a veto for whatever that cluster names and could not be made again. It proves nothing an orphan. */
export function withSuccessorsVeto(kind: Kind, contextName: string): Kind {
  return {
    ...kind,
    judge(item, context) {
      const assessment = kind.judge(item, context);
      const resource = kind.describe(item, context.target);
      if (!resource || !(resource.isIrreplaceable === true || kind.holdsData)) return assessment;
      return {
        ...assessment,
        checks: [...assessment.checks, ...checkSuccessor(resource, contextName, context.facts)],
        questions: [...(assessment.questions ?? []), ...QUESTIONS],
      };
    },
  };
}

function checkSuccessor({ name, otherNames = [] }: Resource, contextName: string, facts: Facts): Check[] {
  if (!QUESTIONS.every((question) => facts.answerTo(question))) return [];
  const heading = { check: 'Live cluster', source: SUCCESSOR_SIDE };
  // Of its other names, only an address or a host name is its own and not its owner's.
  const names = [name, ...otherNames.flatMap((each) => (each && /[.:]/.test(each) ? each : []))];
  const users = facts.derive(usersByName);
  const [user] = names.flatMap((each) => users.get(idKey(ipBlockKey(each))) ?? []);
  if (user) return [{ ...heading, ...objection('in-use', `${user.title} of context ${contextName} uses it.`) }];

  // The context may be any cluster, in which the user need have no rights.
  const unread = QUESTIONS.filter((question) => gapOf(facts.answerTo(question) ?? { status: 'absent' }));
  const found =
    unread.length > 0
      ? `Not checked: context ${contextName} did not list its ${unread.map(({ source }) => source.type.plural).join(', ')}.`
      : `No PersistentVolume, Service, Ingress or Gateway of context ${contextName} names it.`;
  return [{ ...heading, ...clear(found) }];
}

function usersByName(facts: Facts): ReadonlyMap<string, readonly { title: string }[]> {
  const users = QUESTIONS.flatMap((question) =>
    (seenItems(facts.answerTo(question) ?? { status: 'absent' }) as readonly User[]).map((user) => ({
      title: describeObject({ kind: question.source.type.kind, ...user.metadata }),
      names:
        question.source.type === persistentVolumes.type
          ? disksOf(user as PersistentVolume)
          : addressesOf(user as Service),
    })),
  );
  return groupBy(users, ({ names }) => names.map((name) => name && idKey(lastSegment(ipBlockKey(name)))));
}

function disksOf({ spec }: PersistentVolume): (string | undefined)[] {
  return [spec.csi?.volumeHandle, spec.awsElasticBlockStore?.volumeID, spec.gcePersistentDisk?.pdName];
}

function addressesOf(object: Service | Ingress | Gateway): (string | undefined)[] {
  return [...servedAddresses(object), ...requestedAddresses(object)];
}
