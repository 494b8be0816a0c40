import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { awaitedClaims } from '../../src/lifecycle/recording/instances.ts';
import { launchRaces } from '../../src/lifecycle/recording/races.ts';
import { nodeClaims, nodes } from '../../src/providers/kubernetes/sources.ts';
import {
  addLeakedInstance,
  addLeakedNic,
  addLeakedVm,
  azureProviderId,
  eksMachine,
  hours,
  lease,
  minutes,
  node,
  nodeClaim,
  seconds,
} from '../../src/sandbox/index.ts';
import { karpenterInstallation, logLine } from '../../src/sandbox/scenarios/lifecycle-builders.ts';
import { scratchFolder } from '../support/session.ts';
import { changed, deletedAgo, FINALIZER } from '../lifecycle/support.ts';
import {
  brief,
  inState,
  loseClaim,
  NEW,
  playLeaseRace,
  recorded,
  recorderOn,
  unique,
  unregistered,
  type Recorded,
} from './support.ts';

function ordersOf<T>(items: readonly T[]): T[][] {
  if (items.length === 0) return [[]];
  return items.flatMap((first) => ordersOf(items.filter((item) => item !== first)).map((rest) => [first, ...rest]));
}

describe('a Node that is deleted before it has registered', () => {
  test('is proven in whichever order the streams arrive', async () => {
    const watch = await recorded();
    const orders = ordersOf(['claim', 'node', 'lease'] as const);
    for (const [index, order] of orders.entries()) {
      const { claim, node, owned, ownerless } = unregistered(`general-${index}`);
      const streams = {
        claim: () => [watch.put(claim), watch.remove(claim)],
        node: () => [watch.put(node), watch.remove(node)],
        lease: () => [watch.put(owned), watch.remove(owned), watch.put(ownerless)],
      };
      for (const stream of order) {
        streams[stream]();
        await new Promise((resolve) => setTimeout(resolve, 2));
      }
    }
    const races = await watch.races();
    expect(brief(races)).toEqual(orders.map((_, index) => `aks-general-${index} proven`));
    expect(races[0]?.cause).toMatch(/^Before Karpenter v1.1.*A watch cannot show who deleted the Node/);
  });

  test('is not blamed on the finalization of a release that has the fix', async () => {
    const watch = await recorded();
    watch.sandbox.cluster.put(...karpenterInstallation('1.8.0'));
    playLeaseRace(watch);
    expect((await watch.races())[0]?.cause).toContain('finalizes a claim without deleting such a Node');
    expect(JSON.stringify((await watch.races())[0]?.remedy)).not.toContain('Karpenter');
  });

  test('has a timeline under the name of its claim, which is gone', async () => {
    const watch = await recorded();
    const { name } = playLeaseRace(watch);
    await watch.recorder.close();
    const { timelines, findings } = await watch.session.diagnose({ subject: 'general-lease' });
    expect(brief(findings)).toEqual([`${name} proven`]);
    expect(timelines[0]?.raceWindow?.label).toBe('The kubelet outlives its Node');
    expect(timelines[0]?.events.map(({ label }) => label)).toEqual(
      expect.arrayContaining([
        'The Node was removed, and no termination finalizer held it',
        'The claim was removed, launched and not Registered',
        'The Lease was created, with no owner',
      ]),
    );
  });

  test('is not blamed on Karpenter while its claim, which was only listed, is not being deleted', async () => {
    const watch = await recorded();
    const { claim, node, ownerless, name } = unregistered('general-stays');
    watch.sandbox.cluster.put(claim);
    watch.recorder.listed(nodeClaims, [nodeClaims.parse(claim)], Date.now());
    watch.remove(node);
    watch.put(ownerless);
    const races = await watch.races();
    expect(brief(races)).toEqual([`${name} proven`]);
    expect(races[0]?.cause).toContain('this need not be Karpenter’s doing');
    expect(JSON.stringify(races[0]?.remedy)).toContain(
      'Upgrade to kubelets of 1.29 or later. Until then, stop a machine',
    );
  });

  test.each([
    [1, true],
    [30, false],
  ])('with a claim that goes %i s after it, an upgrade of Karpenter is the remedy: %s', async (laterS, isRemedy) => {
    const watch = await recorded();
    const { claim, node, ownerless } = unregistered('general-after');
    watch.remove(node, { at: Date.now() - seconds(laterS) });
    watch.put(ownerless);
    watch.remove(claim);
    expect(JSON.stringify((await watch.races())[0]?.remedy).includes('Karpenter')).toBe(isRemedy);
  });

  test('is taken back to likely by a gap of Nodes that is noticed afterwards', async () => {
    const watch = await recorded();
    const { name } = playLeaseRace(watch);
    await watch.recorder.close();
    const next = await recorderOn(watch.sandbox, watch.session);
    next.recorder.onGap({ source: 'nodes', since: new Date(0).toISOString(), error: 'Silent.', fix: 'Wait.' });
    await next.recorder.close();
    expect(brief(await watch.races())).toEqual([`${name} likely`]);
  });

  test('is likely if the watch stops before the Nodes’ stream has shown that no Node followed', async () => {
    const watch = await recorded();
    watch.recorder.onFresh(nodes, Date.now());
    await new Promise((resolve) => setTimeout(resolve, 2));
    const { name } = playLeaseRace(watch);
    expect(brief(await watch.races())).toEqual([`${name} likely`]);
  });

  test.each(['node', 'claim', 'ownerless'] as const)('is only likely if the %s changed in a gap', async (unseen) => {
    const watch = await recorded();
    const machine = unregistered('general-gap');
    const how = (which: typeof unseen) => ({ isWitnessed: which !== unseen });
    for (const object of [machine.claim, machine.node]) watch.put(object);
    watch.remove(machine.node, how('node'));
    watch.remove(machine.claim, how('claim'));
    watch.put(machine.ownerless, how('ownerless'));
    expect(brief(await watch.races())).toEqual([`${machine.name} likely`]);
  });

  test('is only possible if it and its claim both went in a gap', async () => {
    const watch = await recorded();
    const { claim, node, ownerless, name } = unregistered('general-gap');
    for (const object of [claim, node]) watch.remove(object, { isWitnessed: false });
    watch.put(ownerless, { isWitnessed: false });
    expect(brief(await watch.races())).toEqual([`${name} possible`]);
  });

  test('is likely if its Lease came after the watch had stopped', async () => {
    const watch = await recorded();
    const { claim, node, name } = unregistered('general-late');
    for (const object of [claim, node]) watch.remove(object, { at: Date.now() - minutes(20) });
    watch.sandbox.cluster.put(lease(name, { ageMs: minutes(20) - seconds(10) }));
    expect(brief(await watch.races())).toEqual([`${name} likely`]);
  });

  type Play = (watch: Recorded, machine: ReturnType<typeof unregistered>) => void;
  const lookAlikes: Record<string, Play> = {
    'the fixed order, with no Lease made again'({ put, remove }, { claim, node, owned }) {
      for (const object of [claim, node, owned]) put(object);
      for (const object of [claim, node, owned]) remove(object);
    },
    'a Lease that has yet to be collected'({ put, remove }, { claim, node, owned }) {
      for (const object of [claim, node]) put(object);
      remove(node);
      put(owned);
    },
    'a registered Node that was deleted by hand'({ put, remove }, { claim, node, ownerless, providerID }) {
      for (const object of [claim, node]) put(object);
      remove(node);
      put(ownerless);
      // Its stream is behind.
      put(inState(claim, nodeClaim('general-alike', { ...NEW, providerID })));
    },
    'a Node that its finalizer held'({ put, remove }, { claim, node, ownerless }) {
      put(claim);
      remove(changed(node, { metadata: { finalizers: [FINALIZER] } }));
      put(ownerless);
    },
    'a Node that is not Karpenter’s'({ put, remove }, { node, ownerless }) {
      put(unregistered('general-other').claim);
      remove(node);
      put(ownerless);
    },
    'a first Lease from just before its Node'({ put, remove }, { claim, node, ownerless }) {
      put(claim);
      put(ownerless, { at: Date.now() - 100 });
      put(node);
      remove(node);
    },
    'a first Lease that its Node adopts, on a stream that is behind'({ put, remove }, machine) {
      put(machine.claim);
      remove(machine.node);
      put(machine.ownerless);
      put(changed(machine.ownerless, { metadata: { ownerReferences: [{ kind: 'Node', name: machine.name }] } }));
    },
    'a Node that comes back under the name'(watch) {
      const { name } = playLeaseRace(watch, 'general-alike');
      const next = unique(node(name, NEW));
      watch.put(next);
      watch.remove(next);
    },
    'the Lease of a later machine of that name'({ put, remove }, { claim, node, ownerless }) {
      for (const object of [claim, node]) remove(object, { at: Date.now() - hours(1) });
      put(ownerless);
    },
    'a Node whose claim went long before'({ put, remove }, { claim, node, ownerless }) {
      remove(claim, { at: Date.now() - hours(1) });
      remove(node);
      put(ownerless);
    },
  };
  test.each(Object.entries(lookAlikes))('is not %s', async (_, play) => {
    const watch = await recorded();
    play(watch, unregistered('general-alike'));
    expect(await watch.races()).toEqual([]);
  });
});

