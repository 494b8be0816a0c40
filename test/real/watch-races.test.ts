// Both races under the built `flotsam watch`, on a real API server with its own garbage collector, and with no log.
import { expect, onTestFinished, test } from 'vitest';
import {
  addMachine,
  EC2_NODE_CLASS,
  launchTags,
  minutes,
  nodeClaim,
  registeredNode,
  tagList,
} from '../../src/sandbox/index.ts';
import { commandLine } from '../cli/support.ts';
import { emptySandbox } from '../support/session.ts';
import { azureLife, HEALTHY_ORDERS, launchRace, leaseRace, type Life } from './support/lives.ts';
import { startMoto } from './support/moto.ts';
import { clusterSteps } from './support/replay.ts';
import { findingsOf, startWatch, verbsOfWatcher, watchableCluster } from './support/watching.ts';

const [LAUNCH_RACE, LEASE_RACE] = ['launch-terminate-race', 'node-deleted-before-registered'];
const REGION = 'eu-west-1';
const ZONE = 'eu-west-1a';

/** The healthy orders go first, so that the watch has judged them by the time that it names the races. */
async function expectBothNamed(watch: Awaited<ReturnType<typeof startWatch>>, lifeOf: (claim: string) => Life) {
  const { cli, lines } = watch;
  await Promise.all(Object.entries(HEALTHY_ORDERS).map(([pool, play]) => play(lifeOf(`${pool}-aaaaa`), () => {})));
  const [launching, joining] = [lifeOf('launching-aaaaa'), lifeOf('joining-aaaaa')];

  await leaseRace(joining);
  await lines.proven(LEASE_RACE, joining.nodeName);
  await joining.terminateInstance();
  await joining.finalize();

  const providerID = await launchRace(launching);
  await launching.recordLaunch(providerID, 404);
  const { finding } = await lines.proven(LAUNCH_RACE, launching.claimName);
  expect(finding.summary).toContain(providerID.split('/').at(-1));

  const races = [`${LAUNCH_RACE} ${launching.claimName}`, `${LEASE_RACE} ${joining.nodeName}`];
  const proven = races.map((race) => `${race} proven`);
  await watch.stop();
  expect(lines.alarms).toEqual(races.map((race) => `finding ${race}`));
  expect(await watch.diagnose()).toEqual(proven);

  // Someone else, with no cluster, no cloud and no recording.
  const snapshot = cli.path('snapshot.json');
  expect((await cli.run(['snapshot', snapshot])).code).toBe(0);
  expect(findingsOf((await commandLine().json(['diagnose', '--from', snapshot])).document)).toEqual(proven);

  // It is the recording that proves them.
  const env = { FLOTSAM_STATE_DIR: cli.path('empty-state') };
  const unrecorded = findingsOf((await cli.json(['diagnose'], { env })).document);
  expect(unrecorded.filter((each) => proven.includes(each))).toEqual([]);
}

test('on Azure, with Resource Graph behind, the watch names both races and so do later diagnoses', async () => {
  const [sandbox, kubernetes] = await Promise.all([emptySandbox(), watchableCluster(['garbagecollector'])]);
  addMachine(sandbox, 'general-bound');
  await kubernetes.load(sandbox.cluster);
  sandbox.azure.graph.lagMs = minutes(10);

  const watch = await startWatch(kubernetes, sandbox.env);
  await expectBothNamed(watch, (claim) => azureLife(kubernetes, sandbox, claim));
  expect(await verbsOfWatcher(kubernetes)).toEqual(['get', 'list', 'watch']);
  expect(sandbox.azure.traffic.writes()).toEqual([]);
});

test('on AWS, where an instance does not name its claim, too', async () => {
  const [moto, kubernetes] = await Promise.all([startMoto(REGION), watchableCluster(['garbagecollector'])]);
  onTestFinished(() => moto.daemon.stop());
  const { ec2 } = moto;
  const { Vpc } = await ec2.createVpc({ CidrBlock: '10.0.0.0/16' });
  const { Subnet } = await ec2.createSubnet({ VpcId: Vpc?.VpcId, CidrBlock: '10.0.0.0/20', AvailabilityZone: ZONE });

  function lifeOf(claimName: string): Life {
    const nodeName = `${claimName}.${REGION}.compute.internal`;
    const Tags = tagList(launchTags({ cluster: 'prod', pool: claimName.replace(/-[^-]*$/, '') }));
    let id = '';
    return {
      ...clusterSteps(kubernetes, claimName, { nodeName, nodeClass: EC2_NODE_CLASS }),
      claimName,
      nodeName,
      async createInstance() {
        const { Instances } = await ec2.runInstances({
          ImageId: 'ami-12c6146b',
          MinCount: 1,
          MaxCount: 1,
          SubnetId: Subnet?.SubnetId,
          TagSpecifications: [{ ResourceType: 'instance', Tags }],
        });
        id = Instances?.[0]?.InstanceId ?? '';
        return `aws:///${ZONE}/${id}`;
      },
      terminateInstance: async () => void (await ec2.terminateInstances({ InstanceIds: [id] })),
    };
  }

  const bound = lifeOf('general-bound');
  const options = { providerID: await bound.createInstance(), nodeClass: EC2_NODE_CLASS, nodeName: bound.nodeName };
  const claim = nodeClaim(bound.claimName, options);
  await kubernetes.putBackdated(claim, registeredNode(bound.nodeName, claim));

  await expectBothNamed(await startWatch(kubernetes, moto.env), lifeOf);
});
