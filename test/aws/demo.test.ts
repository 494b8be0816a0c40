import { expect, onTestFinished, test, vi } from 'vitest';
import { days, EKS, startDemo } from '../../src/sandbox/index.ts';
import { openSession, sweep, verdictsOf } from '../support/session.ts';

test.each([0, 7])(
  'after %i days open, demo-eks has every verdict and a sweep takes what it leaked',
  async (daysOpen) => {
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() - days(daysOpen) });
    const demo = await startDemo().finally(() => vi.useRealTimers());
    onTestFinished(() => demo.close());
    const { context, leakedEnis, leakedInstances, abandonedVolume, leakedBalancer, retiredCluster } = demo.planted.eks;

    const session = await openSession(demo.env, { context });
    const { report } = await session.scan();
    expect(report).toMatchObject({ complete: true, notices: [] });
    expect(session.target.cloud).toEqual({ side: 'aws', account: EKS.account, group: EKS.region });
    expect(verdictsOf(report, 'aws-volume')[abandonedVolume]).toBe('review');
    expect(verdictsOf(report, 'aws-load-balancer')[leakedBalancer]).toBe('review');
    expect(new Set(report.resources.map(({ verdict }) => verdict))).toEqual(
      new Set(['orphan', 'in-use', 'protected', 'foreign', 'in-flight', 'blocked', 'review']),
    );

    const { results } = await sweep(session);
    const leaks = [...leakedEnis, ...leakedInstances];
    expect(results.flatMap(({ id, outcome }) => (outcome === 'deleted' ? id : [])).sort()).toEqual(leaks);
    expect(leaks.filter((id) => demo.aws.has(id))).toEqual([]);
    expect(demo.aws.traffic.writes()).toHaveLength(leaks.length);

    const left = (await (await openSession(demo.env, { retiredCluster, region: EKS.region })).scan()).report;
    expect(left.resources.flatMap(({ kind, verdict }) => (verdict === 'review' ? kind : [])).sort()).toEqual([
      'aws-eni',
      'aws-instance',
      'aws-volume',
    ]);
  },
);
