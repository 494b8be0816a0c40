import { ReadingBuilder } from '../../../engine/model/parse.ts';
import { gapOf, seenItems } from '../../../engine/model/source.ts';
import { errorOfGap } from '../../../net/http.ts';
import type { CloudConnection, CloudRequest } from '../../cloud.ts';
import { namesOn } from '../binding.ts';
import { AWS_SIDE, type Ec2Descriptor } from '../descriptors/descriptor.ts';
import { enis } from '../descriptors/eni.ts';
import { instances } from '../descriptors/instance.ts';
import { instanceIdOf, UNKNOWN_ACCOUNT } from '../scope.ts';
import { checkAccess } from './access.ts';
import { AwsGateway } from './aws-gateway.ts';
import { AwsConnection } from './connection.ts';
import type { SignedIn } from './credentials.ts';
import { Ec2 } from './ec2.ts';
import { checkElbAccess } from './elb-access.ts';
import { ElbGateway } from './elb-gateway.ts';
import { Elb } from './elb.ts';
import { Ec2Gateway } from './gateway.ts';
import { listByIds } from './reader.ts';
import { readSubnets } from './subnets.ts';

const SMALLEST_PAGE = 5;
const KEY_CHARACTERS_SHOWN = 4;

/** Reads the cluster's own instances, which name the account. If that fails, the first scan says why. */
export async function connectAws(region: string, request: CloudRequest): Promise<CloudConnection> {
  const { clock, providerIds, options, signal } = request;
  const connection = await AwsConnection.open(region, request);
  const ec2 = new Ec2(connection);
  const elb = new Elb(connection, clock);

  const ids = [...new Set(providerIds.flatMap((providerId) => instanceIdOf(providerId) ?? []))];
  const reading = await listByIds(ec2, instances, ids, signal);
  const own = seenItems(reading);
  const ownClusterNames = namesOn(own.filter((instance) => !instance.isGone));
  const { retiredCluster } = options;

  // Without the names, the connected cluster itself could be declared retired.
  const gap = retiredCluster === undefined ? undefined : gapOf(reading);
  if (gap) {
    connection.close();
    throw errorOfGap(AWS_SIDE, gap);
  }

  const account =
    retiredCluster === undefined ? own.map(({ account }) => account).find(Boolean) : await accountOfRegion(ec2, signal);
  const names = retiredCluster === undefined ? ownClusterNames : [retiredCluster];
  const gateway = new AwsGateway(new Ec2Gateway(ec2, clock), new ElbGateway(elb, clock));
  return {
    scope: { side: AWS_SIDE, account: account ?? UNKNOWN_ACCOUNT, group: region },
    gateway,
    ownClusterNames,
    identity: () =>
      connection.credentials.fresh().then(
        (signedIn) => describeHolder(signedIn, account),
        () => undefined,
      ),
    checkAccess: (kinds, accessSignal) =>
      Promise.all([
        checkAccess(ec2, names, kinds, accessSignal),
        checkElbAccess(elb, account, kinds, accessSignal),
      ]).then((checks) => checks.flat()),
    readSubnets: (scan, subnetSignal) => readSubnets(gateway, scan, subnetSignal),
    forgetFailures: () => connection.forgetFailures(),
    close: () => connection.close(),
  };
}

/** A retired cluster has no instances to go by, so the account is that of the keys, or of whatever they see. */
async function accountOfRegion(ec2: Ec2, signal?: AbortSignal): Promise<string | undefined> {
  const ownerOfAny = async (source: Ec2Descriptor): Promise<string | undefined> => {
    const page = await ec2.describe(source, { MaxResults: SMALLEST_PAGE }, signal).catch(() => ({ items: [] }));
    return new ReadingBuilder(source)
      .add(page.items)
      .items.map(({ account }) => account)
      .find(Boolean);
  };
  return (await ownerOfAny(instances)) ?? ec2.connection.credentials.held?.keys.accountId ?? (await ownerOfAny(enis));
}

function describeHolder({ name, keys }: SignedIn, seenAccount: string | undefined): string {
  const account = keys.accountId ?? seenAccount;
  const key = `access key ending ${keys.accessKeyId.slice(-KEY_CHARACTERS_SHOWN)}`;
  return `${name} (${key})${account ? ` in account ${account}` : ''}`;
}
