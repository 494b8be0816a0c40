import { expect, it, onTestFinished } from 'vitest';
import { VERDICTS } from '../../src/engine/model/verdict.ts';
import { startDemo } from '../../src/sandbox/index.ts';
import { openSession, outcomesOf, sweep } from '../support/session.ts';

it("the demo's GKE cluster has every verdict, and a sweep frees its stuck namespace and takes nothing else", async () => {
  const demo = await startDemo();
  onTestFinished(() => demo.close());
  const { context, stuckNamespace, leakedRecords, leakedNeg, leakedParts } = demo.planted.gke;
  const session = await openSession(demo.env, { context });
  const { report } = await session.scan();
  expect(report.complete).toBe(true);
  expect(VERDICTS.filter((verdict) => report.summary.verdicts[verdict] === 0)).toEqual([]);

  const leaked = [...new Set([...leakedRecords, leakedNeg, ...leakedParts.map(({ name }) => name)])];
  const survivors = demo.gcp.list().filter(({ name }) => !leaked.includes(name));
  const outcomes = Object.entries(outcomesOf(await sweep(session)));
  expect(outcomes.filter(([, outcome]) => outcome !== 'skipped').sort()).toEqual(
    leaked.map((name) => [name, 'deleted']).sort(),
  );
  expect(demo.gcp.list()).toEqual(survivors);
  expect(demo.clusters[context]?.has('namespaces', stuckNamespace)).toBe(false);
});