describe('a claim that is finalized without a providerID', () => {
  test('is proven by its VM, which stays an explanation and no verdict', async () => {
    const watch = await recorded();
    await watch.round();
    loseClaim(watch, 'general-raced');
    expect(watch.recorder.awaitedClaims(Date.now()).map(({ name }) => name)).toEqual(['general-raced']);
    const { vm, name } = addLeakedVm(watch.sandbox, 'general-raced', NEW);
    await watch.round();
    expect(watch.recorder.awaitedClaims(Date.now())).toEqual([]);

    const races = await watch.races();
    expect(races).toMatchObject([{ object: { name: 'general-raced' }, confidence: 'proven', severity: 'error' }]);
    expect(races[0]?.cause).toContain('one that was removed by hand looks the same');
    const { resources } = (await watch.session.scan()).report;
    expect(resources.find((each) => each.kind === 'azure-vm' && each.name === name)?.verdict).toBe('in-flight');

    watch.sandbox.azure.remove(vm.id);
    expect(await watch.races()).toMatchObject([{ confidence: 'proven', severity: 'info' }]);
  });

  test('is mended by a drain once its VM has joined, since a delete is then refused', async () => {
    const watch = await recorded();
    loseClaim(watch, 'general-raced');
    const { name, providerID } = addLeakedVm(watch.sandbox, 'general-raced', NEW);
    await watch.round();
    expect(JSON.stringify(await watch.races())).toContain('Delete the instance.');
    const joined = node(name, { ...NEW, providerID });
    watch.sandbox.cluster.put(joined, lease(name, { ...NEW, owner: joined }));
    const told = JSON.stringify(await watch.races());
    expect(told).toContain(`Node ${name} runs on the instance. Drain it`);
    expect(told).not.toContain('Delete the instance.');
  });

  test('is proven by a VM that came after the watch had stopped, unless it went in a gap', async () => {
    const watch = await recorded();
    loseClaim(watch, 'general-seen');
    loseClaim(watch, 'general-unseen', { isWitnessed: false });
    await watch.recorder.close();
    for (const name of ['general-seen', 'general-unseen']) addLeakedVm(watch.sandbox, name, NEW);
    expect(brief(await watch.races())).toEqual(['general-seen proven', 'general-unseen likely']);
  });

  test('is awaited only for as long as a launch takes', async () => {
    const watch = await recorded();
    loseClaim(watch, 'general-failed');
    expect(awaitedClaims(watch.recorder.logIndex.recording, Date.now() + minutes(6))).toEqual([]);
  });

  test.each([
    ['Succeeded', ['general-slow proven']],
    ['Creating', ['general-slow likely']],
    ['Failed', []],
    ['Deleting', []],
  ])('with a VM that goes from Creating to %s gives %j', async (provisioningState, expected) => {
    const watch = await recorded();
    loseClaim(watch, 'general-slow');
    const { vm } = addLeakedVm(watch.sandbox, 'general-slow', NEW);
    for (const state of ['Creating', provisioningState]) {
      watch.sandbox.azure.patch(vm.id, { properties: { provisioningState: state } });
      await watch.round();
    }
    expect(brief(await watch.races())).toEqual(expected);
  });

  test('is not shown by a list from before it went', async () => {
    const watch = await recorded();
    const { vm } = addLeakedVm(watch.sandbox, 'general-stale', NEW);
    const { scan } = await watch.session.scan();
    watch.recorder.onScan(scan, Date.now() + 1, () => undefined);
    loseClaim(watch, 'general-stale', { at: Date.now() + 1 });
    watch.sandbox.azure.remove(vm.id);
    watch.recorder.onScan(scan, Date.now() + 1, () => undefined);
    expect(await watch.races()).toEqual([]);
  });

  const lookAlikes: Record<string, (watch: Recorded) => void> = {
    'a launch that left nothing': (watch) => void loseClaim(watch, 'general-alike'),
    'a launch that left a NIC'(watch) {
      loseClaim(watch, 'general-alike');
      addLeakedNic(watch.sandbox, 'general-alike', NEW);
    },
    'a claim that had its providerID'({ put, remove, sandbox }) {
      const { claim } = unregistered('general-alike');
      put(inState(claim, nodeClaim('general-alike', NEW)));
      remove(claim);
      addLeakedVm(sandbox, 'general-alike', NEW);
    },
    'a claim whose finalizer was stripped before the delete'({ put, remove, sandbox }) {
      const claim = unique(nodeClaim('general-alike', NEW));
      const stripped = changed(claim, { metadata: { finalizers: [] } });
      put(claim);
      put(stripped);
      remove(stripped);
      addLeakedVm(sandbox, 'general-alike', NEW);
    },
    'a restored claim, whose VM is older'(watch) {
      addLeakedVm(watch.sandbox, 'general-alike', { ageMs: hours(5) });
      loseClaim(watch, 'general-alike');
    },
    'a name that a new claim uses again'(watch) {
      loseClaim(watch, 'general-alike');
      const { claim } = unregistered('general-alike');
      watch.put(claim);
      addLeakedVm(watch.sandbox, 'general-alike', NEW);
      watch.remove(claim);
    },
    'another cluster’s VM'(watch) {
      loseClaim(watch, 'general-alike');
      addLeakedVm(watch.sandbox, 'general-alike', { ...NEW, tags: { 'karpenter.azure.com_cluster': 'another' } });
    },
  };
  test.each(Object.entries(lookAlikes))('is not %s', async (_, play) => {
    const watch = await recorded();
    play(watch);
    await watch.round();
    expect(await watch.races()).toEqual([]);
  });
});

