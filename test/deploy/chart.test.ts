// What can be told of the chart without Helm. test/real/chart.test.ts has the rest.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { CLOUDS, kindsWith } from '../../src/app/catalog.ts';
import type { Connection } from '../../src/app/connect/connection.ts';
import { watchedSources } from '../../src/app/watch/access.ts';

const documentsOf = (path: string) =>
  parseAllDocuments(readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8')).map((each) => each.toJS());
const [scanRole] = documentsOf('deploy/kubernetes/roles.yaml');

test('the chart reads with the rules of flotsam-scan', () => {
  expect(scanRole.metadata.name).toBe('flotsam-scan');
  expect(documentsOf('deploy/helm/flotsam/read-rules.yaml')).toEqual([scanRole.rules]);
});

test('flotsam-scan may watch exactly what some watch follows', () => {
  const followed = CLOUDS.flatMap((cloud) => watchedSources(kindsWith(cloud), { cloud } as Connection));
  const allowed = scanRole.rules
    .filter(({ verbs }) => verbs.includes('watch'))
    .flatMap(({ apiGroups: [group], resources }) => resources.map((plural) => `${plural}.${group}`));
  expect(new Set(allowed)).toEqual(new Set(followed.map(({ type }) => `${type.plural}.${type.group}`)));
});

test('the chart knows the kinds of each cloud', () => {
  const names = { azure: 'aks', aws: 'eks', gcp: 'gke' };
  const kinds = CLOUDS.map((cloud) => [names[cloud.side], kindsWith(cloud).map(({ name }) => name)]);
  expect(documentsOf('deploy/helm/flotsam/kinds.yaml')).toEqual([Object.fromEntries(kinds)]);
});

test("the chart's default image is of this version", () => {
  const [[chart], [{ version }]] = ['deploy/helm/flotsam/Chart.yaml', 'package.json'].map(documentsOf);
  expect(chart.appVersion).toBe(version);
});