describe('an EC2 instance, which names no claim', () => {
  test('is proven to be that of the only claim that was launching, and has its timeline', async () => {
    const watch = await recorded('aws');
    loseClaim(watch, 'general-raced');
    loseClaim(watch, 'gpu-failed');
    const { id } = addLeakedInstance(watch.sandbox, 'general-raced', NEW);
    await watch.round();
    expect(brief(await watch.races())).toEqual(['general-raced proven']);
    const { timelines } = await watch.session.diagnose({ subject: id });
    expect(timelines).toMatchObject([{ claim: 'general-raced', resourceIds: expect.arrayContaining([id]) as unknown }]);
  });

  test('is only likely when no watch tied it, since a claim may have come and gone behind the stream', async () => {
    const watch = await recorded('aws');
    loseClaim(watch, 'general-failed');
    addLeakedInstance(watch.sandbox, 'general-unseen', NEW);
    // So that the recording covers the whole second of the launch, and leaves no other doubt.
    await new Promise((resolve) => setTimeout(resolve, 1100));
    expect(brief(await watch.races())).toEqual(['general-failed likely']);
  });

  test('is likely that of one claim, when another was launching too', async () => {
    const watch = await recorded('aws');
    for (const name of ['general-one', 'general-two']) loseClaim(watch, name);
    addLeakedInstance(watch.sandbox, 'general-one', NEW);
    await watch.round();
    expect((await watch.races()).map(({ confidence }) => confidence)).toEqual(['likely']);
  });

  test('is likely, when claims could not be seen at its launch', async () => {
    const watch = await recorded('aws');
    loseClaim(watch, 'general-raced');
    watch.recorder.onGap({ source: 'nodeclaims', since: new Date(0).toISOString(), error: 'Down.', fix: 'Wait.' });
    addLeakedInstance(watch.sandbox, 'general-raced', NEW);
    await watch.round();
    expect(brief(await watch.races())).toEqual(['general-raced likely']);
  });

  test.each([
    ['before', 30, 'likely'],
    ['after', 30, 'likely'],
    ['before', 150, 'proven'],
    ['after', 150, 'proven'],
  ])('with a gap that is told %s the tie, and ended %i s before the claim, is %s', async (when, ago, confidence) => {
    const watch = await recorded('aws');
    watch.recorder.coverage.period.from -= minutes(5);
    const [since, until] = [ago + 20, ago].map((each) => new Date(Date.now() - seconds(each)).toISOString());
    const tellGap = () => watch.recorder.onGap({ source: 'nodeclaims', since, until, error: 'Down.', fix: 'Wait.' });
    if (when === 'before') tellGap();
    loseClaim(watch, 'general-raced');
    addLeakedInstance(watch.sandbox, 'general-raced', NEW);
    await watch.round();
    if (when === 'after') tellGap();
    expect(brief(await watch.races())).toEqual([`general-raced ${confidence}`]);
  });

  test('is only likely that of a claim whose launch had failed', async () => {
    const watch = await recorded('aws');
    const conditions = [{ type: 'Launched', status: 'False', reason: 'InsufficientCapacity' }];
    const claim = changed(unique(nodeClaim('general-failed', NEW)), { status: { conditions } });
    watch.put(claim);
    watch.remove(claim);
    addLeakedInstance(watch.sandbox, 'general-copy', NEW);
    await watch.round();
    expect(brief(await watch.races())).toEqual(['general-failed likely']);
  });

  test.each([
    ['in the same list', 'general-copy', 'likely'],
    ['in a later list', 'general-copy', 'likely'],
    ['in a later list', 'gpu-copy', 'proven'],
  ])('beside a second without a claim, %s and named %s, is %s', async (when, name, confidence) => {
    const watch = await recorded('aws');
    loseClaim(watch, 'general-raced');
    addLeakedInstance(watch.sandbox, 'general-raced', NEW);
    if (when === 'in a later list') await watch.round();
    addLeakedInstance(watch.sandbox, name, NEW);
    await watch.round();
    expect(brief(await watch.races())).toEqual([`general-raced ${confidence}`]);
  });

  test('stays proven while the next claim of its NodePool launches its own', async () => {
    const watch = await recorded('aws');
    loseClaim(watch, 'general-raced');
    addLeakedInstance(watch.sandbox, 'general-raced', NEW);
    await watch.round();
    watch.put(unique(nodeClaim('general-next', { ageMs: -seconds(2) })));
    addLeakedInstance(watch.sandbox, 'general-next', NEW);
    await watch.round();
    expect(brief(await watch.races())).toEqual(['general-raced proven']);
  });

  test.each([
    ['general-unseen', []],
    ['general-raced', ['general-raced proven']],
  ])('when it is later tagged for claim %s', async (name, expected) => {
    const watch = await recorded('aws');
    loseClaim(watch, 'general-raced');
    const { id } = addLeakedInstance(watch.sandbox, 'general-raced', NEW);
    await watch.round();
    watch.sandbox.aws.tag(id, { 'karpenter.sh/nodeclaim': name });
    await watch.round();
    expect(brief(await watch.races())).toEqual(expected);
  });

  test('is taken back to likely by a gap that is noticed afterwards, also for a scan', async () => {
    const watch = await recorded('aws');
    loseClaim(watch, 'general-raced');
    addLeakedInstance(watch.sandbox, 'general-raced', NEW);
    await watch.round();
    watch.recorder.onGap({ source: 'nodeclaims', since: new Date(0).toISOString(), error: 'Silent.', fix: 'Wait.' });
    expect(brief(await watch.races())).toEqual(['general-raced likely']);
    const { logIndex } = await watch.session.scan();
    expect(launchRaces(logIndex!.recording).map(({ sighting }) => sighting.instance.tie)).toEqual(['timing']);
  });

  test.each(['before', 'after'])('is not taken from a claim that shows %s the list of instances', async (when) => {
    const watch = await recorded('aws');
    loseClaim(watch, 'general-failed');
    const { providerID } = addLeakedInstance(watch.sandbox, 'general-next', NEW);
    const claim = unique(nodeClaim('general-next', NEW));
    if (when === 'before') watch.put(claim);
    await watch.round();
    const launched = inState(claim, nodeClaim('general-next', { ...NEW, providerID, stage: 'launched' }));
    watch.put(launched);
    await watch.round();
    watch.remove(launched);
    await watch.round();
    expect(await watch.races()).toEqual([]);
  });

  test.each(['launching', 'launched'])(
    'is not taken from a claim, %s, that its stream has yet to bring',
    async (stage) => {
      const watch = await recorded('aws');
      loseClaim(watch, 'general-failed');
      const { providerID } = addLeakedInstance(watch.sandbox, 'general-next', NEW);
      const { scan } = await watch.session.scan();
      watch.sandbox.cluster.put(nodeClaim('general-next', stage === 'launched' ? { ...NEW, providerID, stage } : NEW));
      const sightings = async () => {
        const claims = (await watch.session.scan()).scan.facts.read(nodeClaims);
        watch.recorder.onScan(scan, Infinity, () => claims);
        return launchRaces(watch.recorder.logIndex.recording).length;
      };
      expect(await sightings()).toBe(0);
      watch.sandbox.cluster.remove('nodeclaims', 'general-next');
      expect(await sightings()).toBe(1);
    },
  );

  test.each([
    ['made before its launch', 'general-late', seconds(5), 'likely'],
    ['of another NodePool', 'gpu-late', seconds(5), 'proven'],
    ['made after it was read', 'general-next', -seconds(2), 'proven'],
  ])('when a claim %s shows late, and goes without a providerID', async (_, name, ageMs, confidence) => {
    const watch = await recorded('aws');
    loseClaim(watch, 'general-first');
    const { id } = addLeakedInstance(watch.sandbox, 'general-first', NEW);
    await watch.round();
    watch.sandbox.aws.terminate(id);
    const late = unique(nodeClaim(name, { ageMs }));
    watch.put(late, { at: Date.now() + 1 });
    watch.remove(late, { at: Date.now() + 1 });
    await watch.round();
    expect(brief(await watch.races())).toEqual([`general-first ${confidence}`]);
    const { logIndex } = await watch.session.scan();
    expect(launchRaces(logIndex!.recording)[0]!.sighting.instance.tie === 'timing').toBe(confidence === 'likely');
  });

  test('is given back to a claim that shows only after both have gone', async () => {
    const watch = await recorded('aws');
    loseClaim(watch, 'general-failed');
    const { id, providerID } = addLeakedInstance(watch.sandbox, 'general-next', NEW);
    await watch.round();
    expect(launchRaces(watch.recorder.logIndex.recording)).toHaveLength(1);
    watch.sandbox.aws.terminate(id);
    watch.remove(unique(nodeClaim('general-next', { ...NEW, providerID, stage: 'launched' })));
    expect(await watch.races()).toEqual([]);
  });

  test.each([
    ['another instance', ['general-raced likely']],
    ['that instance', []],
  ])('is remembered when it is terminated before a launching claim gets %s', async (whose, expected) => {
    const watch = await recorded('aws');
    loseClaim(watch, 'general-raced');
    const next = unique(nodeClaim('general-next', NEW));
    watch.put(next);
    const leaked = addLeakedInstance(watch.sandbox, 'general-raced', NEW);
    await watch.round();
    watch.sandbox.aws.terminate(leaked.id);
    await watch.round();
    expect(launchRaces(watch.recorder.logIndex.recording)).toEqual([]);

    const { providerID } = whose === 'that instance' ? leaked : addLeakedInstance(watch.sandbox, 'general-next', NEW);
    watch.put(inState(next, nodeClaim('general-next', { ...NEW, providerID, stage: 'launched' })));
    await watch.round();
    expect(brief(await watch.races())).toEqual(expected);
  });

  test.each([
    ['AwaitingReconciliation', ['general-later likely']],
    ['InsufficientCapacity', []],
  ])('is not proven to be that of a claim which is 45 s newer (%s)', async (reason, expected) => {
    const watch = await recorded('aws');
    watch.recorder.coverage.period.from -= minutes(1);
    addLeakedInstance(watch.sandbox, 'general-unseen', { ageMs: seconds(45) });
    const conditions = [{ type: 'Launched', status: 'Unknown', reason }];
    const claim = changed(unique(nodeClaim('general-later', NEW)), { status: { conditions } });
    watch.put(claim);
    watch.remove(claim);
    await watch.round();
    expect(brief(await watch.races())).toEqual(expected);
  });

  test.each(['its interface', 'its root volume', 'an earlier list'] as const)(
    'is nobody’s if it was only started again, as %s shows',
    async (witness) => {
      const watch = await recorded('aws');
      const { aws } = watch.sandbox;
      const { id, instance, eni, rootVolume } = eksMachine('general-old', { ageMs: hours(9), state: 'stopped' });
      const Attachments = rootVolume.Attachments.map((each) => ({ ...each, AttachTime: String(instance.LaunchTime) }));
      aws.put(instance);
      if (witness === 'its interface') aws.put(eni);
      if (witness === 'its root volume') aws.put({ ...rootVolume, Attachments });
      if (witness === 'an earlier list') await watch.round();
      loseClaim(watch, 'general-failed');
      aws.patch(id, { LaunchTime: new Date().toISOString(), State: { Code: 16, Name: 'running' } });
      await watch.round();
      await watch.recorder.close();
      const { recording } = watch.recorder.logIndex;
      expect(launchRaces(recording)).toEqual([]);
      // A later diagnosis has no earlier list.
      if (witness !== 'an earlier list') expect(await watch.races()).toEqual([]);
    },
  );

  test.each([
    ['of another NodePool', { ...NEW, pool: 'gpu' }],
    ['of another cluster', { ...NEW, cluster: 'another' }],
    ['from before the claim', { ageMs: hours(1) }],
  ])('is nobody’s if it is %s', async (_, options) => {
    const watch = await recorded('aws');
    loseClaim(watch, 'general-failed');
    const { instance, eni, rootVolume } = eksMachine('general-other', options);
    watch.sandbox.aws.put(instance, eni, rootVolume);
    await watch.round();
    expect(await watch.races()).toEqual([]);
  });
});

describe('a Lease under a name that EC2 can give to the next instance', () => {
  /** An unregistered machine ends, and a second is launched before the Lease comes. */
  async function racesWith(
    second: 'same name' | 'another name' | 'unknown name' | 'unlisted' | 'none',
    leaseAfterS = 0,
  ) {
    const watch = await recorded('aws');
    const { nodeName: name, providerID } = eksMachine('general-old', NEW);
    const at = Date.now() - seconds(leaseAfterS);
    watch.remove(unique(nodeClaim('general-old', { ...NEW, providerID, stage: 'launched' })), { at });
    watch.remove(unique(node(name, { ageMs: minutes(1), providerID })), { at });
    const next = eksMachine('general-new', NEW);
    if (second === 'unlisted') watch.sandbox.aws.forbid('DescribeInstances');
    else if (second !== 'none')
      watch.put(unique(nodeClaim('general-new', { ...NEW, providerID: next.providerID, stage: 'launched' })));
    if (second === 'same name' || second === 'another name') addLeakedInstance(watch.sandbox, 'general-new', NEW);
    if (second === 'same name') watch.sandbox.aws.patch(next.id, { PrivateDnsName: name });
    watch.put(unique(lease(name, NEW)));
    return (await watch.races()).map(({ confidence }) => confidence);
  }

  test.each([
    ['same name', 0, []],
    ['another name', 0, ['proven']],
    ['unknown name', 0, ['likely']],
    ['unlisted', 0, ['likely']],
    ['none', 10, ['proven']],
    ['none', 25, ['likely']],
  ] as const)('with a second instance: %s, %i s after the Node, gives %j', async (second, leaseAfterS, expected) => {
    expect(await racesWith(second, leaseAfterS)).toEqual(expected);
  });
});

test('a race that a log shows too is one finding, with the evidence of both', async () => {
  const watch = await recorded();
  loseClaim(watch, 'general-raced', { isWitnessed: false });
  const { providerID } = addLeakedVm(watch.sandbox, 'general-raced', NEW);
  await watch.round();
  await watch.recorder.close();
  const log = join(scratchFolder(), 'karpenter.log');
  const lines = [
    logLine(2000, 'deleted nodeclaim', 'general-raced', { 'provider-id': '' }),
    logLine(1000, 'launched nodeclaim', 'general-raced', { 'provider-id': providerID }),
  ];
  writeFileSync(log, lines.join('\n'));
  const { findings } = await watch.session.diagnose({ subject: 'general-raced', logs: [log] });
  expect(brief(findings)).toEqual(['general-raced proven']);
  expect(findings[0]?.evidence.map(({ check }) => check)).toEqual(['Log', 'Log', 'Watch', 'Watch', 'Instance']);
});

test('Initialized before Registered is proven after the claim has gone', async () => {
  const watch = await recorded();
  const conditions = [{ type: 'Initialized', status: 'True' }];
  for (const [name, isWitnessed] of [
    ['general-seen', true],
    ['general-unseen', false],
  ] as const) {
    const { claim } = unregistered(name);
    const early = changed(claim, { status: { conditions } });
    watch.put(claim);
    watch.put(early, { isWitnessed });
    watch.remove(early);
  }
  expect(brief(await watch.races())).toEqual(['general-seen proven', 'general-unseen likely']);
});

test('a busy, healthy cluster raises nothing, and pushes no race out of a watch’s memory', async () => {
  const watch = await recorded();
  const { name } = playLeaseRace(watch);
  await watch.recorder.close();
  const { tell, recorder } = await recorderOn(watch.sandbox, watch.session);
  for (let index = 0; index < 4200; index++) {
    const claimName = `general-${index}`;
    const providerID = azureProviderId(`aks-${claimName}`);
    const claim = unique(nodeClaim(claimName, { ...NEW, providerID }));
    const joined = unique(node(`aks-${claimName}`, { ...NEW, providerID, finalizers: [FINALIZER] }));
    for (const object of [claim, joined]) tell('deleted', changed(object, deletedAgo(0)));
  }
  const { claims, nodes } = recorder.logIndex.recording;
  expect([claims.names().length, nodes.names().length]).toEqual([4001, 4001]);
  expect(nodes.of(name)).not.toEqual([]);
  await recorder.close();
  expect(brief(await watch.races())).toEqual([`${name} proven`]);
}, 30_000);
